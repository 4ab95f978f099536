"""What every reader gives: rows of text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from games.tables.errors import Note

MAX_BYTES = 1_000_000_000
# R, pandas, spreadsheets and databases write these for an empty cell.
MISSING = {"NA", "<NA>", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "\\N"}
ONE_ENTRY_LIST = re.compile(r"""\[\s*(?:(["'])((?:(?!\1).)*)\1|([-\d.]+))?\s*\]""")


class Row(NamedTuple):
    line: int  # This is where it starts in the file, counted from 1.
    cells: list[str]  # There is one for each column, unless the row has a problem.
    problem: str = ""


@dataclass
class Table:
    columns: list[str]  # The names are folded, and no two are the same.
    encoding: str
    rows: Iterator[Row]  # They are read from the file as they are asked for.
    unit: str = "line"  # This is what `Row.line` counts.
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)  # Empty sheets are left out.
    header_row: int | None = None  # It is 0 without a header, and None if the format has none.
    notes: list[Note] = field(default_factory=list)  # More may come while the rows are read.


def as_text(value: object) -> str:
    """A typed cell as it would stand in a CSV file. Binary data raises UnicodeError."""
    match value:
        case str():
            return value.strip()
        case bytes():
            return value.decode().strip()
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if value != value:  # Data frames write NaN for an empty cell.
            return ""
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case Decimal():
            whole, _, fraction = f"{value:f}".partition(".")
            return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
        case datetime() if value.time() == time() and not value.tzinfo:
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def as_list(cell: str, separators: str) -> list[str]:
    """The entries of a cell such as `a|b`, or of a JSON list. Raises ValueError."""
    separator = f"[{re.escape(separators)}]"
    if not (cell.startswith("[") and cell.endswith("]")) or re.search(rf"\] ?{separator}", cell):
        entries = re.split(separator, cell)
    else:
        try:
            entries = json.loads(cell, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            entries = [None]
        if not all(isinstance(entry, str) for entry in entries):
            raise ValueError('not a JSON list such as ["a", "b"]; or write a|b')
    return [" ".join(entry.split()) for entry in entries if entry.strip()]


def only_entry(cell: str) -> str:
    """A cell that should hold one value: `["good"]` gives `good`, and `[]` and `NA` nothing."""
    if cell in MISSING:
        return ""
    match = ONE_ENTRY_LIST.fullmatch(cell)
    return (match[2] or match[3] or "").strip() if match else cell
