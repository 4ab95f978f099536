"""Each task brings its own options. Several create a link; a single one validates it."""

from collections.abc import Sequence

from games.inference.questions.base import NO_ANSWER, NotAnAnswer, Question, Scores, only
from games.inference.state import NONE
from games.tables.names import fold


class Candidates(Question):
    kind, title = "candidates", "One of each task's own candidates, or none"
    per_task = True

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

    def ranking(self, scores: Scores, candidates: Sequence[str] = ()) -> list[tuple[str, float]]:
        return super().ranking({NONE + candidate: 0.0 for candidate in candidates} | {**scores})


QUESTION = Candidates
