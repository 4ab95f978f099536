"""What a designer's decision does to a task, from that moment on."""

from dataclasses import replace
from enum import StrEnum

from games.inference.questions.base import Question
from games.inference.solving import is_from_one_device
from games.inference.state import Review, Status, TaskState


class Verb(StrEnum):
    LABEL = "label"
    REOPEN = "reopen"
    WITHDRAW = "withdraw"
    KEEP = "keep"  # The task stays as it is, and leaves the review queue.
    ACCEPT = "accept"  # An open task takes whichever label leads at that point of the record.


def decided(
    question: Question, task: TaskState, truth: str, verb: str, label: str = ""
) -> TaskState:
    """The task after the decision. An expert control keeps its `truth` under any decision."""
    if verb == Verb.KEEP:
        review = "" if task.review == Review.ONE_DEVICE else task.review
        return replace(task, flags=0, passes=0, review=review)
    if verb == Verb.ACCEPT:
        return with_leading_label(question, task) if task.status == Status.OPEN else task
    reviewed = replace(out_of_play(task), flags=0)
    if verb == Verb.WITHDRAW:
        return replace(reviewed, status=Status.WITHDRAWN, label="", decided=False)
    if truth or verb == Verb.REOPEN:
        return TaskState.imported(truth)
    # It needed a reviewer, so it would make an unfair control.
    return replace(reviewed, status=Status.SOLVED, label=label, decided=True)


def with_leading_label(question: Question, task: TaskState) -> TaskState:
    """Nobody has looked at the task, so it keeps its flags."""
    task = replace(out_of_play(task), label=question.best(task.scores))
    if question.clear_leader(task.scores):
        review = Review.ONE_DEVICE if is_from_one_device(question, task) else ""
        return replace(task, status=Status.SOLVED, review=review, decided=True, accepted=True)
    return replace(task, status=Status.DISPUTED, review=Review.NO_LEADER)


def out_of_play(task: TaskState) -> TaskState:
    return replace(task, pool="", review="", needs=0, ballots=[], solved_in=None, accepted=False)
