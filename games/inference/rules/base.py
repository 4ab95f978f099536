"""What the live game, a rebuild, a replay and a simulation ask of a rule."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from games.inference.dealing import Hand, Line, Pools
from games.inference.questions.base import Question
from games.inference.questions.single import OneLabel
from games.inference.state import (
    CrowdState,
    Knowledge,
    PlayedCard,
    PlayedRound,
    PlayerState,
    TaskState,
)

ANY_LABEL = OneLabel()  # its arithmetic needs no names


@dataclass(frozen=True, kw_only=True)
class Rule(ABC):
    learns: ClassVar[bool] = False  # whether it uses the crowd's state, and other players'

    labels: tuple[
        str, ...
    ] = ()  # the question's strata; sorted, so that no result depends on order
    question: Question = ANY_LABEL
    round_size: int = 6
    controls_per_round: int = 2
    answer_cap: int | None = None
    min_seconds: float = 0.25

    def problems(self) -> dict[str, str]:
        """Why each setting that cannot work cannot."""
        found = {name: reason for name, (works, reason) in self.checks().items() if not works}
        if not found and self.cap < self.agreeing:
            found["answer_cap"] = (
                f"A task needs {self.agreeing} agreeing answers, so every task would be disputed."
            )
        return found

    def checks(self) -> dict[str, tuple[bool, str]]:
        return {
            "min_seconds": (0 <= self.min_seconds <= 60, "Use 0 to 60 seconds."),
            "controls_per_round": (
                0 <= self.controls_per_round < self.round_size,
                f"A round of {self.round_size} would have no card left for an open task.",
            ),
        }

    @property
    def cap(self) -> int:
        """A task that is still open after so many answers is disputed."""
        return self.default_cap if self.answer_cap is None else self.answer_cap

    @property
    @abstractmethod
    def default_cap(self) -> int: ...

    @property
    @abstractmethod
    def agreeing(self) -> int:
        """The fewest answers that solve a task: the paper's p."""

    def deal(
        self, line: Line, cursors: dict[str, int], player: int, known: Knowledge, rng: Random
    ) -> Hand:
        """Choose a round's tasks, and move the cursors. A hand with no open task is not dealt."""
        return self.choose(
            Pools(line, cursors, self.labels, self.agreeing, rng), player, known, rng
        )

    @abstractmethod
    def choose(self, pools: Pools, player: int, known: Knowledge, rng: Random) -> Hand: ...

    def measure_without_controls(self, round: PlayedRound, player: PlayerState) -> float:
        """Learn what else the round tells of the player. Returns each lacking control's errors."""
        return 0.0

    @abstractmethod
    def score(
        self, round: PlayedRound, errors: float, answers: list[PlayedCard], known: Knowledge
    ) -> tuple[float, list[bool]]:
        """Update the scores of the answers' tasks.

        Returns the round's reliability and, unless that is 0, whether each task is now solved.
        """

    @abstractmethod
    def needs(self, task: TaskState) -> int:
        """The fewest further answers that could solve an open task."""

    def promotes(self, task: TaskState) -> bool:
        return False

    def confidence(self, task: TaskState, crowd: CrowdState) -> float | None:
        """The chance that the label with the top score is right, if the rule can tell."""
        return None
