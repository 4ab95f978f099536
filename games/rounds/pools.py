"""The database's side of dealing. games/inference/dealing.py decides what to read and to deal."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from games.catalog.models import Game
from games.db.compiled import Query, Update
from games.inference.dealing import RECENT_ROUNDS, PoolEntry
from games.players.models import Player
from games.rounds import queries
from games.rounds.models import Card, Round
from games.tasks.models import Task


class StoredLine:
    """A live game's Line."""

    def __init__(self, game: Game, player: Player) -> None:
        self.game, self.player = game, player
        self.meetings: dict[int, int] = {}

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[PoolEntry]:
        agreeing = self.game.rule.agreeing if only_free else None
        rows = queries.pool_page(self.game.pk, self.player.pk, pool, start, size, agreeing)
        self.meetings.update((entry.id, meetings) for entry, meetings in rows if meetings)
        return [entry for entry, _ in rows]

    def last_seqs(self, pools: Sequence[str]) -> dict[str, int]:
        return queries.last_seqs(self.game.pk, pools)

    def seen_on_device(self, entries: Sequence[PoolEntry]) -> set[int]:
        if not self.player.device:
            return set()
        ids = [entry.id for entry in entries]
        cards = Card.objects.filter(task__in=ids, player__device=self.player.device)
        return set(cards.values_list("task_id", flat=True))

    def recent_players(self) -> int:
        return len(recent_player_ids(self.game))


def recent_player_ids(game: Game) -> set[int]:
    """The crowd that is there. With DISTINCT, SQLite may read every round to find it."""
    return {pk for (pk,) in players_after(game.pk, game.rounds_closed - RECENT_ROUNDS)}


@Query
def players_after(game_id: int, round_number: int) -> QuerySet[Round, tuple[int]]:
    return Round.objects.filter(game=game_id, number__gt=round_number).values_list("player")


@Update
def count_out(task_ids: list[int], more: int) -> tuple[QuerySet[Task], dict[str, Any]]:
    """Keep each task's count of the open rounds that hold it. Idle ones do not."""
    return Task.objects.filter(pk__in=task_ids), {"out": F("out") + more}
