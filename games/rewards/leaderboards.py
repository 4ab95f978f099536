"""Which rounds a leaderboard counts, and reading one. Its refresh is in jobs.py.

Reading takes a few index look-ups, however many players a board has.
"""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, NullIf

from games.catalog.days import start_of, today
from games.catalog.models import Game
from games.db.compiled import Query
from games.players.models import Participant
from games.rewards.models import Board, Event, Rung, Standing
from games.rounds.models import Card, Round

SIZE = 10
NEIGHBOURS = 2
NAME = Coalesce(NullIf("alias", Value("")), "player__name")


class Span(NamedTuple):
    """The rounds that a board counts. Points that arrive later belong to the round they pay for."""

    name: str
    days: tuple[date, date] | None = None
    moments: tuple[datetime, datetime] | None = None  # The start of those days, and their end.
    last_rounds: int | None = None

    @property
    def key(self) -> str:
        """A new day or a new time zone makes a new board."""
        return f"{self.name} {settings.TIME_ZONE}"

    def points(self) -> Any:
        """An expression for a Participant's points in this span."""
        if self.moments:
            start, end = self.moments
            own = Round.objects.filter(player=OuterRef("player"), game=OuterRef("game"))
            # closed_at has the index, and is never before active_at.
            rounds = own.filter(closed_at__gte=start, active_at__gte=start, active_at__lt=end)
        elif self.last_rounds:
            player, game = OuterRef(OuterRef("player")), OuterRef(OuterRef("game"))
            closed = Round.objects.filter(player=player, game=game, closed_at__isnull=False)
            latest = closed.order_by("-closed_at", "-pk")[: self.last_rounds]
            rounds = Round.objects.filter(pk__in=latest.values("pk"))
        else:
            return F("points")
        of_a_round = total(Card.objects.filter(round=OuterRef("pk")), "points")
        return Coalesce(total(rounds, of_a_round), 0)


def total(rows: QuerySet, amount: Any) -> Subquery:
    """As a subquery, since without statistics PostgreSQL would join by reading every card."""
    return Subquery(rows.values(sum=Func(amount, function="SUM", output_field=IntegerField())))


ALL_TIME = Span("all")


def between(first: date, last: date) -> Span:
    moments = start_of(first), start_of(last + timedelta(days=1))
    return Span(f"{first}/{last}", (first, last), moments)


def spans(events: Iterable[Event] = ()) -> dict[str, Span]:
    """The boards that a game has now, by their names in a link."""
    day = today()
    monday = day - timedelta(days=day.weekday())
    return {
        "all": ALL_TIME,
        "week": between(monday, monday + timedelta(days=6)),
        "today": between(day, day),
        "recent": Span("ten", last_rounds=10),
        **{f"event-{event.pk}": between(event.first_day, event.last_day) for event in events},
    }


class Row(NamedTuple):
    rank: int  # Equals share it.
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
    viewer = own_points.first(game.pk, span.key, player_id, span=span) if player_id else None
    own, now, before = viewer or (0, 0, 0)
    found = lines(game.pk, span.key, own, now, size=size, neighbours=neighbours if now else None)

    rows = []
    for pk, points, name, ahead in sorted(found, key=lambda r: (-r[1], r[0] != own, r[0])):
        # The stored counts have the viewer at the points that they had before.
        ahead = (ahead or 0) - (before > points) + (now > points)
        rows.append(Row(1 + ahead, name, points, pk == own))

    place = next((i for i, row in enumerate(rows) if row.own), 0)
    rows = rows[: max(size, place + 1 + neighbours)]
    if size < len(rows) and place >= size and rows[place].rank > place + 1:
        rows[size] = rows[size]._replace(after_gap=True)
    return rows


def board_id(game_id: int, key: str) -> Subquery:
    return Subquery(Board.objects.filter(game=game_id, span=key).values("pk"))


@Query
def own_points(game_id: int, key: str, player_id: int, *, span: Span) -> QuerySet[Participant, Any]:
    """The participant's id, their points now, and their points at the board's last refresh."""
    standing = Standing.objects.filter(participant=OuterRef("pk"), board=board_id(game_id, key))
    before = Coalesce(Subquery(standing.values("points")), 0)
    own = Participant.objects.filter(game=game_id, player=player_id)
    return own.values_list("pk", span.points(), before)


@Query
def lines(
    game_id: int, key: str, own: int, points: int, *, size: int, neighbours: int | None
) -> QuerySet[Any, Any]:
    """Each shown participant's id, points and name, and how many players have more points.

    `neighbours` is None if the viewer is not on the board.
    """
    board = board_id(game_id, key)

    def players_above(points: Any) -> Subquery:
        rungs = Rung.objects.filter(board=board, points__gt=points).order_by("points")
        return Subquery(rungs.values("players")[:1])

    def described(some: QuerySet[Standing]) -> QuerySet[Standing, Any]:
        name = Subquery(Participant.objects.filter(pk=OuterRef("participant")).values_list(NAME))
        # Selected again by id, since SQLite takes no LIMIT in a part of a UNION.
        rows = Standing.objects.filter(pk__in=some.values("pk"))
        return rows.values_list("participant", "points", name, players_above(OuterRef("points")))

    others = Standing.objects.filter(board=board).exclude(participant=own)
    best_first = others.order_by("-points", "participant_id")
    top = described(best_first[:size])
    if neighbours is None:
        return top
    return top.union(
        described(best_first.filter(points__gt=points).reverse()[:neighbours]),
        described(best_first.filter(points__lte=points)[:neighbours]),
        Participant.objects.filter(pk=own).values_list("pk", points, NAME, players_above(points)),  # type: ignore[arg-type]
    )
