"""How each answer and decision moved one task's scores."""

from collections import defaultdict
from copy import deepcopy
from typing import NamedTuple

from games.aggregation.models import Decision
from games.inference.decisions import decided
from games.inference.solving import settle_round
from games.inference.state import Knowledge, PlayedRound, TaskState
from games.rounds.models import Card
from games.tasks.models import Task

MOST_STEPS = 100


class Step(NamedTuple):
    event: Card | Decision
    player_excluded: bool = False
    before: TaskState | None = None
    after: TaskState | None = None


class History(NamedTuple):
    steps: list[Step]
    whole: bool
    replayed: bool  # If not, the steps have no states.


def task_history(task: Task) -> History:
    """The first cards on which the task was open, and the decisions among them.

    A rule that learns scores an answer by all that it knew of every player then, and only a replay
    of the whole game gives that again. So its steps have no states.
    """
    game, rule = task.game, task.game.rule
    shown = task.cards.filter(control=False, round__number__isnull=False)
    cards = list(shown.select_related("round__player").order_by("round__number")[: MOST_STEPS + 1])
    players = game.participants.filter(player__in=[card.player_id for card in cards])
    excluded = set(players.filter(excluded=True).values_list("player", flat=True))
    steps = [Step(card, card.player_id in excluded) for card in cards]
    steps += [Step(decision) for decision in task.decisions.order_by("pk")]
    steps.sort(key=place)
    steps, whole = steps[:MOST_STEPS], len(steps) <= MOST_STEPS
    if not rule.with_reliability(1):
        return History(steps, whole, False)

    hands = defaultdict(list)
    for card in Card.objects.filter(round__in=[c.round_id for c in cards], duplicate=False):
        hands[card.round_id].append(card)
    state = TaskState.imported(task.truth)
    for index, step in enumerate(steps):
        before, event = deepcopy(state), step.event
        if isinstance(event, Decision):
            state = decided(rule.question, state, task.truth, event.verb, event.label)
        else:
            hand = [
                c.as_played(state if c == event else TaskState()) for c in hands[event.round_id]
            ]
            round = event.round
            played = PlayedRound(
                round.number or 0, 0, hand, round.controls_due, player_excluded=step.player_excluded
            )
            settle_round(rule.with_reliability(round.reliability or 0) or rule, played, Knowledge())
        steps[index] = step._replace(before=before, after=deepcopy(state))
    return History(steps, whole, True)


def place(step: Step) -> tuple[int, bool]:
    if isinstance(step.event, Decision):
        return step.event.after_round, True
    return step.event.round.number or 0, False
