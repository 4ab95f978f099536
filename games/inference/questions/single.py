"""Players choose one of the game's labels."""

from collections.abc import Iterable, Mapping, Sequence

from games.inference.questions.base import FixedOptions, NotAnAnswer, only, register
from games.tables.names import resembling


@register
class OneLabel(FixedOptions):
    kind, title = "single", "One label from a list"
    template = "play/questions/single.html"
    fewest_labels, one_of_a_list = 2, True

    def answer(self, given: Sequence[str], candidates: Sequence[str] = ()) -> str:
        if (key := only(given)) not in self.labels:
            raise NotAnAnswer(f"{key!r} is not one of this game's labels.")
        return key

    def read(self, cell: str, candidates: Sequence[str] = ()) -> str:
        keys = {name: key for key, name in self.labels.items()}
        if len(names := resembling(cell, keys)) != 1:
            raise NotAnAnswer(f"{cell!r} is not one of this game's labels.")
        return keys[names[0]]

    def labels_spelled(self, cell: str) -> list[str]:
        return [cell]

    def label_problems(self, names: Iterable[str], guessed: bool = False) -> list[str]:
        lists = [name for name in names if "|" in name or name[:1] + name[-1:] == "[]"]
        advice = "It seems to list several labels, which needs the kind of question “several”."
        return [advice] if guessed and lists else []

    def name(self, answer: str) -> str:
        return self.labels.get(answer, "")

    def labels_in(self, answer: str) -> list[str]:
        return [answer]

    @property
    def strata(self) -> Sequence[str]:
        return sorted(self.labels)

    @property
    def strata_names(self) -> dict[str, str]:
        return dict(self.labels)

    @property
    def options(self) -> Mapping[str, str]:
        return self.labels
