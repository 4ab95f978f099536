"""The database's side of dealing. games/inference/dealing.py decides what to read and to deal."""

from collections.abc import Sequence

from games.catalog.models import Game
from games.db.sql import execute, fetch, placeholders
from games.inference.dealing import RECENT_ROUNDS, Place
from games.inference.state import OPEN_POOL
from games.players.models import Participant, Player
from games.rounds.models import Card

# A scalar subquery, because PostgreSQL may answer EXISTS by reading all of the player's cards.
MEETINGS = "(SELECT MAX(repeat) + 1 FROM rounds_card WHERE task_id = task.id AND player_id = %s)"
# Lessons show their label, so they are never dealt.
IN_POOL = "FROM tasks_task task WHERE game_id = %s AND lesson = '' AND pool = %s AND seq >= %s"
COLUMNS = f'id, seq, needs, "out", top, {MEETINGS}'
PAGE = f"SELECT {COLUMNS} {IN_POOL} ORDER BY seq LIMIT %s"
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
RECENT_PLAYERS = "SELECT player_id FROM rounds_round WHERE game_id = %s AND number > %s"


class StoredLine:
    """A live game's Line."""

    def __init__(self, game: Game, player: Player) -> None:
        self.game, self.player = game, player
        self.meetings: dict[int, int] = {}

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[Place]:
        where = self.player.pk, self.game.pk, pool, start
        if only_free:
            rows = fetch(FREE_PAGE, *where, self.game.rule.agreeing, size)
        else:
            rows = fetch(PAGE, *where, size)
        places = []
        for pk, seq, needs, out, top, meetings in rows:
            places.append(Place(pk, seq, needs, out, top))
            if meetings:
                self.meetings[pk] = meetings
        return places

    def last_seqs(self, pools: Sequence[str]) -> dict[str, int]:
        rows = fetch(LAST_SEQS.format(", ".join(["(%s)"] * len(pools))), *pools, self.game.pk)
        return {pool: seq for pool, seq in rows if seq is not None}

    def seen_on_device(self, places: Sequence[Place]) -> set[int]:
        if not self.player.device:
            return set()
        ids = [place.id for place in places]
        cards = Card.objects.filter(task__in=ids, player__device=self.player.device)
        return set(cards.values_list("task_id", flat=True))

    def recent_players(self) -> int:
        return len(recent_player_ids(self.game))


def recent_player_ids(game: Game) -> set[int]:
    """The crowd that is there. With DISTINCT, SQLite may read every round to find it."""
    return {pk for (pk,) in fetch(RECENT_PLAYERS, game.pk, game.rounds_closed - RECENT_ROUNDS)}


def has_seen_all(participant: Participant) -> bool:
    """Whether the player has met every task that is still open."""
    start = participant.cursors.get(OPEN_POOL, 0)
    return not fetch(FIRST_UNSEEN, participant.game_id, OPEN_POOL, start, participant.player_id)


def count_out(task_ids: Sequence[int], more: int) -> None:
    """Keep each task's count of the open rounds that hold it. Idle ones do not."""
    if task_ids:
        places = placeholders(task_ids)
        execute(f'UPDATE tasks_task SET "out" = "out" + %s WHERE id IN ({places})', more, *task_ids)
