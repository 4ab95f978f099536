from typing import Any

from django.core.files.storage import storages
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from games.aggregation.signals import controls_requeued
from games.catalog.models import Game
from games.datasets.models import Export, Publication


@receiver(post_delete, sender=Export)
def remove_file(instance: Export, **kwargs: Any) -> None:
    if instance.file:
        transaction.on_commit(lambda: storages["private"].delete(instance.file), robust=True)


@receiver(controls_requeued)
def keep_bundle_public(game: Game, old_last_seq: int, **kwargs: Any) -> None:
    """A higher `last_seq` would hide the bundle, as if there were new tasks to play."""
    Publication.objects.filter(game=game, last_seq=old_last_seq).update(last_seq=game.last_seq)
