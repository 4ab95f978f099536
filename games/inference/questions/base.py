"""A kind of question: what counts as an answer, what it is called, and which scores it moves.

An answer is one string. It is a label's key, or else starts with "=", and "=" alone says "none".
docs/extending.md adds a kind from another app.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeVar

from games.inference.settings import Configurable, add_to
from games.inference.state import NONE, SOMETHING, TaskState

Scores = Mapping[str, float]
NO_ANSWER = "(none)"  # This is the name of the answer "=".
NEAR_TIE = 0.9  # Two votes against two differ by about this much, through their weights alone.


class NotAnAnswer(ValueError):
    """`code` lets a page say why in the player's language."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code


class Column(NamedTuple):
    type: type
    meaning: str  # A bundle's data card gives it.


@dataclass(frozen=True)
class Question(Configurable, ABC):
    kind: ClassVar[str]  # Games and settings files name the kind by this.
    title: ClassVar[str]  # It ends the sentence "Players answer with".
    template: ClassVar[str]  # The part of a card's form that takes the answer.
    fewest_labels: ClassVar[int] = 0  # It is 0 if the game's list of labels plays no part.
    labels_may_change: ClassVar[bool] = True  # Labels may come and go once there are answers.
    per_task: ClassVar[bool] = False  # Each task brings its own candidates.
    one_of_a_list: ClassVar[bool] = False  # Answers fit a confusion matrix.
    has_links: ClassVar[bool] = False  # The game can export a links table.
    typed_words: ClassVar[bool] = False  # An answer is a player's own text, and may be abusive.

    labels: Mapping[str, str] = field(default_factory=dict, hash=False)  # Their names, by key.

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
    def name(self, answer: str) -> str:
        """How tables, the API and the admin spell an answer."""

    def in_words(
        self, answer: str, candidates: Sequence[str], gettext: Callable[[str], str]
    ) -> str:
        """How a player reads an answer. `gettext` translates into their language."""
        return gettext("none of these") if answer == NONE else self.name(answer)

    def claim(self, candidates: Sequence[str]) -> str:
        """What a task asks players to judge with Yes or No, if it does."""
        return ""

    def labels_in(self, answer: str) -> list[str]:
        """The keys of the game's labels that an answer uses."""
        return []

    @property
    def strata(self) -> Sequence[str]:
        """An answer from each pool of controls. Pools take turns, however skewed the answers."""
        return (SOMETHING,)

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

    def ranking(self, scores: Scores, candidates: Sequence[str] = ()) -> list[tuple[str, float]]:
        """Each option's name and score, best first."""
        named = [(self.option_name(key), score) for key, score in scores.items()]
        return sorted(named, key=lambda option: (-option[1], option[0]))

    def option_name(self, option: str) -> str:
        return self.name(option)

    def named_scores(self, scores: Scores, candidates: Sequence[str]) -> dict[str, float]:
        """A task's scores as the API gives them."""
        return dict(self.ranking(scores, candidates))

    @property
    def export_columns(self) -> dict[str, Column]:
        """The kind's own columns in the labels table. They are empty for an expert control."""
        return {"ranking": Column(str, "Each option and its score, best first, as JSON.")}

    def export_cells(self, scores: Scores, candidates: Sequence[str]) -> list[Any]:
        """A task's value for each of `export_columns`."""
        return [json.dumps(self.ranking(scores, candidates), ensure_ascii=False)]


class FixedOptions(Question):
    """All tasks share their options, so each option's score has a column in the labels table."""

    @property
    @abstractmethod
    def options(self) -> Mapping[str, str]:
        """Their names, by their keys in a task's scores."""

    def option_name(self, option: str) -> str:
        return self.options.get(option) or self.name(option)

    def named_scores(self, scores: Scores, candidates: Sequence[str]) -> dict[str, float]:
        return dict(zip(self.options.values(), self.export_cells(scores, ()), strict=True))

    @property
    def export_columns(self) -> dict[str, Column]:
        meaning = "The evidence for this label, from 0 to 1. Empty for an expert control."
        return {f"score_{name}": Column(float, meaning) for name in self.options.values()}

    def export_cells(self, scores: Scores, candidates: Sequence[str]) -> list[Any]:
        return [float(scores.get(key, 0)) for key in self.options]


QUESTIONS: dict[str, type[Question]] = {}
Q = TypeVar("Q", bound=type[Question])


def register(question: Q) -> Q:
    return add_to(QUESTIONS, question.kind, question)


def only(given: Sequence[str]) -> str:
    if len(given) != 1:
        raise NotAnAnswer("Give one answer.")
    return given[0]
