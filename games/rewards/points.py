"""How points are paid. A card earns them while its answer is right and its round counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from games.catalog.models import Game
from games.db.compiled import Query, Update
from games.db.rows import batches, update_rows
from games.players.models import Participant
from games.rounds.models import Card, Round

POINTS = 10  # For a control, whose label is drawn evenly.
# For an open task: the first, second and later times that a round gives one label. At a flat rate,
# always giving the commonest label would pay well with no look at the card.
OPEN_POINTS = (20, 10, 5)
TOTALS = ("points", "confirmed", "perfect")  # The fields of a Participant that `totals` gives.
SUMS = (*TOTALS, "news", "news_points")
ROUNDS_AT_ONCE = 256


class PaidCard(NamedTuple):
    id: int
    round_id: int
    player_id: int
    control: bool
    label: str
    duplicate: bool
    right: bool | None
    points: int
    round_counts: bool


def repriced(hand: Sequence[PaidCard]) -> list[PaidCard]:
    """One round's cards, in order, with the points that they earn now."""
    cards, given = [], Counter[str]()
    for card in hand:
        earns = card.right and card.round_counts and not card.duplicate
        points = worth(card.control, given[card.label]) if earns else 0
        cards.append(card._replace(points=points))
        if not card.control:
            given[card.label] += 1
    return cards


def worth(control: bool, given_before: int) -> int:
    """A right answer's points, if its round gave that label to so many open tasks before it."""
    return POINTS if control else OPEN_POINTS[min(given_before, len(OPEN_POINTS) - 1)]


def totals(hand: Sequence[PaidCard]) -> dict[str, int]:
    """What one round adds to its player's totals."""
    return {
        "points": sum(card.points for card in hand),
        "confirmed": sum(card.points > 0 and not card.control for card in hand),
        "perfect": int(all(card.points for card in hand)),
    }


def pay_rounds(game: Game, round_ids: Iterable[int], closing: int | None = None) -> None:
    """Pay what these rounds have earned, and take back what they no longer have. Safe to repeat.

    What the round that is `closing` pays to other rounds is news to their players. What is taken
    back comes off the news that they have not yet been told.
    """
    changed: list[PaidCard] = []
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for hand in hands_of(round_ids):
        if (due := repriced(hand)) == hand:
            continue
        change = changes[hand[0].player_id]
        change.update(totals(due))
        change.subtract(totals(hand))
        for was, card in zip(hand, due, strict=True):
            if card != was:
                changed.append(card)
            is_news = card.points and not was.points and closing not in (None, card.round_id)
            is_retracted = was.points and not card.points and not card.control
            if is_news or is_retracted:
                change.update(news=1 if is_news else -1, news_points=card.points - was.points)
    update_rows(Card, ["points"], [(card.id, card) for card in changed])
    add_to_totals.each(
        (game.pk, player, *(change[name] for name in SUMS)) for player, change in changes.items()
    )
    # Cards do not record whether they were told, so the news may understate, and never overstates.
    for losers in batches({card.player_id for card in changed if not card.points}):
        used_up = game.participants.filter(Q(news__lte=0) | Q(news_points__lte=0))
        used_up.filter(player__in=losers).update(news=0, news_points=0)


def hands_of(round_ids: Iterable[int]) -> Iterator[list[PaidCard]]:
    for some in batches(sorted(set(round_ids)), ROUNDS_AT_ONCE):
        for _, hand in groupby(map(PaidCard._make, cards_in(some)), attrgetter("round_id")):
            yield list(hand)


@Query
def cards_in(round_ids: list[int]) -> QuerySet[Card, Any]:
    # A subquery, because without statistics PostgreSQL would join by reading every round.
    counts = Subquery(Round.objects.filter(pk=OuterRef("round")).values("counts"))
    cards = Card.objects.filter(round__in=round_ids).annotate(round_counts=counts)
    return cards.order_by("round_id", "position").values_list(*PaidCard._fields)


@Update
def add_to_totals(
    game_id: int, player_id: int, *amounts: int
) -> tuple[QuerySet[Participant], dict[str, Any]]:
    """Add in the database, since a page may be subtracting the player's news at this moment."""
    sums = {name: F(name) + amount for name, amount in zip(SUMS, amounts, strict=True)}
    return Participant.objects.filter(game=game_id, player=player_id), {**sums, "unranked": True}
