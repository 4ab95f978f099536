"""Deleting a game, which may hold millions of rows, while other games are played."""

from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from games.catalog.models import Game, locked_game
from games.db.transactions import give_way
from games.jobs.queue import enqueue, job
from games.rounds.models import Round
from games.tasks.items import stored_files
from games.tasks.models import Task

ROWS_AT_ONCE = 1000


@transaction.atomic
def request_deletion(game: Game) -> None:
    """The game leaves the site at once, and its slug is free. A job removes its rows and files."""
    game.state, game.slug = Game.State.DRAFT, f"deleted-{uuid4().hex}"
    game.deleted = True
    game.save(update_fields=["state", "slug", "deleted"])
    enqueue(delete_game, game.pk)


@job
def delete_game(game_id: int) -> None:
    if not (game := Game.objects.filter(pk=game_id).first()):
        return
    while rounds := list(game.rounds.values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        delete_rows(game, Round.objects.filter(pk__in=rounds))
    while tasks := list(game.tasks.only("game", "image", "items")[:ROWS_AT_ONCE]):
        # The files go first, since nothing leads to them once their rows are gone.
        for task in tasks:
            for name in stored_files(task.image.name or "", task.items):
                default_storage.delete(name)
        delete_rows(game, Task.objects.filter(pk__in=[task.pk for task in tasks]))
    game.cover.delete(save=False)
    game.delete()


def delete_rows(game: Game, rows: QuerySet) -> None:
    with locked_game(game.pk):
        deleted = rows.only("pk").delete()[0]
    if deleted >= ROWS_AT_ONCE:
        give_way()
