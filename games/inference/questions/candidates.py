"""Each task brings its own options. Several create a link; a single one validates it."""

from collections.abc import Callable, Sequence

from games.inference.questions.base import NO_ANSWER, NotAnAnswer, Question, Scores, only, register
from games.inference.state import NONE, SOMETHING
from games.tables.names import fold


@register
class Candidates(Question):
    kind, title = "candidates", "One of each task's own candidates, or none"
    template = "play/questions/candidates.html"
    per_task = has_links = True

    def answer(self, given: Sequence[str], candidates: Sequence[str] = ()) -> str:
        if (choice := only(given)) and choice not in candidates:
            raise NotAnAnswer(f"{choice!r} is not one of this task's candidates.")
        return NONE + choice

    def read(self, cell: str, candidates: Sequence[str] = ()) -> str:
        if cell in candidates:
            return NONE + cell
        spellings = {NO_ANSWER: "", "none": "", "no": ""}
        if len(candidates) == 1:
            spellings |= {"yes": candidates[0], "true": candidates[0], "false": ""}
        spellings |= {fold(candidate): candidate for candidate in candidates}
        return self.answer([spellings.get(fold(cell), cell)], candidates)

    def name(self, answer: str) -> str:
        return answer.removeprefix(NONE) or NO_ANSWER

    def in_words(
        self, answer: str, candidates: Sequence[str], gettext: Callable[[str], str]
    ) -> str:
        if self.claim(candidates):
            return gettext("No") if answer == NONE else gettext("Yes")
        return super().in_words(answer, candidates, gettext)

    def claim(self, candidates: Sequence[str]) -> str:
        return candidates[0] if len(candidates) == 1 else ""

    @property
    def strata(self) -> Sequence[str]:
        return (NONE, SOMETHING)

    def ranking(self, scores: Scores, candidates: Sequence[str] = ()) -> list[tuple[str, float]]:
        return super().ranking({NONE + candidate: 0.0 for candidate in candidates} | {**scores})
