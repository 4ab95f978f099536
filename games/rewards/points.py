"""Points pay for being right: a card earns them whenever its label is its solved task's."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from games.aggregation.scoring import COUNTS_SQL
from games.catalog.models import Game
from games.db.sql import execute_many, fetch
from games.inference.state import Status
from games.rounds.models import Card

POINTS = 10  # for a control, whose label is drawn evenly
# For an open task, as a round gives one label again and again. Open tasks are skewed, so at a flat
# rate the commonest label would pay well with no look at the card.
OPEN_POINTS = (20, 10, 5)

REPRICE = "UPDATE rounds_card SET points = %s WHERE id = %s"
PAY = """
    UPDATE players_participant SET unranked = TRUE, points = points + %s,
        confirmed = confirmed + %s, perfect = perfect + %s,
        news = news + %s, news_points = news_points + %s
    WHERE game_id = %s AND player_id = %s
"""
PAID = ("points", "confirmed", "perfect", "news", "news_points")
# Cards do not record whether they were told, so the news may understate, and never overstates.
NO_NEWS = """
    UPDATE players_participant SET news = 0, news_points = 0
    WHERE game_id = %s AND player_id = %s AND (news <= 0 OR news_points <= 0)
"""

# Subqueries, because without statistics PostgreSQL would join by reading every task and round.
GRADED = f"""
    SELECT id, round_id, player_id, control, points,
        (SELECT COUNT(*) FROM rounds_card WHERE round_id = card.round_id AND points = 0),
        (SELECT COUNT(*) FROM rounds_card WHERE round_id = card.round_id
            AND position < card.position AND label = card.label AND NOT control),
        (repeat = 0 OR recheck)
        AND label = (SELECT label FROM tasks_task WHERE id = task_id AND status = %s)
        AND (SELECT {COUNTS_SQL} FROM rounds_round WHERE id = round_id AND closed_at IS NOT NULL)
    FROM ({{cards}}) card
"""


class Mispaid(NamedTuple):
    card: int
    round: int
    player: int
    control: bool
    paid: int
    unpaid_in_round: int
    earned: int


def worth(control: bool, given_before: int) -> int:
    """A right answer's points, if its round gave that label to so many open tasks before it."""
    return POINTS if control else OPEN_POINTS[min(given_before, len(OPEN_POINTS) - 1)]


def mispaid(cards: QuerySet[Card]) -> list[Mispaid]:
    sql, params = cards.query.sql_with_params()
    rows = fetch(GRADED.format(cards=sql), Status.SOLVED.value, *params)
    return [
        Mispaid(pk, round, player, control, paid, unpaid, earned)
        for pk, round, player, control, paid, unpaid, given_before, right in rows
        if (earned := worth(control, given_before) if right else 0) != paid
    ]


def settle_points(game: Game, cards: QuerySet[Card], closing: int | None = None) -> None:
    """Pay what these cards have earned, and take back what they no longer have. Safe to repeat.

    What a round that is `closing` pays to other rounds is news to their players. What is taken
    back comes off the news that they have not yet been told.
    """
    owed = mispaid(cards)
    execute_many(REPRICE, [(card.earned, card.card) for card in owed])
    changes: dict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(PAID, 0))
    unpaid = {card.round: card.unpaid_in_round for card in owed}
    for _, round, player, control, paid, _, earned in owed:
        change, gained = changes[player], bool(earned) - bool(paid)
        change["points"] += earned - paid
        change["confirmed"] += 0 if control else gained
        change["perfect"] += (unpaid[round] == gained) - (unpaid[round] == 0)
        unpaid[round] -= gained
        if (gained > 0 and closing not in (None, round)) or (gained < 0 and not control):
            change["news"] += gained
            change["news_points"] += earned - paid
    execute_many(PAY, [(*change.values(), game.pk, player) for player, change in changes.items()])
    if losers := {card.player for card in owed if not card.earned}:
        execute_many(NO_NEWS, [(game.pk, player) for player in losers])
