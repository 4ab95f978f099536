"""For `gwap verify`: the rewards that are stored, beside those that the record gives."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Sum

from games.catalog.models import Game
from games.db.rows import batches
from games.rewards.careers import COUNTED, count_careers
from games.rewards.jobs import count_rungs, count_standings, wanted_boards
from games.rewards.points import mispaid
from games.rounds.models import Card

Comparison = tuple[str, dict[str, Any], dict[str, Any]]  # what, as stored, as rebuilt


def comparisons(game: Game) -> Iterator[Comparison]:
    for ids in batches(list(game.rounds.values_list("pk", flat=True))):
        for card in mispaid(Card.objects.filter(round__in=ids)):
            yield f"card {card.card}", {"points": card.paid}, {"points": card.earned}

    cards = Card.objects.filter(round__game=game)
    totals = dict(cards.values_list("player").annotate(Sum("points")))
    rows = game.participants.values("pk", "player", "points", "unranked", *COUNTED)
    stored = {row["player"]: dict(row) for row in rows}
    for player, career in count_careers(game, stored):
        row = stored[player]
        yield f"player {row['pk']}", row, {"points": totals.get(player, 0), **career}

    # A player who waits for the next refresh may differ until then.
    ranked = [row["pk"] for row in stored.values() if not row["unranked"]]
    wanted = wanted_boards(game)
    for board in game.boards.filter(span__in=wanted, started=True):
        held = dict(board.standings.values_list("participant", "points"))
        due = count_standings(board, wanted[board.span])
        for pk in ranked:
            yield f"board {board}, player {pk}", {"points": held.get(pk, 0)}, {"points": due[pk]}
        if len(ranked) == len(stored):
            rungs, counted = dict(board.rungs.values_list("points", "players")), count_rungs(board)
            for points in rungs | counted:
                what = f"board {board}, from {points} points"
                yield what, {"players": rungs.get(points)}, {"players": counted.get(points)}
