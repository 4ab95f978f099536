"""Delimited text as people save it, and plain lines. Every cell stays text."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from games.tables.cells import Row, Table
from games.tables.errors import Note, SourceError
from games.tables.grids import grid_table
from games.tables.headers import (
    CHOOSE_HEADER,
    HEAD_LENGTH,
    HEAD_ROWS,
    Header,
    choose_header,
    head_of,
    no_header_error,
)
from games.tables.limits import MAX_ROW_LENGTH
from games.tables.quoting import quoted_rows, tabbed_rows
from games.tables.text_files import encoding_of, text_lines

DELIMITERS = ",;\t|"
TABS_FIRST = "\t,;|"


class Guess(NamedTuple):
    """How the first lines read with one delimiter."""

    delimiter: str
    header: Header
    rows: list[Row]  # These are below the header.
    is_grid: bool  # The header and most of the rows have several cells.
    merit: tuple[int, ...]  # The guess with the highest is taken.


def read_delimited(
    path: Path, expected: set[str], encoding: str | None, header_row: int | None
) -> Table:
    notes: list[Note] = []
    encoding = encoding_of(path, encoding, MAX_ROW_LENGTH, notes)
    suffix = path.suffix.lower()
    start, head = _first_lines(path, encoding, header_row or 1)
    if head and "\0" in head[0]:
        raise SourceError(f"{path.name} is not text in {encoding}. Save it as CSV in UTF-8.")
    guesses = [
        guess
        for delimiter in (TABS_FIRST if suffix in (".tsv", ".txt") else DELIMITERS)
        if (guess := _guess(head, start, delimiter, expected, header_row))
    ]
    if not guesses:
        raise no_header_error(path.name, header_row)
    guess = max(guesses, key=lambda guess: guess.merit)
    if suffix == ".txt" and header_row is None and not _has_header(guess, start):
        return _plain_lines(path, encoding, guess, notes)

    header = guess.header.row
    notes += guess.header.notes
    if header.problem:
        text = f"Cannot read the header on line {header.line}: {header.problem}."
        raise SourceError(text, CHOOSE_HEADER)
    unnamed = [""] if _has_row_names(guess, head, start) else []
    first = header.line or guess.rows[0].line
    widths = Counter(len(row.cells) for row in guess.rows if len(row.cells) > 1).most_common(1)
    width = next((cells for cells, rows in widths if rows > 1), len(unnamed + header.cells))

    def lines() -> Iterator[str]:
        return islice(text_lines(path, encoding), first - 1, None)

    if guess.delimiter == "\t":
        records = tabbed_rows(lines, first, width, notes)
    else:
        records = quoted_rows(lines(), guess.delimiter, first, width, notes)
    if header.line and (header := next(records)).problem:
        raise SourceError(f"Cannot read the header on line {first}: {header.problem}.")
    if "\0" in "".join(header.cells):
        raise SourceError(f"The header of {path.name} holds a NUL character.")
    header = Row(header.line, unnamed + header.cells)
    table = grid_table(path.name, header, records, expected, notes)
    table.encoding = encoding
    return table


def _first_lines(path: Path, encoding: str, start: int) -> tuple[int, list[str]]:
    """The number of the first line from `start` on that holds something, and the lines from it."""
    head: list[str] = []
    length = 0
    for line in islice(text_lines(path, encoding), start - 1, None):
        # Excel can be told the delimiter by a first line such as sep=;
        if not head and (not line.strip() or line.lstrip('"')[:4].lower() == "sep="):
            start += 1
            continue
        head.append(line)
        if len(head) == HEAD_ROWS or (length := length + len(line)) > HEAD_LENGTH:
            break
    return start, head


def _guess(
    lines: list[str], start: int, delimiter: str, expected: set[str], header_row: int | None
) -> Guess | None:
    if not (head := head_of(quoted_rows(iter(lines), delimiter, start, 0, []))):
        return None
    header = choose_header(head, expected, header_row)
    rows = [row for row in head if row.line > header.row.line]
    # Rows with a stray quote say nothing of the delimiter.
    widths = [len(row.cells) for row in head if row.line >= header.row.line and row.cells]
    width = len(header.row.cells)
    is_grid = width > 1 and bool(rows) and sum(cells > 1 for cells in widths) >= len(widths) * 2 / 3
    splits_first_line = width > 1 and header.row is head[0]
    usual = [cells for cells, _ in Counter(widths).most_common(1) if is_grid]
    regular = sum(cells in (width, *usual) for cells in widths)
    merit = header.matches, is_grid, is_grid or splits_first_line, regular, width if is_grid else 0
    return Guess(delimiter, header, rows, is_grid, merit)


def _has_row_names(guess: Guess, lines: list[str], start: int) -> bool:
    """R starts each row with a name in quotes, for which the header has no cell."""
    width = len(guess.header.row.cells) + 1
    rows = [row for row in guess.rows if not row.problem]
    return (
        all(len(row.cells) == width and lines[row.line - start].startswith('"') for row in rows)
        and any(row.cells[-1] for row in rows)
        and lines[guess.header.row.line - start].startswith('"')
    )


def _has_header(guess: Guess, start: int) -> bool:
    """Prose too can hold an expected name, between two commas or on a line of its own."""
    row, matches, _ = guess.header
    alone_on_top = row.line == start and len(row.cells) == 1
    return matches > 1 or (matches == 1 and (guess.is_grid or alone_on_top))


def _plain_lines(path: Path, encoding: str, guess: Guess, notes: list[Note]) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(text_lines(path, encoding), 1):
            if "\0" in line:
                yield Row(number, [], "it holds a NUL character")
            elif text := line.strip():
                yield Row(number, [text])

    if guess.is_grid and len(guess.rows) > 1:
        text = f"Each line of {path.name} was read as one text, though it may have columns."
        notes.append(Note(text, CHOOSE_HEADER))
    return Table(["text"], encoding, rows(), notes=notes)
