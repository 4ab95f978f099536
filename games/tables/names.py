"""When two spellings are one name."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from unicodedata import normalize

NUMBER = re.compile(r"[-+]?\d{1,18}([.,]\d{1,18})?")
JOINER = re.compile(r"(?<=\w)[-_ ]+(?=\w)")
OUTER_PUNCTUATION = " .,;:!?'\"`\u2018\u2019\u201c\u201d\u3002"


def fold(text: str) -> str:
    """The form in which two names are equal whatever their case, spacing and Unicode form."""
    # Twice, since folding the case can leave a letter and its accent apart.
    return " ".join(normalize("NFKC", normalize("NFKC", text).casefold()).split())


def loosely(text: str) -> str:
    """The form in which `travel.` equals `travel`, `red_fox` `red fox`, and `1.0` `1`.

    Signs stay, since `A+` is not `A`.
    """
    name = fold(text)
    if NUMBER.fullmatch(name):
        return f"{Decimal(name.replace(',', '.')).normalize():f}"
    return JOINER.sub(" ", name).strip(OUTER_PUNCTUATION) or name


def resembling(name: str, names: Collection[str]) -> list[str]:
    """Those of `names` that equal the name, or else those that loosely do."""
    equal = [other for other in names if fold(other) == fold(name)]
    return equal or [other for other in names if loosely(other) == loosely(name)]


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of names that differ only by punctuation or by how a number is written."""
    groups: dict[str, dict[str, str]] = {}
    for name in names:
        groups.setdefault(loosely(name), {}).setdefault(fold(name), name)
    return [list(group.values()) for group in groups.values() if len(group) > 1]
