"""A task's history, in words."""

from collections import Counter
from typing import Any

from games.aggregation.decisions import revocable_decision
from games.aggregation.models import Decision
from games.inference.decisions import Verb
from games.inference.state import Outcome, Status
from games.reports.task_history import Step, task_history
from games.rounds.models import Card
from games.studio.admin.browsing import answer_text
from games.tasks.models import Task

LATEST_SHOWINGS = 50  # A control can be dealt any number of times, so only these are listed.
PASS_NAMES = {
    Outcome.FLAGGED: "flagged as unsuitable",
    Outcome.BROKEN: "reported as broken",
    Outcome.SKIPPED: "skipped",
}


def describe_history(task: Task) -> dict[str, Any]:
    history = task_history(task)
    last = history.steps[-1].after if history.steps and history.whole else None
    latest = task.cards.filter(control=True).order_by("-pk").values_list("pk", flat=True)
    showings = Card.objects.filter(pk__in=latest[:LATEST_SHOWINGS], round__number__isnull=False)
    showings = showings.select_related("round__player").order_by("-round__number")
    return {
        "history": history,
        "revocable": revocable_decision(task),
        "steps": [describe_step(task, step) for step in history.steps],
        "recomputing": last and last.scores != task.scores,
        "showings": [(card, answer_text(task.game, card)) for card in showings],
    }


def describe_step(task: Task, step: Step) -> dict[str, Any]:
    kind, event = task.game.kind, step.event
    old, new = (dict(kind.ranking(s.scores)) if s else {} for s in (step.before, step.after))
    scores = [
        (name, old.get(name, 0.0), new.get(name, 0.0))
        for name in new | old
        if old.get(name, 0) != new.get(name, 0)
    ]
    if isinstance(event, Decision):
        return {"decision": event, "said": describe_decision(event), "scores": scores}
    answer = answer_text(task.game, event)
    return {"card": event, "said": answer, "scores": scores, "effect": effect(task, step, event)}


def describe_decision(decision: Decision) -> str:
    if decision.verb == Verb.LABEL:
        return f"Labelled “{decision.game.kind.name(decision.label)}” by the team"
    return {
        Verb.REOPEN: "Reopened by the team",
        Verb.WITHDRAW: "Withdrawn by the team",
        Verb.KEEP: "Kept as it was by the team",
        Verb.ACCEPT: "The leading labels were accepted",
    }[Verb(decision.verb)]


def describe_passes(passes: Counter[str]) -> str:
    """Such as "Flagged as unsuitable 3 times, skipped once". Empty if there are none."""
    counts = [(name, passes[outcome]) for outcome, name in PASS_NAMES.items()]
    parts = [f"{name} {'once' if n == 1 else f'{n:,} times'}" for name, n in counts if n]
    return ", ".join(parts).capitalize()


def effect(task: Task, step: Step, card: Card) -> str:
    if step.player_excluded:
        return "Not counted: the player is excluded"
    if card.round.hasty:
        return "Not counted: the round was too fast"
    if not card.round.reliability:
        return "Not counted: the round has no weight"
    if not (step.before and step.after):
        return "Solved the task" if card.round.number == task.solved_in else ""
    if step.before.status != Status.OPEN:
        return f"Not counted: the task was already {step.before.status}"
    if step.after.status == Status.DISPUTED:
        return f"Sent the task to review: {step.after.review}"
    return "Solved the task" if step.after.status == Status.SOLVED else ""
