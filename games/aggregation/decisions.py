"""Reviewers' decisions on single tasks: making one, and taking it back."""

from django.core.exceptions import ValidationError

from games.aggregation.jobs import recompute_game
from games.aggregation.models import Decision
from games.aggregation.recompute import store
from games.aggregation.record import Difference
from games.catalog.models import locked_game
from games.inference.decisions import Verb, decided
from games.jobs.queue import enqueue
from games.tasks.models import Task


class DecidedMeanwhile(Exception):
    """The task's latest decision is not the one that the reviewer saw."""

    def __init__(self, latest: Decision | None) -> None:
        self.latest = latest


def decide(task: Task, verb: Verb, label: str = "", seen: int | None = None) -> Decision:
    """Set the task's label, reopen it with no scores, or withdraw it. Its answers are kept.

    `seen` is the id of the latest decision that the reviewer knew of, or 0 if there was none.
    """
    with locked_game(task.game_id) as game:
        task.refresh_from_db()
        latest = task.decisions.last()
        if seen is not None and seen != (latest.pk if latest else 0):
            raise DecidedMeanwhile(latest)
        if verb == Verb.LABEL and not game.kind.accepts(label, task.candidates):
            raise ValidationError("That is not an answer to this task.")
        if task.truth and verb == Verb.LABEL and label != task.truth:
            raise ValidationError(
                "Past rounds were graded on this control. A designer must correct it."
            )
        state = decided(game.kind, task.state, task.truth, verb, label)
        store(game, [Difference(Task, task.pk, task.state, state)])
        task.refresh_from_db()
        return game.decisions.create(
            task=task, verb=verb, label=label, after_round=game.rounds_closed
        )


def revocable_decision(task: Task) -> Decision | None:
    """Its latest. Accepted labels are taken back all together, by a designer."""
    latest = task.decisions.last()
    return latest if latest and latest.verb != Verb.ACCEPT else None


def take_back(task: Task, decision_id: int) -> Decision | None:
    """Remove the task's latest decision from the record. None if it is gone already.

    Later rounds may have been graded differently because of it, so the whole game is recomputed.
    """
    with locked_game(task.game_id) as game:
        if not (decision := task.decisions.filter(pk=decision_id).first()):
            return None
        if decision != revocable_decision(task):
            raise DecidedMeanwhile(task.decisions.last())
        decision.delete()
        game.touch()
        enqueue(recompute_game, game.pk)
        return decision
