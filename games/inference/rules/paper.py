"""The rule of Celino and Re Calegari, "An Incremental Truth Inference Approach to Aggregate
Crowdsourcing Contributions in Games with a Purpose". Equation numbers are the paper's."""

import math
from dataclasses import dataclass, field, replace
from enum import StrEnum

from games.inference.dealing import Pools
from games.inference.rules.base import Rule, register
from games.inference.rules.spot_checks import lacking_control_error, rechecks_wanted, spot_check
from games.inference.settings import setting
from games.inference.state import (
    Knowledge,
    PlayedCard,
    PlayedRound,
    PlayerState,
    TaskState,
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


def agreeing_for(delta: float, threshold: float) -> int | None:
    """How many careful answers solve a task under these settings. None if they cannot work."""
    rule = PaperRule(delta=delta, threshold=threshold)
    return None if rule.problems() else rule.agreeing


@register
@dataclass(frozen=True)
class PaperRule(Rule):
    name, title = "paper", "a set number of agreeing answers"
    repeats_controls = True

    delta: float = setting(
        0.25,
        help="What a careful answer adds to its label's score. For p agreeing answers, 1/p.",
        limits=(0.001, 1),
        advice="An answer must raise a score, and scores stay within 0 and 1: use 0.001 to 1.",
    )
    threshold: float = setting(
        0.875,
        help="A task is solved when a score passes this. Usually 1 - delta/2.",
        limits=(0, 1 - 2 * TOLERANCE),
        advice="Scores stay within 0 and 1 and must pass the threshold: use 0 or more, below 1.",
    )
    alpha: float = setting(
        0.7,
        help="At 0.7, each wrong control halves a round's weight.",
        limits=(0, math.inf),
        advice="Below 0, mistakes would add weight.",
    )
    reliability: str = setting(
        Reliability.EXPONENTIAL.value,
        help="How a round's wrong controls lower the weight of its answers.",
        choices={
            Reliability.EXPONENTIAL.value: "exp(-alpha * errors)",
            Reliability.LINEAR.value: "1 - errors / controls",
        },
    )
    decrement: float = setting(
        0.0,
        help="What a careful answer takes from the other labels' scores.",
        limits=(0, 1),
        advice="Scores stay within 0 and 1: use 0 to 1.",
    )
    promotion: str = setting(
        Promotion.UNANIMOUS.value,
        help="Which solved tasks become controls.",
        choices={
            Promotion.UNANIMOUS.value: "Those solved without dissent",
            Promotion.ALL.value: "All, as in the paper",
            Promotion.NONE.value: "None",
        },
    )
    recorded_reliability: float | None = field(default=None, repr=False)

    def describe(self) -> str:
        controls = self.controls_per_round
        solving = (
            "One careful answer solves a task."
            if self.agreeing == 1
            else f"{self.agreeing:,} careful players who agree solve a task."
        )
        if self.decrement:
            solving += (
                f" Each careful answer takes {self.decrement:g} from the other labels' scores."
            )
        weighing = (
            f"A round has {self.round_size} cards, {controls} of them "
            f"{'a control' if controls == 1 else 'controls'}; one wrong control leaves "
            f"its answers {self.weight(1, controls):.0%} of their weight."
            if controls
            else "Rounds have no controls, so a careless answer weighs as much as a careful one."
        )
        return f"{solving} {weighing}"

    def describe_method(self) -> str:
        return (
            f"Under the `{self.name}` rule, an answer added {self.delta} times its round's weight "
            f"to its label's score.\nA task was solved when a score passed {self.threshold}, which "
            f"took at least {self.agreeing} agreeing answer{'' if self.agreeing == 1 else 's'}."
        )

    def describe_scores(self) -> str:
        return f"An option wins when its score passes {self.threshold}."

    def describe_controls(self) -> str:
        growth = "" if self.promotion == Promotion.NONE else " Solved tasks add to them."
        return (
            "A player who has seen them all gets one again in each round, so more controls make "
            f"better play.{growth}"
        )

    @property
    def agreeing(self) -> int:
        return self._answers_to_pass(0)

    def rechecks(self, pools: Pools, player: PlayerState, new_controls: int) -> list[int]:
        return pools.rechecks(rechecks_wanted(player, self.controls_per_round, new_controls))

    def measure_without_controls(self, round: PlayedRound, player: PlayerState) -> float:
        spot_check(self.question, round.cards, player, agreed_score=AGREED_ANSWERS * self.delta)
        return lacking_control_error(player)

    def score(
        self, round: PlayedRound, errors: float, answers: list[PlayedCard], known: Knowledge
    ) -> tuple[float, list[bool]]:
        if (reliability := self.recorded_reliability) is None:
            reliability = self.weight(errors, round.controls_due)
        if not reliability:
            return 0.0, []
        for card in answers:
            self.update_scores(card.task, card.label, reliability)
        return reliability, [self.is_solved(card.task) for card in answers]

    def with_reliability(self, reliability: float) -> Rule:
        return replace(self, recorded_reliability=reliability)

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
                continue  # This part of the question is solved.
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
