"""The answers table: one row for each answer of a closed round, in the order they counted.

Excluded players' answers are left out.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial

from django.db.models import F, QuerySet
from django.utils.crypto import salted_hmac

from games.catalog.models import Game
from games.datasets.labels import Tick, unwatched
from games.db.rows import unconverted
from games.inference.state import Outcome
from games.rounds.models import Card, known_seconds
from games.tables.writing import Cell, Table

COLUMNS = {
    "task": str,
    "worker": str,
    "label": str,
    "round": int,
    "control": bool,
    "reliability": float,
    "seconds": float,
    "answered_at": datetime,
    "expert_label": str,
}
FIELDS = ["task__name", "player_id", "said", "round__number", "control", "round__reliability"]
ROUNDS_A_PAGE = 500


def answers_table(game: Game, cards: QuerySet[Card] | None = None, tick: Tick = unwatched) -> Table:
    return Table(list(COLUMNS), answer_rows(game, cards, tick), list(COLUMNS.values()))


def pseudonym(game_id: int, player_id: int) -> str:
    """The same in every export of a game, and of no help in finding the player in another."""
    digest = salted_hmac("gwap.worker", f"{game_id}:{player_id}", algorithm="sha256").hexdigest()
    return f"w{digest[:16]}"  # Without the letter, 12e3... could be read as a number.


def counted_cards(game: Game) -> QuerySet[Card]:
    """The table's `label` comes from `said`, which a bundle replaces to hide typed words."""
    cards = Card.objects.filter(round__game=game, outcome=Outcome.ANSWERED, repeat=0)
    excluded = game.participants.filter(excluded=True).values_list("player", flat=True)
    return cards.exclude(player__in=list(excluded)).annotate(said=F("label"))


def answer_rows(
    game: Game, cards: QuerySet[Card] | None = None, tick: Tick = unwatched
) -> Iterator[Sequence[Cell]]:
    name = lru_cache(maxsize=10_000)(game.kind.name)
    worker = lru_cache(maxsize=10_000)(partial(pseudonym, game.pk))
    cards = counted_cards(game) if cards is None else cards
    answers = cards.order_by("round__number", "position").values_list(
        *FIELDS, "seconds", "answered_at", "task__truth"
    )
    last = last_round(game)
    for first in range(1, last + 1, ROUNDS_A_PAGE):
        # Without the numbers SQLite scans every round for a page; without the ids, PostgreSQL
        # scans every card. The 0 keeps the list from being empty.
        numbers = first, first + ROUNDS_A_PAGE - 1
        ids = game.rounds.filter(number__range=numbers).values_list("pk", flat=True)
        page = answers.filter(round__number__range=numbers, round__in=[0, *ids])
        for task, player, said, number, control, weight, seconds, at, truth in unconverted(page):
            at = at and (at if at.tzinfo else datetime.combine(at, at.time(), UTC))
            seconds = known_seconds(seconds)
            said, truth = said and name(said), name(truth) if truth else None
            yield task, worker(player), said, number, control, weight, seconds, at, truth
        tick(min(ROUNDS_A_PAGE, last + 1 - first))


def last_round(game: Game) -> int:
    closed = game.rounds.exclude(number=None).order_by("number")
    return closed.values_list("number", flat=True).last() or 0
