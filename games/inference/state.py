"""What a rule knows. Labels are plain strings, and every state field is also a database column."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

OPEN_POOL = "open"
NONE, SOMETHING = "=", "=*"  # see question.py

Confusion = dict[str, dict[str, float]]  # by true label, how often each label was given


class Status(StrEnum):
    OPEN = "open"
    SOLVED = "solved"
    DISPUTED = "disputed"
    WITHDRAWN = "withdrawn"


class Review(StrEnum):
    """Why a designer should look at a task."""

    ANSWER_CAP = "answer cap"
    UNANSWERABLE = "unanswerable"
    DOUBTFUL_CONTROL = "doubtful control"
    ONE_DEVICE = "one device"
    NO_LEADER = "no leading label"


class Outcome(StrEnum):
    """What a player did with a card."""

    UNANSWERED = "unanswered"
    ANSWERED = "answered"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    BROKEN = "broken"
    WITHDRAWN = "withdrawn"  # Its task was taken out of the game, so the player saw nothing.


NOT_SHOWN = (Outcome.BROKEN, Outcome.WITHDRAWN)
PASSES = (Outcome.SKIPPED, Outcome.FLAGGED, Outcome.BROKEN)


def expert_pool(label: str) -> str:
    return f"expert:{stratum(label)}"


def promoted_pool(label: str) -> str:
    return f"promoted:{stratum(label)}"


def stratum(answer: str) -> str:
    """Each label has pools of its own. Other answers are too many for that."""
    return SOMETHING if answer.startswith(NONE) and answer != NONE else answer


def is_promoted(pool: str) -> bool:
    return pool.startswith(promoted_pool(""))


@dataclass(slots=True)
class TaskState:
    status: str = Status.OPEN
    label: str = ""  # once solved; the best guess if disputed
    pool: str = OPEN_POOL  # what it is dealt as; empty once out of play
    review: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    top: float = 0.0  # the highest score
    votes: dict[str, int] = field(default_factory=dict)
    answers: int = 0  # those that carried weight: the paper's measure of difficulty
    needs: int = 0  # careful answers still needed; 0 until the first one
    passes: int = 0
    flags: int = 0  # reports that it is unsuitable or broken, since a designer last looked
    misses: str = ""  # a promoted control's last showings, "1" for each miss
    solved_in: int | None = None  # the number of the round that solved it
    decided: bool = False  # a designer set its label
    ballots: list[list[Any]] = field(default_factory=list)  # adaptive: [player, label, care]
    accepted: bool = False  # The designer took its leading label without judging the task.
    # By label, the votes that repeated an earlier one from the same device.
    same_device_votes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def imported(cls, truth: str = "") -> Self:
        """An open task, or an expert control if its label is known."""
        return cls(Status.SOLVED, truth, expert_pool(truth)) if truth else cls()


@dataclass(slots=True)
class PlayerState:
    rounds: int = 0
    graded: int = 0  # controls and spot checks
    error_rate: float = 1.0  # on the recent ones
    unmeasured: int = 0  # rounds since the last one
    confusion: Confusion = field(default_factory=dict)  # adaptive
    lapse_rate: float | None = None  # adaptive: the share of their rounds answered at random
    usual_error_rate: float | None = None  # paper: on spot checks, while they were not guessing
    guessing: float = 0.0  # paper: the chance that they are guessing now


@dataclass(slots=True)
class CrowdState:
    """What the adaptive rule has learned of a game's players as a whole."""

    confusion: Confusion = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)  # solved tasks, by label
    rounds: float = 0.0
    lapses: float = 0.0  # rounds answered at random
    # Trials of the rule on expert controls: [how many, how many more wrong than it expected].
    trials: dict[str, list[float]] = field(default_factory=dict)


@dataclass(slots=True)
class Knowledge:
    """A round needs its own player here, and those named in its tasks' ballots."""

    players: dict[int, PlayerState] = field(default_factory=lambda: defaultdict(PlayerState))
    crowd: CrowdState = field(default_factory=CrowdState)


class PlayedCard(NamedTuple):
    task: TaskState
    control: bool
    outcome: str
    label: str = ""
    seconds: float | None = None
    recheck: bool = False  # It is a control that the player has met before.
    same_device: bool = False  # An earlier player on the device gave the same answer.


class PlayedRound(NamedTuple):
    number: int
    player: int  # a key of Knowledge.players
    cards: list[PlayedCard]
    controls_due: int  # more than were dealt, if the player had seen them all
    controls_unreached: int = 0
    player_excluded: bool = False
    closed_under_0_1: bool = False  # It keeps the weight that release 0.1.0 gave it.


class Weighing(NamedTuple):
    errors: float
    hasty: bool
    reliability: float
    counts: bool  # Its answers can earn points.
