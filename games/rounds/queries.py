"""The queries of play: what a deal reads, and the updates that only one request may make."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from games.catalog.models import Game
from games.db.compiled import Query, Update
from games.db.sql import execute_both, fetch
from games.inference.dealing import MOST_MEETINGS, RECENT_ROUNDS, PoolEntry
from games.players.models import Player
from games.rounds.models import Card, Round
from games.tasks.models import Task

# A scalar subquery, because PostgreSQL may answer EXISTS by reading all of the player's cards.
# A control that the player flagged counts as used up, so that it is never their recheck.
MEETINGS = f"""(
    SELECT MAX(CASE outcome WHEN 'flagged' THEN {MOST_MEETINGS} ELSE repeat + 1 END)
    FROM rounds_card WHERE task_id = task.id AND player_id = %s
)"""
# Lessons show their label, so they are never dealt.
IN_POOL = "FROM tasks_task task WHERE game_id = %s AND lesson = '' AND pool = %s AND seq >= %s"
COLUMNS = f'id, seq, needs, "out", top, {MEETINGS}'
PAGE = f"SELECT {COLUMNS} {IN_POOL} ORDER BY seq LIMIT %s"
# It leaves out the tasks that are out with as many players as they need.
FREE_PAGE = f"""
    SELECT {COLUMNS} {IN_POOL} AND "out" < CASE needs WHEN 0 THEN %s ELSE needs END
    ORDER BY seq LIMIT %s
"""
FIRST_UNSEEN = f"SELECT id {IN_POOL} AND {MEETINGS} IS NULL ORDER BY seq LIMIT 1"
LAST_SEQS = """
    WITH pools (name) AS (VALUES {}) SELECT name, (
        SELECT seq FROM tasks_task WHERE game_id = %s AND lesson = '' AND pool = pools.name
        ORDER BY seq DESC LIMIT 1
    ) FROM pools
"""

# It takes the round's row, so a twin request or a close goes before or after, never both.
TURN_CARD = """
    UPDATE rounds_round SET position = position + 1, active_at = %s, ends_at = %s
    WHERE id = %s AND position = %s AND closed_at IS NULL
"""
STORE_ANSWER = """
    UPDATE rounds_card SET outcome = %s, label = %s, seconds = %s, answered_at = %s
    WHERE round_id = %s AND position = %s
"""
CLOSE = """
    UPDATE rounds_round SET number = %s, closed_at = %s, controls_unreached = %s, reveal_due = %s
    WHERE id = %s AND player_id = %s AND position = %s AND closed_at IS NULL RETURNING holds_tasks
"""


class StoredLine:
    """A live game's Line. games/inference/dealing.py decides what to read from it."""

    def __init__(self, game: Game, player: Player) -> None:
        self.game, self.player = game, player
        self.meetings: dict[int, int] = {}

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[PoolEntry]:
        player_id, game = self.player.pk, self.game
        if only_free:
            rows = fetch(FREE_PAGE, player_id, game.pk, pool, start, game.rule.agreeing, size)
        else:
            rows = fetch(PAGE, player_id, game.pk, pool, start, size)
        self.meetings.update((pk, met) for pk, _, _, _, _, met in rows if met)
        return [PoolEntry(pk, seq, needs, out, top) for pk, seq, needs, out, top, _ in rows]

    def last_seqs(self, pools: Sequence[str]) -> dict[str, int]:
        rows = fetch(LAST_SEQS.format(", ".join(["(%s)"] * len(pools))), *pools, self.game.pk)
        return {pool: seq for pool, seq in rows if seq is not None}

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


def has_unseen(game_id: int, player_id: int, pool: str, start: int) -> bool:
    return bool(fetch(FIRST_UNSEEN, game_id, pool, start, player_id))


def answer_if_unchanged(
    round: Round,
    outcome: str,
    label: str,
    seconds: float | None,
    now: datetime,
    ends_at: datetime | None,
) -> bool:
    """False if the round was answered or closed since it was read."""
    return execute_both(
        (TURN_CARD, now, ends_at, round.pk, round.position),
        (STORE_ANSWER, str(outcome), label, seconds, now, round.pk, round.position),
    )


def close_if_unchanged(round: Round) -> bool:
    """Store the round's closing, unless it was answered, closed or moved since it was read.

    It also reads `holds_tasks` again, since a sweep may have released them.
    """
    closing = round.number, round.closed_at, round.controls_unreached, round.reveal_due
    for (holds_tasks,) in fetch(CLOSE, *closing, round.pk, round.player_id, round.position):
        round.holds_tasks = bool(holds_tasks)
        return True
    return False
