"""What a rule knows. Labels are plain strings, and every state field is also a database column."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

OPEN_POOL = "open"
NONE = "="  # The answer "none of these". Any answer that is not a label's key starts with it.
SOMETHING = "=*"  # It stands for all those other answers, whose controls share one pool.

Confusion = dict[str, dict[str, float]]  # By true label, how often each label was given.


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
    label: str = ""  # A disputed task has its best guess here.
    pool: str = OPEN_POOL  # It is dealt from this pool, and has none once it is out of play.
    review: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    top: float = 0.0  # Its highest score.
    votes: dict[str, int] = field(default_factory=dict)
    answers: int = 0  # Those that carried weight. This is the paper's measure of difficulty.
    needs: int = 0  # The careful answers that it still needs, or 0 until the first one.
    passes: int = 0
    flags: int = 0  # Reports that it is unsuitable or broken, since a reviewer last looked.
    misses: str = ""  # A promoted control's last showings, with "1" for each miss.
    solved_in: int | None = None  # The number of the round that solved it.
    decided: bool = False  # A designer or a reviewer set its label.
    # The adaptive rule's answers so far, each as [player, label, the chance that it was careful].
    ballots: list[list[Any]] = field(default_factory=list)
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
    graded: int = 0  # How many controls and spot checks they have been graded on.
    error_rate: float = 1.0  # Their error rate on the recent ones.
    unmeasured: int = 0  # How many rounds they have played since the last one.
    # The adaptive rule keeps the next two, and the paper rule the last two.
    confusion: Confusion = field(default_factory=dict)
    lapse_rate: float | None = None  # The share of their rounds answered at random.
    usual_error_rate: float | None = None  # On spot checks, while they were not guessing.
    guessing: float = 0.0  # The chance that they are guessing now.


@dataclass(slots=True)
class CrowdState:
    """What the adaptive rule has learned of a game's players as a whole."""

    confusion: Confusion = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)  # Solved tasks, by label.
    rounds: float = 0.0
    lapses: float = 0.0  # How many of those rounds were answered at random.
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
    player: int  # A key of Knowledge.players.
    cards: list[PlayedCard]
    controls_due: int  # It is more than were dealt, if the player had seen them all.
    controls_unreached: int = 0
    player_excluded: bool = False
    closed_under_0_1: bool = False  # It keeps the weight that release 0.1.0 gave it.


class Weighing(NamedTuple):
    errors: float
    hasty: bool
    reliability: float
    counts: bool  # Its answers can earn points.
