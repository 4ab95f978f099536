"""Each label is a yes or a no, with two scores. An answer lists the keys of its yeses."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property

from games.inference.questions.base import NO_ANSWER, FixedOptions, NotAnAnswer, Scores, register
from games.inference.questions.single import OneLabel
from games.inference.state import NONE, SOMETHING
from games.tables.cells import as_list
from games.tables.names import fold

SEPARATORS = "|;"


@register
class SeveralLabels(FixedOptions):
    kind, title = "several", "Any number of labels from a list"
    template = "play/questions/several.html"
    fewest_labels = 1
    labels_may_change = False  # An answer says no to every label that it does not list.

    def answer(self, given: Sequence[str], candidates: Sequence[str] = ()) -> str:
        keys = set(given) - {""}  # The form's button has no value.
        if not given or not keys <= self.labels.keys():
            raise NotAnAnswer("Choose among this game's labels.")
        return NONE + ",".join(sorted(keys))

    def given(self, answer: str) -> list[str]:
        return ["", *self.labels_in(answer)]

    def read(self, cell: str, candidates: Sequence[str] = ()) -> str:
        one = OneLabel(self.labels)
        return self.answer(["", *map(one.read, self._split(cell))])

    def labels_spelled(self, cell: str) -> list[str]:
        try:
            return self._split(cell)
        except NotAnAnswer:
            return []

    def _split(self, cell: str) -> list[str]:
        if fold(cell) in map(fold, self.labels.values()):
            return [cell]
        if fold(cell) in (NO_ANSWER, "none", "[]"):
            return []
        try:
            return as_list(cell, SEPARATORS) or [cell]
        except ValueError as error:
            raise NotAnAnswer(f"It is {error}.") from None

    def label_problems(self, names: Iterable[str], guessed: bool = False) -> list[str]:
        problems = []
        for name in names:
            if fold(name) == NO_ANSWER or name.startswith("[") or set(name) & set(SEPARATORS):
                problems.append(
                    f"“{name}” cannot be one of several labels: tables use | and ; between them, "
                    f"[ before a list of them and {NO_ANSWER} for none. Rename it."
                )
            elif guessed and "," in name:
                problems.append(
                    "Write | between labels. If the comma is part of a name, add that label."
                )
        return problems

    def name(self, answer: str) -> str:
        keys = self.labels_in(answer)
        return " | ".join(name for key, name in self.labels.items() if key in keys) or NO_ANSWER

    def labels_in(self, answer: str) -> list[str]:
        return [key for key in answer.removeprefix(NONE).split(",") if key]

    @property
    def strata(self) -> Sequence[str]:
        """If half the controls were "none", a player who ticks nothing would pass that half."""
        return (NONE, *[SOMETHING] * min(max(len(self.labels), 1), 5))

    def choices(self, answer: str, scores: Scores) -> Iterable[tuple[str, Set[str]]]:
        chosen = self.labels_in(answer)
        for key in self.labels:
            yes, no = f"{key}+", f"{key}-"
            yield (yes, scores.keys() & {no}) if key in chosen else (no, scores.keys() & {yes})

    def weakest(self, scores: Scores) -> float:
        return min(max(scores.get(f"{k}+", 0.0), scores.get(f"{k}-", 0.0)) for k in self.labels)

    def best(self, scores: Scores) -> str:
        yeses = [key for key in self.labels if scores.get(f"{key}+", 0) > scores.get(f"{key}-", 0)]
        return self.answer(["", *yeses]) if scores else ""

    @cached_property
    def options(self) -> Mapping[str, str]:
        return {
            f"{key}{sign}": f"{name}_{word}"
            for key, name in self.labels.items()
            for sign, word in (("+", "yes"), ("-", "no"))
        }
