"""Players type a word. Words match whatever their case, spacing and Unicode form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from games.inference.questions.base import NotAnAnswer, Question, only, register
from games.inference.settings import setting
from games.inference.state import NONE, TaskState
from games.tables.names import fold

# Invisible characters would split the vote, and get a word past the block list.
# U+2800 is Braille's blank.
INVISIBLE = regex.compile(r"(?!\s)[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]")
APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'" * 3)  # Phones type curly ones.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]"
# A run of letters or of digits, or any other one character but a space, dash or underscore.
PIECE = regex.compile(rf"(?:(?!{UNSPACED})[\p{{L}}\p{{M}}])+|\p{{N}}+|[^\s\p{{Pd}}\p{{Pc}}]")


def plain(typed: str) -> str:
    word = fold(INVISIBLE.sub("", typed)).translate(APOSTROPHES)
    return fold(regex.sub("i\u0307+", "i", word))  # Turkish İ folds to i with a second dot.


def pieces(word: str) -> str:
    """The form in which `in` finds whole words only."""
    return f" {' '.join(PIECE.findall(word) or [word])} "


@lru_cache(maxsize=64)
def block_list(text: str) -> dict[str, str]:
    words = (plain(entry) for entry in regex.split("[,\n\uff0c\u3001\u060c]", text))
    return {pieces(word): word for word in words if word}


@register
@dataclass(frozen=True)
class OpenLabel(Question):
    kind, title = "open", "A word that players type"
    template = "play/questions/open.html"
    has_links = typed_words = True

    max_length: int = setting(
        40, label="longest word", help="In characters.", limits=(1, 200), affects_scoring=False
    )
    blocked_words: str = setting(
        "", help="Players cannot give these. One a line.", affects_scoring=False
    )

    def answer(self, given: Sequence[str], candidates: Sequence[str] = ()) -> str:
        typed = only(given)
        word = typed if len(typed) > 10 * self.max_length else plain(typed)
        if not word:
            raise NotAnAnswer("The word is empty.", "empty")
        if len(word) > self.max_length:
            raise NotAnAnswer(f"A word has at most {self.max_length} characters.", "long")
        parted = pieces(word)
        for part, blocked in block_list(self.blocked_words).items():
            if part in parted:
                raise NotAnAnswer(f"{blocked!r} is on the block list.", "blocked")
        return NONE + word

    def name(self, answer: str) -> str:
        return answer.removeprefix(NONE)

    def public_votes(self, task: TaskState) -> dict[str, int]:
        """Only the word that was agreed: any other is one player's unchecked text."""
        return {word: count for word, count in task.votes.items() if word == task.label}
