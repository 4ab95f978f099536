"""The paper's evaluation (section 4): answers used, and agreement with ex-post methods."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import comb
from typing import NamedTuple


class Agreement(NamedTuple):
    """How far two labellings of the same tasks agree: the columns of Table 2."""

    accuracy: float
    kappa: float  # Cohen's
    rand: float  # The Rand index, adjusted for chance.

    @property
    def difference(self) -> float:
        return 1 - self.accuracy


@dataclass(frozen=True)
class Evaluation:
    tasks: int  # The paper's N: tasks with both an answer and a label.
    labels: int  # The paper's L.
    agreeing: int  # The paper's p.
    answers: int  # Answers to those N tasks.
    unfinished: int  # Answers to tasks that have no label.
    controls: int  # Answers to controls.
    agreements: dict[str, Agreement]  # The keys are the ex-post methods' names.

    @property
    def redundancy(self) -> int:
        """Eq. 4: the answers with which every task is sure to have p that agree."""
        return self.tasks * ((self.agreeing - 1) * self.labels + 1)


def agreement(ours: Sequence[str], theirs: Sequence[str]) -> Agreement:
    """Compare the labels of one task or more."""
    cells = list(zip(ours, theirs, strict=True))
    tasks, same = len(cells), sum(a == b for a, b in cells)
    counts = Counter(theirs)
    by_chance = sum(count * counts[label] for label, count in Counter(ours).items())
    pairs, in_ours, in_theirs = comb(tasks, 2), pairs_alike(ours), pairs_alike(theirs)
    return Agreement(
        same / tasks,
        above_chance(same * tasks, by_chance, tasks**2),
        above_chance(
            2 * pairs * pairs_alike(cells), 2 * in_ours * in_theirs, pairs * (in_ours + in_theirs)
        ),
    )


def pairs_alike(values: Iterable[Hashable]) -> int:
    return sum(comb(count, 2) for count in Counter(values).values())


def above_chance(observed: int, expected: int, most: int) -> float:
    """Where chance alone gives full agreement, as with a single label, that counts as 1."""
    return (observed - expected) / (most - expected) if most != expected else 1.0


def describe(evaluation: Evaluation) -> str:
    """Tables 1 and 2, as plain text."""
    if not evaluation.tasks:
        return "No task has a label from players yet, so there is nothing to evaluate."
    needed, with_controls = evaluation.redundancy, evaluation.answers + evaluation.controls
    counts = {
        "theoretical (Eq. 4)": needed,
        "actual": evaluation.answers,
        "with controls": with_controls,
    }
    if evaluation.unfinished:
        counts["and unfinished tasks"] = with_controls + evaluation.unfinished
    lines = [
        f"Table 1. Answers for N = {evaluation.tasks:,} tasks, L = {evaluation.labels} labels, "
        f"p = {evaluation.agreeing} agreeing",
        row("", "answers", "per task", "% diff."),
    ]
    for name, count in counts.items():
        change = f"{count / needed - 1:+.0%}" if count != needed else ""
        lines.append(row(name, f"{count:,}", f"{count / evaluation.tasks:.2f}", change))
    lines += ["", "Table 2. Agreement with ex-post methods on the same answers"]
    lines.append(row("", "% diff.", "accuracy", "kappa", "adj. Rand"))
    for name, found in evaluation.agreements.items():
        lines.append(row(name, *(f"{share:.2%}" for share in (found.difference, *found))))
    return "\n".join(lines)


def row(name: str, *cells: str) -> str:
    return f"  {name:24}{''.join(f'{cell:>12}' for cell in cells)}".rstrip()
