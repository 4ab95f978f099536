"""From the rows of a text file or a sheet to a table with named columns."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from games.tables.cells import Row, Table
from games.tables.errors import Note, SourceError
from games.tables.headers import head_of
from games.tables.limits import MAX_CELLS, check_cells, check_columns
from games.tables.names import fold

CODE = re.compile(r"[^\s\d]*+\d\S*")  # Most ids and file names have a digit and no space.


def grid_table(
    title: str, header: Row, records: Iterator[Row], expected: set[str], notes: list[Note]
) -> Table:
    """`records` are the rows below the header. The table's notes are the list that is given."""
    sample = head_of(records)
    columns = _columns(title, header.cells, sample, expected)
    rows = _rows(title, chain(sample, records), header.cells, columns, sample, notes)
    return Table([name for name in columns if name], "", rows, header_row=header.line, notes=notes)


def _columns(title: str, header: list[str], sample: list[Row], expected: set[str]) -> list[str]:
    """A name for each cell of the header up to the last name, or "" for an empty column."""
    columns: list[str] = []
    last = max((index for index, cell in enumerate(header) if fold(cell)), default=None)
    if last is None:
        raise SourceError(f"The header of {title} has no names.")
    check_columns(title, last + 1)
    # Past the last name, a cell is more likely to have slipped than to be a column.
    for index, cell in enumerate(header[: last + 1]):
        name = fold(cell)
        if name in columns and name in expected:
            raise SourceError(f"Two columns are called {name!r}. Rename one.")
        if not name and any(any(row.cells[index : index + 1]) for row in sample):
            name = f"column {index + 1}"
        while name and name in columns:
            name = f"{name} {index + 1}"
        columns.append(name)
    return columns


def _rows(
    title: str,
    records: Iterator[Row],
    header: list[str],
    columns: list[str],
    sample: list[Row],
    notes: list[Note],
) -> Iterator[Row]:
    width = len(columns)
    named = [index for index, name in enumerate(columns) if name]
    unnamed = [index for index, name in enumerate(columns) if not name]
    # Some programs end every row but the header with a delimiter.
    usual = Counter(len(row.cells) for row in sample).most_common(1)
    widths = {width, len(header), *(cells for cells, _ in usual)}
    short_rows = _ShortRows(header, width, sample, notes)

    def fitted(row: Row) -> Row:
        line, cells, problem = row
        if problem:
            return row
        if len(cells) not in widths:
            return Row(line, [], _misfit(header, cells))
        if "\0" in "".join(cells):
            return Row(line, [], "it holds a NUL character")
        if any(cells[width:]) or any(cells[index] for index in unnamed):
            return Row(line, [], "it has more cells than the header has names")
        return Row(line, [cells[index] for index in named] if unnamed else cells[:width])

    ready_width = -1 if unnamed else width
    total = 0
    for row in records:
        cells = row.cells
        text = "".join(cells)
        if cells == header or not (text or row.problem):  # Joined files repeat the header.
            continue
        if (total := total + width) > MAX_CELLS:
            check_cells(title, total)
        if len(cells) == ready_width and not short_rows.held and "\0" not in text:
            yield row  # Nearly every row goes this quick way.
        else:
            yield from map(fitted, short_rows.add(row))
    yield from map(fitted, short_rows.release())


def _misfit(header: list[str], cells: list[str]) -> str:
    return f"the header has {len(header)} cells and this row {len(cells)}"


class _ShortRows:
    """Some programs leave out a row's last cells. But a stray line break makes short rows too.

    The rest of a broken row starts with a piece of another column, which the first rows can show.
    """

    def __init__(self, header: list[str], width: int, sample: list[Row], notes: list[Note]) -> None:
        self.header, self.width, self.notes = header, width, notes
        rows = [row.cells for row in sample if row.cells and row.cells != header]
        self.whole = min(width, max(map(len, rows), default=width))
        whole_rows = [cells for cells in rows if len(cells) >= self.whole]
        self.starts = {_shape(cells[0]) for cells in whole_rows}
        self.rare = len(whole_rows) >= 0.8 * len(rows)
        self.noted = False
        self.held: Row | None = None  # This short row waits, since the next line may be its rest.

    def add(self, row: Row) -> list[Row]:
        """The rows that are settled now. Each has a problem, or all its cells."""
        if row.problem:
            return [*self.release(), row]
        if len(row.cells) >= self.whole:
            return [*self.release(), self._padded(row)]
        if not self._continues(row.cells):
            settled, self.held = self.release(), row
            return settled
        causes = [(self.held, f"line {row.line} seems to be its rest")] if self.held else []
        causes.append((row, "a line break may have split it"))
        self.held = None
        return [Row(r.line, [], f"{_misfit(self.header, r.cells)}; {why}") for r, why in causes]

    def release(self) -> list[Row]:
        row, self.held = self.held, None
        if row and not self.noted:
            self.noted = True
            text = f"Some rows have fewer cells than others, first on line {row.line}."
            self.notes.append(Note(f"{text} Their last cells were taken as empty."))
        return [self._padded(row)] if row else []

    def _continues(self, cells: list[str]) -> bool:
        shape, held = _shape(cells[0]), self.held
        if shape not in self.starts:
            return True
        completes = held is not None and len(held.cells) + len(cells) - 1 == self.whole
        return shape != "code" and self.rare and (completes or len(cells) == 1)

    def _padded(self, row: Row) -> Row:
        return Row(row.line, row.cells + [""] * (self.width - len(row.cells)))


def _shape(cell: str) -> str:
    return "code" if CODE.fullmatch(cell) else "words" if cell else "empty"
