"""Delimited text as people save it. Every cell stays text."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from math import inf
from pathlib import Path

import charset_normalizer

from games.tables.cells import HEAD_LINES, MAX_BYTES, Row, Table
from games.tables.errors import Advice, SourceError
from games.tables.grids import grid_table, header_merit, no_header

DELIMITERS = ",;\t|"
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]

csv.field_size_limit(MAX_BYTES)


def read_delimited(path: Path, names: set[str], encoding: str, header_row: int | None) -> Table:
    lines = text_lines(path, encoding)
    head = list(islice(lines, HEAD_LINES + (header_row or 0)))
    start, delimiter = _find_header(head, names, header_row)
    records = _records(chain(head[start:], lines), delimiter, start + 1)
    header = next((row for row in records if any(row.cells) or row.problem), None)
    if header is None:
        raise SourceError(f"{path.name} is empty.")
    if header.problem:
        raise SourceError(f"Cannot read the header on line {header.line}: {header.problem}.")
    if "\0" in "".join(header.cells):
        raise SourceError(f"{path.name} is not text in {encoding}. Save it as CSV in UTF-8.")
    if header_row == 0:
        header, records = no_header(header), chain([header], records)
    return grid_table(header, records, names, encoding)


def encoding_of(path: Path) -> str:
    # The first encoding that fits wins, because the library's ranking can misjudge UTF-8.
    matches = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=inf)
    if not matches:
        raise SourceError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.",
            Advice("Save it as CSV in UTF-8, or name its encoding", ["encoding"]),
        )
    return min((match.encoding for match in matches), key=ENCODINGS.index)


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding) as file:
            for line in file:
                yield line.removeprefix("\ufeff")
    except LookupError:
        raise SourceError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError as error:
        raise SourceError(
            f"{path.name} is not in the encoding {encoding}: {error}.",
            Advice("Name another", ["encoding"]),
        ) from None
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror}.") from None


def _find_header(head: list[str], expected: set[str], header_row: int | None) -> tuple[int, str]:
    def merit(candidate: tuple[int, str]) -> tuple[int, ...]:
        start, delimiter = candidate
        if head[start:] and head[start].strip('"').lower().startswith("sep="):  # Excel adds this.
            return (-1,)
        cells = next(csv.reader(head[start:], delimiter=delimiter, skipinitialspace=True), [])
        return header_merit(cells, start, expected)

    starts = range(len(head) or 1) if header_row is None else [max(header_row - 1, 0)]
    return max(((n, d) for n in starts for d in DELIMITERS), key=merit)


def _records(lines: Iterator[str], delimiter: str, number: int) -> Iterator[Row]:
    """Parse CSV. After a stray quote, start again on the next line, which it had swallowed."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                yield Row(number, [cell.strip() for cell in cells])
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            cells = [cell.strip() for cell in taken[0].split(delimiter)]
            if any(cell.count('"') % 2 for cell in cells):
                yield Row(number, [], "a quote is not closed, or text follows its end")
            else:  # The file has no quoting, and a cell is like: "Hello" she said.
                yield Row(number, cells)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
