"""From the rows of a text file or a sheet to a table with named columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from games.tables.cells import HEAD_LINES, MAX_COLUMNS, Row, Table
from games.tables.errors import SourceError
from games.tables.names import fold


def header_merit(cells: Iterable[str], start: int, expected: set[str]) -> tuple[int, ...]:
    """A sort key that puts the likeliest header highest: expected names, several cells, early."""
    names = {fold(cell) for cell in cells} - {""}
    return len(names & expected), min(len(names), 2), -start, len(names)


def no_header(first: Row) -> Row:
    return Row(0, [f"column {number}" for number in range(1, len(first.cells) + 1)])


def grid_table(header: Row, records: Iterator[Row], expected: set[str], encoding: str) -> Table:
    sample = list(islice(records, HEAD_LINES))
    columns = _columns(header.cells, sample, expected)
    # Some programs end every row but the header with a delimiter.
    usual = Counter(len(row.cells) for row in sample if any(row.cells)).most_common(1)
    widths = {len(header.cells), *(width for width, _ in usual)}
    return Table(
        [name for name in columns if name],
        encoding,
        _rows(chain(sample, records), header.cells, columns, widths),
        header_row=header.line,
    )


def _columns(header: list[str], sample: list[Row], expected: set[str]) -> list[str]:
    """A name for each cell of the header, or "" for an empty column beside the table."""
    columns: list[str] = []
    last = max(index for index, cell in enumerate(header) if cell)
    if last >= MAX_COLUMNS:
        raise SourceError(f"The table has more than {MAX_COLUMNS:,} columns.")
    for index, cell in enumerate(header):
        name = fold(cell)
        if name in columns and name in expected:
            raise SourceError(f"Two columns are called {name!r}. Rename one.")
        # Past the last name, a cell is more likely to have slipped than to be a column.
        if not name and index < last and any(any(row.cells[index : index + 1]) for row in sample):
            name = f"column {index + 1}"
        while name and name in columns:
            name = f"{name} {index + 1}"
        columns.append(name)
    return columns


def _rows(
    records: Iterator[Row], header: list[str], columns: list[str], widths: set[int]
) -> Iterator[Row]:
    named = [index for index, name in enumerate(columns) if name]
    for row in records:
        line, cells, problem = row
        if problem:
            yield row
        elif not any(cells) or cells == header:  # Files that were joined repeat the header.
            continue
        elif len(cells) <= named[-1] or len(cells) not in widths | {named[-1] + 1}:
            yield Row(line, cells, f"the header has {len(header)} cells and this row {len(cells)}")
        elif "\0" in "".join(cells):
            yield Row(line, cells, "it holds a NUL character")
        elif len(cells) == len(named):
            yield row
        elif any(cell for index, cell in enumerate(cells) if index not in named):
            yield Row(line, cells, "it has more cells than the header has names")
        else:
            yield Row(line, [cells[index] for index in named])
