"""Ex-post aggregation: methods that see all of a log's answers at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from games.evaluation.log import Answer
from games.evaluation.report import Evaluation, agreement

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

FLOOR = 1e-10  # It keeps logarithms finite.


class Votes:
    """(task, worker, label) answers as arrays of numbers. A method scores [label, task]."""

    def __init__(self, answers: Sequence[tuple[str, str, str]]) -> None:
        tasks, workers, labels = ([answer[column] for answer in answers] for column in range(3))
        self.tasks = list(dict.fromkeys(tasks))
        self.labels = [label for label, _ in Counter(labels).most_common()]
        self.task, self.label = encode(tasks, self.tasks), encode(labels, self.labels)
        self.worker = encode(workers, dict.fromkeys(workers))
        self.cell = self.label * len(self.tasks) + self.task

    def tally(self, weights: Floats | None = None) -> Floats:
        shape = len(self.labels), len(self.tasks)
        return np.bincount(self.cell, weights, shape[0] * shape[1]).reshape(shape).astype(float)

    def decide(self, method: Callable[["Votes"], Floats]) -> dict[str, str]:
        """Each task's label. A tie goes to the one with more votes there, then in the log."""
        if not self.tasks:
            return {}
        scores = method(self)
        best = np.where(scores == scores.max(axis=0), self.tally(), -1).argmax(axis=0)
        return {task: self.labels[n] for task, n in zip(self.tasks, best.tolist(), strict=True)}


def encode(values: Sequence[str], names: Iterable[str]) -> Codes:
    codes = {name: code for code, name in enumerate(names)}
    return np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


def majority_vote(votes: Votes) -> Floats:
    return votes.tally()


def dawid_skene(votes: Votes, steps: int = 100, tolerance: float = 1e-5) -> Floats:
    """Expectation maximization of a confusion matrix for each worker (Dawid and Skene, 1979).

    Starts from the shares of the votes, and stops when the posteriors' mean change is small.
    """
    # Only the (worker, label) pairs that occur: whole matrices would grow with labels squared.
    pairs, pair = np.unique(votes.worker * len(votes.labels) + votes.label, return_inverse=True)
    owner = pairs // len(votes.labels)
    chances = votes.tally()
    chances /= chances.sum(axis=0)
    for _ in range(steps):
        logs = np.empty_like(chances)
        for truth, chance in enumerate(chances):
            counts = np.bincount(pair, chance[votes.task]).clip(FLOOR)
            confusion = np.log(counts / np.bincount(owner, counts)[owner])
            prior = np.log(max(chance.mean(), FLOOR))
            logs[truth] = prior + np.bincount(votes.task, confusion[pair])
        before, chances = chances, np.exp(logs - logs.max(axis=0))
        chances /= chances.sum(axis=0)
        if np.abs(chances - before).sum(axis=0).mean() < tolerance:
            break
    return chances


def message_passing(votes: Votes, steps: int = 20) -> Floats:
    """Karger, Oh and Shah's iterative algorithm (2011), extended to L labels.

    Their answer of +1 or -1 becomes a vector, 1 - 1/L at its label and -1/L elsewhere, and their
    product a dot product. With two labels, that is their algorithm.
    """
    # Each answer is trusted as far as its worker's other tasks warrant.
    trust = np.ones(len(votes.task))
    for _ in range(steps):
        tally = votes.tally(trust)
        same, everyone = tally.ravel()[votes.cell] - trust, tally.sum(axis=0)[votes.task] - trust
        support = same - everyone / len(votes.labels)  # It comes from the task's other workers.
        trust = np.bincount(votes.worker, support)[votes.worker] - support
        trust /= np.abs(trust).max() or 1
    return votes.tally(trust)


METHODS: dict[str, Callable[[Votes], Floats]] = {
    "majority vote": majority_vote,
    "expectation maximization": dawid_skene,
    "message passing": message_passing,
}


def evaluate(
    answers: Sequence[Answer],
    labels: Mapping[str, str],
    agreeing: int,
    controls: int,
    label_count: int | None = None,
) -> Evaluation:
    """Judge a rule's `labels`, given its `answers` on open tasks and its number on `controls`.

    L is the number of labels among the answers, unless `label_count` gives it.
    """
    votes = Votes(answers)
    ours = {task: labels[task] for task in votes.tasks if labels.get(task)}
    agreements = {}
    for name, method in METHODS.items() if ours else ():
        theirs = votes.decide(method)
        agreements[name] = agreement(list(ours.values()), [theirs[task] for task in ours])
    used = sum(answer.task in ours for answer in answers)
    label_count = label_count or len(votes.labels)
    return Evaluation(
        len(ours), label_count, agreeing, used, len(answers) - used, controls, agreements
    )
