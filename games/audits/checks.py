"""Drawing solved tasks for an expert to label, and the accuracy that their labels give."""

from collections import defaultdict
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

from django.db.models import Max, QuerySet

from games.audits.models import Check
from games.catalog.models import Game, locked_game
from games.inference.decisions import Verb
from games.inference.state import Status

DRAWN_AT_ONCE = 50
OUTGROWN = 1.25
Z = NormalDist().inv_cdf(0.975)


class Accuracy(NamedTuple):
    right: int
    checked: int

    @property
    def share(self) -> float:
        return self.right / self.checked

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sound near 100% and on small samples."""
        n, p = self.checked, self.share
        middle, reach = p + Z**2 / (2 * n), Z * sqrt(p * (1 - p) / n + Z**2 / (4 * n**2))
        low, high = ((middle + sign * reach) / (1 + Z**2 / n) for sign in (-1, 1))
        return max(0.0, low), min(1.0, high)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.share:.1%} (95% interval {low:.1%} to {high:.1%})"


class Audit(NamedTuple):
    """`by_label` is keyed by the name of the players' label, in games where an answer is one."""

    overall: Accuracy
    by_label: dict[str, Accuracy]
    unsure: int
    outgrown: bool  # Many tasks were solved after the draw, and late ones are harder.
    misses: list[Check]  # No designer has decided these since.
    corrected: int  # How many answers were changed after the result could be seen.


def draw_checks(game: Game) -> int:
    """Add to the sample, unless some of it still waits. Returns how many wait."""
    waiting = game.checks.filter(done=False)
    if not waiting.exists():
        solved = game.tasks.filter(solved_in__isnull=False).exclude(
            pk__in=game.checks.values("task")
        )
        then = game.decisions.aggregate(last_decision=Max("pk", default=0))
        checks = [
            Check(game=game, task_id=pk, players_label=label, solved_then=game.tasks_solved, **then)
            for pk, label in solved.order_by("?").values_list("pk", "label")[:DRAWN_AT_ONCE]
        ]
        with locked_game(game.pk):
            if not waiting.exists():  # A double click draws twice at once.
                Check.objects.bulk_create(checks, ignore_conflicts=True)
    return waiting.count()


def answer_check(check: Check, label: str, replacing: str | None = None) -> bool:
    """Store the expert's label. A correction names the label that it is `replacing`.

    False if the check has another answer than the expert knew of, which then stays.
    """
    with locked_game(check.game_id) as game:
        if not (stored := game.checks.filter(pk=check.pk).first()):
            return False
        if not stored.done:
            stored.done = stored.held_back = True
        elif stored.label == label:
            return True
        elif stored.label != replacing:
            return False
        elif not stored.held_back:
            stored.corrections += 1
        stored.label = label
        stored.save()
        count_finished_draw(game)
        return True


def cancel_draw(game: Game) -> int:
    """Drop the checks that wait, and count them. Those answered are still a random sample."""
    with locked_game(game.pk):
        dropped, _ = game.checks.filter(done=False).delete()
        count_finished_draw(game)
        return dropped


def count_finished_draw(game: Game) -> None:
    if not game.checks.filter(done=False).exists():
        game.checks.filter(held_back=True).update(held_back=False)


def counted_checks(game: Game) -> QuerySet[Check]:
    return game.checks.filter(done=True, held_back=False)


def audit_of(game: Game) -> Audit | None:
    """How often the players' label is the expert's. None until a draw has ended."""
    done, kind = list(counted_checks(game).select_related("task")), game.kind
    hits, misses = defaultdict(list), []
    decisions = game.decisions.filter(task__in=game.checks.values("task")).exclude(verb=Verb.KEEP)
    latest = dict(decisions.values_list("task").annotate(Max("pk")))
    for check in done:
        # A label that was put right afterwards still counts as wrong: the rest were not put right.
        decided = latest.get(check.task_id, 0) > check.last_decision
        by_players = check.task.solved_in is not None and not decided
        label = check.task.label if by_players else check.players_label
        named = all(answer and kind.name(answer) for answer in (label, check.label))
        if named and (decided or check.task.status != Status.OPEN):
            hits[label].append(right := kind.agrees(label, check.label))
            if by_players and not right:
                misses.append(check)
    if not hits:
        return None
    return Audit(
        overall=Accuracy(sum(map(sum, hits.values())), sum(map(len, hits.values()))),
        by_label={
            name: Accuracy(sum(hits[key]), len(hits[key]))
            for key, name in kind.labels.items()
            if key in hits
        },
        unsure=sum(not check.label for check in done),
        outgrown=game.tasks_solved > OUTGROWN * fmean(check.solved_then for check in done),
        misses=misses,
        corrected=sum(check.corrections > 0 for check in done),
    )
