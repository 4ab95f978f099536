"""Telling a table's header from the titles above it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from games.tables.cells import Row
from games.tables.errors import Advice, Note, SourceError
from games.tables.limits import MAX_COLUMNS
from games.tables.names import fold

HEAD_ROWS = 100  # The header is looked for in this many lines or rows.
HEAD_LENGTH = 2_000_000  # It is looked for in fewer, if they have this many characters.
NUMBER_OR_DATE = re.compile(r"[-+]?\d[-\d.,:/ TZ%]*")
CHOOSE_HEADER = Advice("Choose the header's row", ["header-row"])


class Header(NamedTuple):
    row: Row
    matches: int  # This counts the expected names in it.
    notes: list[Note]


def no_header_error(title: str, header_row: int | None) -> SourceError:
    if header_row:
        return SourceError(f"{title} has nothing in row {header_row} or below.", CHOOSE_HEADER)
    return SourceError(f"{title} is empty.")


def head_of(rows: Iterator[Row]) -> list[Row]:
    """Take the first rows that hold something."""
    head: list[Row] = []
    length = 0
    for row in rows:
        if row.problem or any(row.cells):
            head.append(row)
            length += len(row.cells) + sum(map(len, row.cells))
            if len(head) == HEAD_ROWS or length > HEAD_LENGTH:
                break
    return head


def choose_header(head: list[Row], expected: set[str], header_row: int | None) -> Header:
    """`head` has the first rows that hold something, from `header_row` on if that is given."""
    if header_row == 0:
        width = max(1, *(len(row.cells) for row in head))
        return Header(Row(0, [f"column {number}" for number in range(1, width + 1)]), 0, [])
    names = [{fold(cell) for cell in row.cells[:MAX_COLUMNS]} & expected for row in head]
    if header_row:
        return Header(head[0], len(names[0]), [])

    shapes = _Shapes(head)
    likeliest = shapes.likeliest()
    distinct = {tuple(row.cells): found for row, found in zip(head, names, strict=True)}
    uses = Counter(name for found in distinct.values() for name in found)

    def matches(index: int) -> int:
        """A title or a value can happen to be an expected name, such as "photo"."""
        found = names[index]
        if index > likeliest and all(uses[name] > 1 for name in found):
            return 0
        if len(found) != 1 or index == likeliest:
            return len(found)
        near = index <= likeliest + 2 or shapes.is_wider(index) or shapes.after_gap[index]
        return near and shapes.spans(index) and shapes.is_names(index)

    best = max(range(len(head)), key=lambda index: (matches(index), index == likeliest, -index))
    notes = []
    rivals = [index for index in range(best) if shapes.spans(index)]
    is_sure = matches(best) > 1 and not any(map(matches, rivals)) if rivals else matches(best) > 0
    if best and not is_sure:
        text = f"Row {head[best].line} was taken as the header, and what is above it as a title."
        notes.append(Note(text, CHOOSE_HEADER))
    return Header(head[best], matches(best), notes)


class _Shapes:
    """What the first rows look like, whatever their words. A row is named by its index."""

    def __init__(self, head: list[Row]) -> None:
        ends = [
            head[0].line,
            *(row.line + sum(cell.count("\n") for cell in row.cells) for row in head),
        ]
        self.after_gap = [row.line > end + 1 for row, end in zip(head, ends, strict=False)]
        self.filled = [
            {column: cell for column, cell in enumerate(row.cells[:MAX_COLUMNS]) if cell}
            for row in head
        ]
        uses = Counter(column for cells in self.filled for column in cells)
        self.used = sorted(column for column, count in uses.items() if count > len(head) / 3)

    def likeliest(self) -> int:
        spanning = [index for index in range(len(self.filled)) if self.spans(index)] or [0]
        for index in spanning:
            signs = self.is_wider(index) + self.after_gap[index] + self.heads_numbers(index)
            if signs > 1 and self.is_names(index):
                return index
        first = spanning[0]
        if not self.is_names(first):  # The header leaves a column without a name.
            above = (i for i in reversed(range(first)) if len(self.filled[i]) > 1)
            return next((index for index in above if self.is_names(index)), first)
        return first

    def spans(self, index: int) -> bool:
        """Whether it fills the columns in use. A data frame's first column has no name."""
        return self.filled[index].keys() >= set(self.used[1:])

    def is_names(self, index: int) -> bool:
        return not any(map(NUMBER_OR_DATE.fullmatch, self.filled[index].values()))

    def is_wider(self, index: int) -> bool:
        """Whether it fills more cells than any row above it."""
        return all(len(cells) < len(self.filled[index]) for cells in self.filled[:index])

    def heads_numbers(self, index: int) -> bool:
        """Whether a column has only numbers below it, and none just above."""
        above = self.filled[index - 1] if index and not self.after_gap[index] else {}
        for column in self.filled[index]:
            if NUMBER_OR_DATE.fullmatch(above.get(column, "")):
                continue
            below = [cells[column] for cells in self.filled[index + 1 :] if column in cells]
            if len(below) > 1 and all(map(NUMBER_OR_DATE.fullmatch, below)):
                return True
        return False
