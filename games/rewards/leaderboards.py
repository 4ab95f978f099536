"""Reading a leaderboard: a few index look-ups, however many players it has."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection

from games.catalog.days import start_of, today
from games.catalog.models import Game
from games.db.sql import fetch
from games.rewards.models import Event

ROUNDS = "FROM rounds_round WHERE player_id = part.player_id AND game_id = part.game_id"
POINTS_IN = """COALESCE((
    SELECT SUM((SELECT SUM(points) FROM rounds_card WHERE round_id = played.id))
    FROM (SELECT id {rounds}) played
), 0)"""

SIZE = 10
NEIGHBOURS = 2

BOARD = "(SELECT id FROM rewards_board WHERE game_id = %s AND span = %s)"
OWN = f"""
    SELECT id, {{points}},
        (SELECT points FROM rewards_standing WHERE participant_id = part.id AND board_id = {BOARD})
    FROM players_participant part WHERE game_id = %s AND player_id = %s
"""
OTHERS = f"""
    SELECT * FROM (
        SELECT participant_id, points FROM rewards_standing
        WHERE board_id = {BOARD} AND participant_id != %s {{}} LIMIT %s
    ) others
"""
TOP = OTHERS.format("ORDER BY points DESC, participant_id")
AROUND = f"""
    UNION {OTHERS.format("AND points > %s ORDER BY points, participant_id DESC")}
    UNION {OTHERS.format("AND points <= %s ORDER BY points DESC, participant_id")}
    UNION SELECT %s, %s
"""
ROWS = f"""
    SELECT participant_id, points,
        (SELECT COALESCE(NULLIF(alias, ''), (SELECT name FROM players_player WHERE id = player_id))
            FROM players_participant WHERE id = shown.participant_id),
        (SELECT players FROM rewards_rung WHERE board_id = {BOARD} AND points > shown.points
            ORDER BY points LIMIT 1)
    FROM ({{}}) shown
"""


class Span(NamedTuple):
    name: str
    points: str  # SQL for the points of the participant `part`
    params: tuple[Any, ...] = ()
    days: tuple[date, date] | None = None

    @property
    def key(self) -> str:
        """A new day or a new time zone makes a new board."""
        return f"{self.name} {settings.TIME_ZONE}"


ALL_TIME = Span("all", "part.points")
LAST_TEN = Span(
    "ten",
    POINTS_IN.format(
        rounds=f"{ROUNDS} AND closed_at IS NOT NULL ORDER BY closed_at DESC, id DESC LIMIT 10"
    ),
)


def between(first: date, last: date) -> Span:
    start, end = (
        connection.ops.adapt_datetimefield_value(start_of(day))
        for day in (first, last + timedelta(days=1))
    )
    # closed_at has the index, and is never before active_at.
    rounds = f"{ROUNDS} AND closed_at >= %s AND active_at >= %s AND active_at < %s"
    points = POINTS_IN.format(rounds=rounds)
    return Span(f"{first}/{last}", points, (start, start, end), (first, last))


def spans(events: Iterable[Event] = ()) -> dict[str, Span]:
    """The boards that a game has now, by their names in a link."""
    day = today()
    monday = day - timedelta(days=day.weekday())
    return {
        "all": ALL_TIME,
        "week": between(monday, monday + timedelta(days=6)),
        "today": between(day, day),
        "recent": LAST_TEN,
        **{f"event-{event.pk}": between(event.first_day, event.last_day) for event in events},
    }


class Row(NamedTuple):
    rank: int  # shared by equals
    name: str
    points: int
    own: bool
    after_gap: bool = False


def standings(
    game: Game,
    player_id: int | None,
    span: Span = ALL_TIME,
    size: int = SIZE,
    neighbours: int = NEIGHBOURS,
) -> list[Row]:
    """The top and the viewer's neighbours at the last refresh, with the viewer as they are now."""
    board = game.pk, span.key
    own, now, before = 0, 0, 0
    if player_id:
        sql = OWN.format(points=span.points)
        for pk, points, stored in fetch(sql, *span.params, *board, game.pk, player_id):
            own, now, before = pk, int(points), stored or 0

    params: list[Any] = [*board, *board, own, size]
    if now:
        params += [*board, own, now, neighbours] * 2 + [own, now]
    found = fetch(ROWS.format(TOP + AROUND if now else TOP), *params)
    found.sort(key=lambda row: (-row[1], row[0] != own, row[0]))
    rows = [
        Row(1 + (ahead or 0) - (before > points) + (now > points), name, points, pk == own)
        for pk, points, name, ahead in found
    ]

    place = next((i for i, row in enumerate(rows) if row.own), 0)
    rows = rows[: max(size, place + 1 + neighbours)]
    if size < len(rows) and place >= size and rows[place].rank > place + 1:
        rows[size] = rows[size]._replace(after_gap=True)
    return rows
