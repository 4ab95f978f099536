"""Which label a cell of a log means."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from games.evaluation.peers import MALFORMED, label_of
from games.tables.cells import only_entry
from games.tables.errors import Advice, SourceError
from games.tables.names import fold, lookalikes, resembling
from games.tables.writing import csv_cell

# A data frame writes whole numbers like this, once a cell of their column is empty.
WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")


def unwrapped(cell: str) -> str:
    """The label in a JSON cell such as `["good"]`, none for `[]`, or else the cell itself."""
    if not cell.startswith(("[", "{")):
        return cell
    try:
        value = json.loads(cell, parse_int=str, parse_float=str)
        return "" if value == [] else str(csv_cell(label_of(value))) or cell
    except MALFORMED:  # It may be a list as Python prints one.
        return str(csv_cell(only_entry(cell)))


def match_labels(path: Path, spellings: Iterable[str], real: Sequence[str]) -> dict[str, str]:
    """Each spelling's label, which is its first spelling unless the `real` labels are given.

    A spelling that fits no real label is left out. Raises SourceError if one is ambiguous.
    """
    if real:
        return {name: label for name in spellings if (label := _real_label(path, name, real))}
    first: dict[str, str] = {}
    labels = {name: first.setdefault(_plain_form(name), name) for name in spellings}
    if groups := lookalikes(first.values()):
        examples = "; ".join(" and ".join(map(repr, group)) for group in groups[:5])
        raise SourceError(
            f"With {path.name}, some labels differ only by punctuation or number format: "
            f"{examples}.",
            Advice("Name the real ones", ["labels"]),
        )
    return labels


def _plain_form(name: str) -> str:
    # An export puts a quote before what looks like a formula, and a file of known labels may not.
    folded = fold(str(csv_cell(name)))
    return whole[1] if (whole := WHOLE_FLOAT.fullmatch(folded)) else folded


def _real_label(path: Path, name: str, real: Sequence[str]) -> str:
    if len(fits := resembling(name, real)) > 1:
        choices = " or ".join(map(repr, fits))
        raise SourceError(f"{name!r} in {path.name} could be the label {choices}.")
    return fits[0] if fits else ""
