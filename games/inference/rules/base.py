"""What the live game, a rebuild, a replay and a simulation ask of a rule."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar, TypeVar

from games.inference.dealing import Hand, Line, Pools, nearest_first
from games.inference.questions.base import Question
from games.inference.questions.single import OneLabel
from games.inference.settings import Configurable, add_to, setting
from games.inference.state import (
    CrowdState,
    Knowledge,
    PlayedCard,
    PlayedRound,
    PlayerState,
    TaskState,
    expert_pool,
    promoted_pool,
)

ANY_LABEL = OneLabel()  # A replay or a simulation has no game to give it a question.


@dataclass(frozen=True, kw_only=True)
class Rule(Configurable, ABC):
    name: ClassVar[str]  # Games, settings files and `--rule` name the rule by this.
    title: ClassVar[str]  # It follows the name in the admin's list of rules.
    learns: ClassVar[bool] = False  # It uses the crowd's state, and that of other players.
    has_confidence: ClassVar[bool] = False  # It defines `confidence`, which exports then give.
    deals_promoted: ClassVar[bool] = True  # Its `choose` deals promoted controls too.
    repeats_controls: ClassVar[bool] = False  # A player who has seen them all gets some again.

    labels: tuple[str, ...] = ()  # The question's strata, sorted so that order decides nothing.
    question: Question = ANY_LABEL

    round_size: int = setting(
        6, help="Cards in a round, controls included.", limits=(1, 50), affects_scoring=False
    )
    controls_per_round: int = setting(
        2, help="With 0, every round has full weight.", affects_scoring=False
    )
    answer_cap: int | None = setting(
        None,
        help="A task still open after this many answers is disputed. If empty, the rule chooses.",
    )
    min_seconds: float = setting(
        0.25,
        label="minimum seconds a card",
        help="A round whose median card took less weighs nothing.",
        limits=(0, 60),
        advice="Use 0 to 60 seconds.",
    )

    def problems(self) -> dict[str, str]:
        """The key "rule_name" says that the rule cannot work with this kind of question."""
        found = super().problems()
        if not 0 <= self.controls_per_round < self.round_size:
            found["controls_per_round"] = (
                f"A round of {self.round_size} would have no card left for an open task."
            )
        if not found and self.cap < self.agreeing:
            found["answer_cap"] = (
                f"A task needs {self.agreeing} agreeing answers, so every task would be disputed."
            )
        return found

    @abstractmethod
    def describe(self) -> str:
        """How a task is solved under these settings, in a sentence or two for the designer."""

    def in_words(self) -> str:
        if self.problems():
            return "These settings cannot work."
        return f"{self.describe()} A task that is still open after answer {self.cap:,} is disputed."

    def describe_method(self) -> str:
        """How the labels were reached, for a bundle's data card."""
        return f"The rule was `{self.name}`. {self.describe()}"

    def describe_scores(self) -> str:
        """What a task's scores mean, for its page in the admin."""
        return self.describe()

    def describe_controls(self) -> str:
        """What becomes of the supply of controls, for the page on which a game is set up."""
        return ""

    @property
    def cap(self) -> int:
        """A task that is still open after so many answers is disputed."""
        return self.default_cap if self.answer_cap is None else self.answer_cap

    @property
    def default_cap(self) -> int:
        return 5 * self.agreeing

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

    def choose(self, pools: Pools, player: int, known: Knowledge, rng: Random) -> Hand:
        """Take controls that are new to the player, and the open tasks nearest to being solved."""
        due = self.controls_per_round
        controls = pools.controls(due, (expert_pool, promoted_pool))
        rechecks = self.rechecks(pools, known.players[player], len(controls))
        count = self.round_size - len(controls) - len(rechecks)
        tasks = [entry.id for entry in nearest_first(pools.open_tasks(count))[:count]]
        return Hand(tasks, controls, due, rechecks)

    def rechecks(self, pools: Pools, player: PlayerState, new_controls: int) -> list[int]:
        """The controls that the player has met before, and gets again in this round."""
        return []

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
        """Whether a task that players have just solved becomes a control."""
        return False

    def confidence(self, task: TaskState, crowd: CrowdState) -> float | None:
        """The chance that the best label is right. The task has its scores, votes and answers."""
        return None

    def with_reliability(self, reliability: float) -> "Rule | None":
        """This rule for a round whose weight is on record, to replay one task's history.

        None if a task's scores depend on more than its own answers and their weights.
        """
        return None


RULES: dict[str, type[Rule]] = {}
R = TypeVar("R", bound=type[Rule])


def register(rule: R) -> R:
    return add_to(RULES, rule.name, rule)
