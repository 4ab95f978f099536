"""Simulated players and what they answer. docs/simulating.md describes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple

# As in Night Knights, whose commonest label of six covers 56% of tasks and whose rarest 1%.
NEXT_LABEL, RAREST = 0.45, 1 / 56
HARD_SHARE, HARD_RANGE = 0.2, (0.1, 0.6)
SKILL = (9, 1.5)  # Skill has a beta distribution, with a mean of 0.86.
ROUNDS = (0.5, 2.0)  # Rounds are log-normal: half play two at most, and a few play hundreds.
LAPSES = 0.05


class SimulatedTask(NamedTuple):
    truth: str
    tempting: str  # One wrong label tempts every player, so that their errors are correlated.
    difficulty: float  # The chance that a player gives the tempting label.


class Person(NamedTuple):
    skill: float  # The chance that they judge a task, and do not answer at random.
    rounds: int = 1
    lapses: float = LAPSES  # The share of rounds in which they are distracted.
    habit: str = ""  # If set, they give this label to every task.

    def in_round(self, rng: Random) -> "Person":
        if rng.random() < self.lapses:
            return self._replace(skill=self.skill * rng.uniform(0, 0.5))
        return self

    def answer(self, item: SimulatedTask, labels: Sequence[str], rng: Random) -> str:
        if self.habit:
            return self.habit
        if rng.random() >= self.skill:
            return rng.choice(labels)
        return item.tempting if rng.random() < item.difficulty else item.truth


@dataclass(frozen=True)
class SimulatedCrowd:
    labels: Sequence[str]  # The commonest comes first.
    random_share: float = 0.05
    commonest_share: float = 0.05

    def person(self, rng: Random) -> Person:
        draw, skill = rng.random(), rng.betavariate(*SKILL)
        rounds = ceil(rng.lognormvariate(*ROUNDS))
        if draw < self.random_share:
            return Person(0, rounds)
        habit = self.labels[0] if 1 - draw <= self.commonest_share else ""
        return Person(skill, rounds, habit=habit)

    def items(self, controls: int, tasks: int, rng: Random) -> list[SimulatedTask]:
        """The controls first. They have each label evenly, and are as hard as the tasks."""
        labels = self.labels
        ratio = max(NEXT_LABEL, RAREST ** (1 / (len(labels) - 1)))
        truths = [labels[n % len(labels)] for n in range(controls)]
        truths += rng.choices(labels, [ratio**n for n in range(len(labels))], k=tasks)
        return [
            simulated_task(
                truth, labels, rng.uniform(*HARD_RANGE) * (rng.random() < HARD_SHARE), rng
            )
            for truth in truths
        ]


def simulated_task(
    truth: str, labels: Sequence[str], difficulty: float, rng: Random
) -> SimulatedTask:
    return SimulatedTask(
        truth, rng.choice([label for label in labels if label != truth]), difficulty
    )
