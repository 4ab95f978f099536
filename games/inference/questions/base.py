"""A kind of question: what counts as an answer, what it is called, and which scores it moves.

An answer is one string. It is a label's key, or else starts with "=", and "=" alone says "none".
To add a kind, put a subclass in a module of `questions/`, and its form in
`templates/play/questions/<kind>.html`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import ClassVar

from games.inference.state import NONE, SOMETHING, TaskState

Scores = Mapping[str, float]
NO_ANSWER = "(none)"  # the name of the answer "="
NEAR_TIE = 0.9  # Two votes against two differ by about this much, through their weights alone.


class NotAnAnswer(ValueError):
    """`code` lets a page say why in the player's language."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Question(ABC):
    kind: ClassVar[str]
    title: ClassVar[str]
    fewest_labels: ClassVar[int] = 0  # 0 if the game's list of labels plays no part
    per_task: ClassVar[bool] = False  # whether each task brings its candidates
    one_of_a_list: ClassVar[bool] = False  # whether answers fit a confusion matrix
    labels_may_change: ClassVar[bool] = True  # once there are answers
    settings: ClassVar[tuple[str, ...]] = ()  # those of the game's that only this kind uses

    labels: Mapping[str, str] = field(default_factory=dict, hash=False)  # names by key
    max_length: int = 40
    blocked_words: str = ""

    @abstractmethod
    def answer(self, given: Sequence[str], candidates: Sequence[str] = ()) -> str:
        """The answer that a form's `label` values make. Raises NotAnAnswer."""

    def agrees(self, answer: str, label: str) -> bool:
        """Whether an answer is right, for a task that has this label."""
        return answer == label

    def given(self, answer: str) -> list[str]:
        """The form values that make an answer."""
        return [answer.removeprefix(NONE)]

    def accepts(self, answer: str, candidates: Sequence[str] = ()) -> bool:
        try:
            return self.answer(self.given(answer), candidates) == answer
        except NotAnAnswer:
            return False

    def read(self, cell: str, candidates: Sequence[str] = ()) -> str:
        """The answer that a table's cell spells as `name` does. Raises NotAnAnswer."""
        return self.answer([cell], candidates)

    def labels_spelled(self, cell: str) -> list[str]:
        """The names of the labels that a table's cell needs the game to have."""
        return []

    def label_problems(self, names: Iterable[str], guessed: bool = False) -> list[str]:
        """Why any cannot name a label. `guessed` names come from cells, not from the designer."""
        return []

    @abstractmethod
    def name(self, answer: str) -> str: ...

    def labels_in(self, answer: str) -> list[str]:
        """The keys of the game's labels that an answer uses."""
        return []

    @property
    def strata(self) -> Sequence[str]:
        """An answer from each pool of controls. Pools take turns, however skewed the answers."""
        return (NONE, SOMETHING)

    @property
    def strata_names(self) -> dict[str, str]:
        other = "any other answer" if NONE in self.strata else "any answer"
        return {key: "the answer “none”" if key == NONE else other for key in self.strata}

    def public_votes(self, task: TaskState) -> dict[str, int]:
        """What players may see of others' answers to a solved task."""
        return task.votes

    # A question has one or more parts, and the options of a part compete. Most have one part.

    def choices(self, answer: str, scores: Scores) -> Iterable[tuple[str, Set[str]]]:
        """For each part, the option that the answer backs, and its rivals."""
        return [(answer, scores.keys() - {answer})]

    def overlaps(self, answer: str, other: str) -> bool:
        """Whether the two answers back the same option in some part."""
        backed = {choice for choice, _ in self.choices(answer, {})}
        return any(choice in backed for choice, _ in self.choices(other, {}))

    def weakest(self, scores: Scores) -> float:
        """The top score of the part that is furthest from solved."""
        return max(scores.values(), default=0.0)

    def best(self, scores: Scores) -> str:
        # Sorted, because PostgreSQL does not keep the order of a JSON object's keys.
        return max(sorted(scores), key=scores.__getitem__, default="")

    def clear_leader(self, scores: Scores) -> str:
        """The best answer, or "" if there is none or a rival is about as good."""
        if not (best := self.best(scores)):
            return ""
        for choice, rivals in self.choices(best, scores):
            if any(scores[rival] >= NEAR_TIE * scores.get(choice, 0.0) for rival in rivals):
                return ""
        return best

    @property
    def score_columns(self) -> dict[str, str]:
        """Names by option, if all tasks share their options."""
        return {}

    def ranking(self, scores: Scores, candidates: Sequence[str] = ()) -> list[tuple[str, float]]:
        """Each option's name and score, best first."""
        columns = self.score_columns
        named = [(columns.get(key) or self.name(key), score) for key, score in scores.items()]
        return sorted(named, key=lambda option: (-option[1], option[0]))


def only(given: Sequence[str]) -> str:
    if len(given) != 1:
        raise NotAnAnswer("Give one answer.")
    return given[0]
