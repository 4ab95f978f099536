"""The rule of Celino and Re Calegari, "An Incremental Truth Inference Approach to Aggregate
Crowdsourcing Contributions in Games with a Purpose". Equation numbers are the paper's."""

import math
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from games.inference.dealing import Hand, Pools, nearest_first
from games.inference.rules.base import Rule
from games.inference.rules.spot_checks import lacking_control_error, rechecks_wanted, spot_check
from games.inference.state import (
    Knowledge,
    PlayedCard,
    PlayedRound,
    PlayerState,
    TaskState,
    expert_pool,
    promoted_pool,
)

# Far above a sum's rounding error, far below any setting: 0.1 + 0.1 + 0.1 does not pass 0.3.
TOLERANCE = 1e-9
AGREED_ANSWERS = 1.5  # The weight of two fairly careful players, which makes a task a spot check.


class Reliability(StrEnum):
    EXPONENTIAL = "exponential"
    LINEAR = "linear"


class Promotion(StrEnum):
    UNANIMOUS = "unanimous"
    ALL = "all"
    NONE = "none"


def steps_for(agreeing: int) -> dict[str, float]:
    """The settings under which so many careful answers solve a task."""
    return {"delta": 1 / agreeing, "threshold": 1 - 0.5 / agreeing}


@dataclass(frozen=True)
class PaperRule(Rule):
    alpha: float = 0.7
    delta: float = 0.25
    threshold: float = 0.875
    decrement: float = 0.0
    reliability: str = Reliability.EXPONENTIAL
    promotion: str = Promotion.UNANIMOUS

    def checks(self) -> dict[str, tuple[bool, str]]:
        return super().checks() | {
            "alpha": (0 <= self.alpha < math.inf, "Below 0, mistakes would add weight."),
            "delta": (
                0.001 <= self.delta <= 1,
                "An answer must raise a score, and scores stay within 0 and 1: use 0.001 to 1.",
            ),
            "threshold": (
                0 <= self.threshold < 1 - TOLERANCE,
                "Scores stay within 0 and 1 and must pass the threshold: use 0 or more, below 1.",
            ),
            "decrement": (0 <= self.decrement <= 1, "Scores stay within 0 and 1: use 0 to 1."),
        }

    @property
    def default_cap(self) -> int:
        return 5 * self.agreeing

    @property
    def agreeing(self) -> int:
        return self._answers_to_pass(0)

    def choose(self, pools: Pools, player: int, known: Knowledge, rng: Random) -> Hand:
        due = self.controls_per_round
        controls = pools.controls(due, (expert_pool, promoted_pool))
        rechecks = pools.rechecks(rechecks_wanted(known.players[player], due, len(controls)))
        count = self.round_size - len(controls) - len(rechecks)
        tasks = [place.id for place in nearest_first(pools.open_tasks(count))[:count]]
        return Hand(tasks, controls, due, rechecks)

    def measure_without_controls(self, round: PlayedRound, player: PlayerState) -> float:
        spot_check(self.question, round.cards, player, agreed_score=AGREED_ANSWERS * self.delta)
        return lacking_control_error(player)

    def score(
        self, round: PlayedRound, errors: float, answers: list[PlayedCard], known: Knowledge
    ) -> tuple[float, list[bool]]:
        if not (reliability := self.weight(errors, round.controls_due)):
            return 0.0, []
        for card in answers:
            self.update_scores(card.task, card.label, reliability)
        return reliability, [self.is_solved(card.task) for card in answers]

    def weight(self, errors: float, controls: int) -> float:
        """A round's reliability: exp(-alpha * errors) (Eq. 2), or 1 - errors / controls."""
        if self.reliability == Reliability.LINEAR:
            return max(0.0, 1 - errors / controls) if controls else 1.0
        return math.exp(-self.alpha * errors)

    def update_scores(self, task: TaskState, label: str, reliability: float) -> None:
        """Eq. 3, with the optional decrement of section 3.2."""
        scores = task.scores
        for choice, rivals in self.question.choices(label, scores):
            if any(self.passes(scores.get(option, 0.0)) for option in (choice, *rivals)):
                continue  # this part of the question is solved
            for rival in rivals:
                scores[rival] = max(0.0, scores[rival] - self.decrement * reliability)
            scores[choice] = min(1.0, scores.get(choice, 0.0) + self.delta * reliability)

    def is_solved(self, task: TaskState) -> bool:
        """Eq. 1: the top score is strictly above the threshold, in every part of the question."""
        return self.passes(self.question.weakest(task.scores))

    def passes(self, score: float) -> bool:
        return score > self.threshold + TOLERANCE

    def needs(self, task: TaskState) -> int:
        return self._answers_to_pass(task.top)

    def promotes(self, task: TaskState) -> bool:
        if self.promotion == Promotion.UNANIMOUS:
            return len(task.votes) == 1
        return self.promotion == Promotion.ALL

    def _answers_to_pass(self, score: float) -> int:
        return math.floor((self.threshold + TOLERANCE - score) / self.delta) + 1
