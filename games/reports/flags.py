"""Skips and flags, read from the cards. A task's own counts restart, and do not tell them apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from games.inference.decisions import Verb
from games.inference.state import PASSES
from games.players.models import Participant
from games.rounds.models import Card
from games.tasks.models import Task


def passed_cards() -> QuerySet[Card]:
    """The cards that were skipped or flagged in closed rounds, by players who are not excluded."""
    excluded = Participant.objects.filter(
        game=OuterRef("round__game"), player=OuterRef("player"), excluded=True
    )
    closed = Card.objects.filter(duplicate=False, round__number__isnull=False)
    return closed.filter(~Exists(excluded), outcome__in=PASSES)


def passes_by_task(tasks: Iterable[Task], after_round: int = 0) -> dict[int, Counter[str]]:
    """By the task's id, how many of its cards had each outcome."""
    cards = passed_cards().filter(task__in=list(tasks), round__number__gt=after_round)
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for task_id, outcome, count in cards.values_list("task", "outcome").annotate(Count("pk")):
        found[task_id][outcome] = count
    return found


def passes_since_review(task: Task) -> Counter[str]:
    reviews = task.decisions.exclude(verb=Verb.ACCEPT)
    reviewed_after = reviews.aggregate(round=Max("after_round", default=0))["round"]
    return passes_by_task([task], reviewed_after)[task.pk]
