"""From a file's bytes to lines of text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

from games.tables.errors import Advice, Note, SourceError
from games.tables.limits import MAX_LINES

CHUNK = 2**20
NOT_ASCII = re.compile(r"[^\0-\x7f].{0,200}")
PASSAGES = 500  # An encoding is judged by this many.

# Any bytes pass for Windows-1252, but only a Western language then has words of the shapes below.
LETTER = "[À-ÖØ-öø-ÿŠšŒœŽžŸ]"
QUOTES_AND_DASHES = "\xa0\u2018\u2019“”„«»…\u2013—•"
WORD = re.compile(rf"[^\0-@\[-`{{-\x7f{QUOTES_AND_DASHES}]+")
WESTERN_WORD = re.compile(
    rf"""
    [¡¿€£§µ°±©·\xb4]*
    (
        ({LETTER}{{0,3}}[a-zA-Z]+[·\xad\xb4]?)++{LETTER}{{0,3}}  # Accents stand by plain letters,
        | {LETTER} | [þÞ][áúóæ]ð? | [çÇ]à | [öÖ]ö | áð | Å+      # except in a few short words.
    )?
    [°ºª®™©¹²³¼½¾€£†‡\xb4\xd7]*
    | (?P<symbol>(?!{LETTER})[^¤¦¨¬¯\xb8\u02c6\u02dcƒ\u201a])(?P=symbol)*
    """,
    re.VERBOSE,
)


def encoding_of(path: Path, named: str | None, longest_line: int, notes: list[Note]) -> str:
    """The encoding in which the whole file reads. Its lines are checked against the limits too."""
    with path.open("rb") as file:
        marked = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if encoding := named or ("utf_16" if marked else None):
        with _explaining(path, encoding):
            _scan(path, encoding, longest_line)
        return encoding
    with suppress(UnicodeError):
        passages = _scan(path, "utf_8", longest_line)
        return "utf_8" if passages else "ascii"
    with suppress(UnicodeError):
        passages = _scan(path, "cp1252", longest_line)
        if _is_western(words := list(chain.from_iterable(map(WORD.findall, passages)))):
            # Czech or Turkish, or a single short word in any script, can pass for Western.
            if samples := [*dict.fromkeys(word for word in words if not word.isascii())][:5]:
                text = f"As Windows-1252, {path.name} has words such as {', '.join(samples)}."
                notes.append(
                    Note(text, Advice("If they look wrong, name its encoding", ["encoding"]))
                )
            return "cp1252"
    raise _unknown_encoding(path)


def _unknown_encoding(path: Path) -> SourceError:
    return SourceError(
        f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. It may be in an encoding for "
        "another language, such as cp1250, cp1251, gbk or shift_jis, or in a mix of two.",
        Advice("Save it as CSV in UTF-8, or name its encoding", ["encoding"]),
    )


def _scan(path: Path, encoding: str, longest_line: int) -> list[str]:
    """Decode the file, a piece at a time, and return the first passages that are not ASCII."""
    passages: list[str] = []
    lines = length = 0
    with path.open(encoding=encoding) as file:
        while chunk := file.read(CHUNK):
            first, end, _ = chunk.partition("\n")
            if (length := length + len(first)) > longest_line:
                raise SourceError(
                    f"Line {lines + 1:,} of {path.name} has more than {longest_line:,} characters."
                )
            if end:
                length = len(chunk) - chunk.rindex("\n") - 1
            if (lines := lines + chunk.count("\n")) > MAX_LINES:
                raise SourceError(f"{path.name} has more than {MAX_LINES:,} lines. Split it.")
            if "\x1b$" in chunk:  # ISO 2022 spells Japanese and Korean in ASCII after this.
                raise _unknown_encoding(path)
            if not chunk.isascii():
                found = islice(NOT_ASCII.finditer(chunk), PASSAGES - len(passages))
                passages += [_passage(chunk, *match.span()) for match in found]
    return passages


def _passage(chunk: str, start: int, end: int) -> str:
    """It starts a little early, so that its first word is whole."""
    return chunk[max(start - 30, 0) : end]


def _is_western(words: list[str]) -> bool:
    """Statistical detectors take many short Western files for something else, so none is asked."""
    western = foreign = 0
    for word in words:
        weight = sum(not character.isascii() for character in word)
        if WESTERN_WORD.fullmatch(word):
            western += weight
        else:
            foreign += weight
    return foreign <= western / 4


@contextmanager
def _explaining(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise SourceError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError as error:
        raise SourceError(
            f"{path.name} is not in the encoding {encoding}: {error}.",
            Advice("Name another", ["encoding"]),
        ) from None
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror}.") from None


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    with _explaining(path, encoding), path.open(encoding=encoding) as file:
        for line in file:
            yield line.removeprefix("\ufeff")  # Files that were joined have several such marks.
