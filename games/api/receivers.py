from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import pre_save
from django.dispatch import receiver

from games.api.models import Token
from games.players.models import Player
from games.players.signals import player_erased, player_merged


@receiver(player_erased)
def end_tokens(player: Player, **_: Any) -> None:
    Token.objects.filter(player=player).delete()


@receiver(player_merged)
def end_guests_tokens(guest: Player, **_: Any) -> None:
    end_tokens(guest)


@receiver(pre_save, sender=User)
def end_tokens_when_deactivated(instance: User, update_fields: Any, **_: Any) -> None:
    """This also runs at reactivation, since a deactivation in bulk sends no signal."""
    if instance.pk and (update_fields is None or "is_active" in update_fields):
        tokens = Token.objects.filter(player__user=instance)
        tokens.exclude(player__user__is_active=instance.is_active).delete()
