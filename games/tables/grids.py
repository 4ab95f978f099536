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
    most_rows = MAX_CELLS // width
    count = 0
    for row in _ShortRows(header, width, sample, notes).mend(records):
        line, cells, problem = row
        if (count := count + 1) > most_rows:
            check_cells(title, count * width)
        if problem:
            yield Row(line, [], problem)
        elif len(cells) not in widths:
            yield Row(line, [], f"the header has {len(header)} cells and this row {len(cells)}")
        elif "\0" in "".join(cells):
            yield Row(line, [], "it holds a NUL character")
        elif len(cells) == len(named):
            yield row
        elif any(cells[width:]) or any(cells[index] for index in unnamed):
            yield Row(line, [], "it has more cells than the header has names")
        else:
            yield Row(line, [cells[index] for index in named])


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

    def mend(self, records: Iterator[Row]) -> Iterator[Row]:
        """The rows that hold something, with none shorter than the table."""
        header, whole, width = self.header, self.whole, self.width
        held: Row | None = None  # This short row waits to see whether the next line continues it.
        for row in records:
            line, cells, problem = row
            # Files that were joined repeat the header.
            if not problem and (not any(cells) or cells == header):
                continue
            short = len(cells) < whole and not problem
            if short and self._continues(cells, held):
                cause = f"the header has {len(header)} cells and this row {{}}"
                if held:
                    text = f"{cause.format(len(held.cells))}; line {line} seems to be its rest"
                    yield Row(held.line, [], text)
                yield Row(line, [], f"{cause.format(len(cells))}; a line break may have split it")
                held = None
                continue
            if held:
                yield self._padded(held)
                held = None
            if short:
                held = row
            elif len(cells) < width and not problem:
                yield Row(line, cells + [""] * (width - len(cells)))
            else:
                yield row
        if held:
            yield self._padded(held)

    def _continues(self, cells: list[str], held: Row | None) -> bool:
        shape = _shape(cells[0])
        if shape not in self.starts:
            return True
        completes = held is not None and len(held.cells) + len(cells) - 1 == self.whole
        return shape != "code" and self.rare and (completes or len(cells) == 1)

    def _padded(self, row: Row) -> Row:
        if not self.noted:
            self.noted = True
            text = f"Some rows have fewer cells than others, first on line {row.line}."
            self.notes.append(Note(f"{text} Their last cells were taken as empty."))
        return Row(row.line, row.cells + [""] * (self.width - len(row.cells)))


def _shape(cell: str) -> str:
    return "code" if CODE.fullmatch(cell) else "words" if cell else "empty"
