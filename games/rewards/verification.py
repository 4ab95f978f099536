"""For `gwap verify`: the rewards that are stored, beside those that the record gives.

Points are worked out here a second time, from docs/rewards.md, on purpose. A check that called the
code that pays them could not catch a mistake in it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from games.catalog.models import Game
from games.db.rows import batches
from games.inference.state import Status
from games.rewards.attendance import count_attendance
from games.rewards.jobs import count_rungs, wanted_boards
from games.rewards.points import OPEN_POINTS, POINTS, TOTALS
from games.rounds.models import Card

Comparison = tuple[str, dict[str, Any], dict[str, Any]]  # What it is, as stored, as it should be.

CARD_FIELDS = ["pk", "round_id", "player_id", "control", "label", "duplicate", "right", "points"]
CARD_FIELDS += ["round__number", "round__counts", "task__status", "task__label"]


def comparisons(game: Game) -> Iterator[Comparison]:
    totals: dict[int, Counter[str]] = defaultdict(Counter)
    for ids in batches(game.rounds.values_list("pk", flat=True)):
        cards = Card.objects.filter(round__in=ids).order_by("round_id", "position")
        rows = cards.values_list(*CARD_FIELDS, named=True)
        for _, hand in groupby(rows, attrgetter("round_id")):
            yield from compare_hand(game, list(hand), totals)

    rows = game.participants.values("pk", "player", "unranked", "attendance", *TOTALS)
    stored: dict[int, dict[str, Any]] = {row["player"]: dict(row) for row in rows}
    for player, attendance in count_attendance(game, stored).items():
        due = {name: totals[player][name] for name in TOTALS}
        yield f"player {stored[player]['pk']}", stored[player], {**due, "attendance": attendance}

    # A player who waits for the next refresh may differ until then.
    yield from compare_boards(game, [row["pk"] for row in stored.values() if not row["unranked"]])


def compare_hand(
    game: Game, hand: list[Any], totals: dict[int, Counter[str]]
) -> Iterator[Comparison]:
    """Also adds what the round is due to its player's `totals`."""
    question, unpaid = game.kind, 0
    for place, card in enumerate(hand):
        right, points = None, 0
        if card.label and card.round__number and card.task__status == Status.SOLVED:
            right = question.agrees(card.label, card.task__label)
        if right and card.round__counts and not card.duplicate:
            repeats = sum(c.label == card.label and not c.control for c in hand[:place])
            points = POINTS if card.control else [*OPEN_POINTS[repeats:], OPEN_POINTS[-1]][0]
            totals[card.player_id].update(points=points, confirmed=int(not card.control))
        unpaid += not points
        if (card.right, card.points) != (right, points):
            yield f"card {card.pk}", card._asdict(), {"right": right, "points": points}
    totals[hand[0].player_id]["perfect"] += not unpaid


def compare_boards(game: Game, ranked: list[int]) -> Iterator[Comparison]:
    wanted, all_ranked = wanted_boards(game), len(ranked) == game.participants.count()
    for board in game.boards.filter(span__in=wanted, started=True):
        held = dict(board.standings.values_list("participant", "points"))
        due = dict(game.participants.values_list("pk", wanted[board.span].points()))
        for pk in ranked:
            yield f"board {board}, player {pk}", {"points": held.get(pk, 0)}, {"points": due[pk]}
        if all_ranked:
            rungs, counted = dict(board.rungs.values_list("points", "players")), count_rungs(board)
            for points in rungs | counted:
                what = f"board {board}, from {points} points"
                yield what, {"players": rungs.get(points)}, {"players": counted.get(points)}
