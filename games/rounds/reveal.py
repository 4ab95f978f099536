"""What a player may learn once their round has closed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.db.models import QuerySet

from games.catalog.models import Game
from games.db.compiled import Query
from games.inference.state import Outcome, Status
from games.rounds.closing import cards_with_tasks
from games.rounds.models import Card, Round
from games.tasks.models import Task
from games.tasks.showing import in_words, shown_task

OTHERS_SHOWN = 3


class Revealed(NamedTuple):
    """One card, with labels by name. Only a solved task has its `known` label and its `votes`."""

    item: dict[str, Any]
    outcome: str
    verdict: str
    given: str
    points: int
    known: str = ""
    votes: list[tuple[str, int]] = []


def reveal(round: Round, name: Callable[[str], str] | None = None) -> dict[str, Any]:
    """`name` spells an answer. The default is in the player's language."""
    if round.reveal_due:
        Round.objects.filter(pk=round.pk).update(reveal_due=False)
    cards = revealed(round, cards_with_tasks(round.pk, size=round.size), name)
    verdicts = [card.verdict for card in cards]
    return {
        "cards": cards,
        "points": sum(card.points for card in cards),
        "solved": verdicts.count("solved"),
        "waiting": verdicts.count("waiting"),
        "flawless": "wrong" not in verdicts and "passed" not in verdicts,
    }


def round_with_reveal_due(game: Game, player_id: int) -> Round | None:
    """The player's last round, if it closed while they were away."""
    closed = game.rounds.filter(player=player_id, closed_at__isnull=False)
    last = closed.order_by("-closed_at").first()
    return last if last and last.reveal_due else None


def revealed(
    round: Round, cards: list[Card], name: Callable[[str], str] | None = None
) -> list[Revealed]:
    """An item that the player flagged is hidden on all of its cards, such as before a recheck."""
    flagged = {pk for (pk,) in flagged_tasks(round.player_id, [card.task_id for card in cards])}
    return [revealed_card(round, card, card.task_id in flagged, name) for card in cards]


@Query
def flagged_tasks(player_id: int, task_ids: list[int]) -> QuerySet[Card, tuple[int]]:
    cards = Card.objects.filter(task__in=task_ids, player=player_id, outcome=Outcome.FLAGGED)
    return cards.values_list("task")


def revealed_card(
    round: Round, card: Card, flagged: bool, name: Callable[[str], str] | None
) -> Revealed:
    task, kind = card.task, round.game.kind
    name = name or partial(in_words, kind, candidates=task.candidates)
    shown = Revealed(
        shown_task(round.game, Task() if flagged else task) | {"flagged": flagged},
        card.outcome,
        verdict(round, card),
        card.label and name(card.label),
        card.points,
    )
    if task.status != Status.SOLVED or card.outcome == Outcome.FLAGGED:
        return shown
    votes = sorted(
        ((name(key), n) for key, n in kind.public_votes(task.state).items()),
        key=lambda vote: -vote[1],
    )
    # A lone vote is the player's own.
    others = votes[:OTHERS_SHOWN] if sum(task.votes.values()) > 1 else []
    return shown._replace(known=name(task.label), votes=others)


def verdict(round: Round, card: Card) -> str:
    task = card.task
    if card.outcome != Outcome.ANSWERED:
        return "passed"
    if task.status != Status.SOLVED:
        return "waiting" if task.status == Status.OPEN else "set-aside"
    if not card.right:
        return "wrong"
    return "solved" if task.solved_in == round.number else "right"
