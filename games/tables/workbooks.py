"""Spreadsheets: XLSX, XLS and ODS."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from games.tables.cells import MAX_BYTES, Row, Table, as_text
from games.tables.errors import SourceError
from games.tables.grids import grid_table
from games.tables.headers import choose_header, head_of, no_header_error
from games.tables.limits import MAX_SHEET_CELLS
from games.tables.names import fold

Merges = list[tuple[tuple[int, int], tuple[int, int]]]


def read_workbook(path: Path, expected: set[str], wanted: str, header_row: int | None) -> Table:
    """The wanted sheet, or else the first visible one with the most expected names."""
    try:
        sheets = _load(path, wanted)
    except (SourceError, FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook raises many types of error.
        raise SourceError(
            f"Cannot read {path.name} as a workbook: {error}. Save it again, with no password and "
            "no stray cells far from the table."
        ) from None
    names = [sheet.name for sheet in sheets]
    if wanted and not (sheets := [sheet for sheet in sheets if fold(sheet.name) == fold(wanted)]):
        raise SourceError(f"{path.name} has no sheet {wanted!r}. Sheets found: {', '.join(names)}.")

    found = [
        (choose_header(head, expected, header_row), sheet)
        for sheet in sheets
        if (head := head_of(_rows(sheet, header_row or 1)))
    ]
    if not found:
        raise no_header_error(path.name, header_row)
    header, sheet = max(
        found, key=lambda pair: (pair[0].matches, sum(map(bool, pair[0].row.cells)) > 1)
    )
    rows = _rows(sheet, header.row.line + 1)
    table = grid_table(path.name, header.row, rows, expected, header.notes)
    table.unit, table.sheet, table.sheets = "row", sheet.name, names
    return table


def _load(path: Path, wanted: str) -> list[CalamineSheet]:
    """The sheets that hold something. Each is loaded as a full rectangle."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if (
                sum(p.file_size for p in archive.infolist() if p.filename.endswith(".xml"))
                > MAX_BYTES
            ):
                raise SourceError(
                    f"{path.name} unpacks to more than {MAX_BYTES:,} bytes. Split it."
                )
    sheets, cells = [], 0
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        if not book.sheets_metadata:  # The library leaves out a sheet that has no name.
            raise ValueError("it has no sheet with a name")
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible and fold(about.name) != fold(wanted):
                continue
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            except MergedCellsNotSupported:  # It is ODS.
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.end is None:
                continue
            sheets.append(sheet)
            if (cells := cells + sheet.height * sheet.width) > MAX_SHEET_CELLS:
                raise SourceError(
                    f"{path.name} spans more than {MAX_SHEET_CELLS:,} cells: the sheet "
                    f"{sheet.name!r} reaches column {_letters(sheet.end[1])} and row "
                    f"{sheet.end[0] + 1:,}. Delete stray cells, or save it as CSV."
                )
    return sheets


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _merges(sheet: CalamineSheet) -> Merges:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _rows(sheet: CalamineSheet, first: int) -> Iterator[Row]:
    """The rows from `first` on that hold something. A cell merged downwards fills its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in _merges(sheet):
        merged.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        if values.count("") == len(values):
            continue
        cells = [as_text(value) for value in values]
        if not any(cells):
            continue
        for index, (bottom, text) in running.items():
            if number <= bottom:
                cells[index] = text
        for index, bottom in merged.get(number, ()):
            if 0 <= index < len(cells):
                running[index] = bottom, cells[index]
        if number + 1 >= first:
            yield Row(number + 1, cells)
