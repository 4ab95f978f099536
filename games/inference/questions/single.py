from collections.abc import Sequence

from games.inference.questions.base import NotAnAnswer, Question, only
from games.tables.names import fold


class OneLabel(Question):
    kind, title = "single", "One label from a list"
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
    def score_columns(self) -> dict[str, str]:
        return dict(self.labels)


QUESTION = OneLabel
