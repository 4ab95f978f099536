"""How far two labellings of the same tasks agree: the columns of the paper's Table 2."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import comb
from typing import NamedTuple


class Agreement(NamedTuple):
    accuracy: float
    kappa: float  # Cohen's
    rand: float  # The Rand index, adjusted for chance.

    @property
    def difference(self) -> float:
        return 1 - self.accuracy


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
