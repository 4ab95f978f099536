"""Players choose one of the game's labels."""

from collections.abc import Mapping, Sequence

from games.inference.questions.base import FixedOptions, NotAnAnswer, only, register
from games.tables.names import fold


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
        keys = {fold(name): key for key, name in self.labels.items()}
        if fold(cell) not in keys:
            raise NotAnAnswer(f"{cell!r} is not one of this game's labels.")
        return keys[fold(cell)]

    def labels_spelled(self, cell: str) -> list[str]:
        return [cell]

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
