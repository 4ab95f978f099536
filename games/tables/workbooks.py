"""Spreadsheets: XLSX, XLS and ODS."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from games.tables.cells import HEAD_LINES, MAX_BYTES, Row, Table, as_text
from games.tables.errors import SourceError
from games.tables.grids import grid_table, header_merit, no_header
from games.tables.names import fold

MAX_CELLS = 30_000_000
FILLED_CELL = re.compile(rb'c\s[^<>]*?\br=["\']([A-Z]{1,3})(\d{1,9})["\'][^<>]*(?<!/)>')


def read_workbook(path: Path, expected: set[str], wanted: str, header_row: int | None) -> Table:
    """The wanted sheet, or else the first visible one with the most expected names."""
    merges = path.suffix.lower() != ".ods"
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                sheet
                for about in book.sheets_metadata
                if about.visible == SheetVisibleEnum.Visible or fold(about.name) == fold(wanted)
                if (sheet := book.get_sheet_by_name(about.name, load_merged_cells=merges)).start
            ]
    except (SourceError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # A damaged workbook raises many types of error.
        raise SourceError(
            f"Cannot read {path.name} as a workbook: {error}. Save it again, with no password."
        ) from None
    names = [sheet.name for sheet in sheets]
    if wanted and not (sheets := [sheet for sheet in sheets if fold(sheet.name) == fold(wanted)]):
        raise SourceError(f"{path.name} has no sheet {wanted!r}. Sheets found: {', '.join(names)}.")

    def merit(row: Row) -> tuple[int, ...]:
        return header_merit(row.cells, row.line, expected)

    def header_of(sheet: CalamineSheet) -> Row | None:
        if header_row is None:
            return max(islice(_rows(sheet), HEAD_LINES), key=merit, default=None)
        row = next((row for row in _rows(sheet) if row.line >= header_row), None)
        return no_header(row) if row and header_row == 0 else row

    heads = [(header_of(sheet), sheet) for sheet in sheets]
    if not (found := [(header, sheet) for header, sheet in heads if header]):
        raise SourceError(f"{path.name} is empty.")
    header, sheet = max(found, key=lambda pair: merit(pair[0])[:2])
    table = grid_table(header, (r for r in _rows(sheet) if r.line > header.line), expected, "")
    table.unit, table.sheet, table.sheets = "row", sheet.name, names
    return table


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all the memory."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > MAX_BYTES:
            raise SourceError(f"{path.name} unpacks to more than {MAX_BYTES:,} bytes. Split it.")
        cells = 0
        for part in parts:
            letters, height, tail = {b"A"}, 0, b""
            with archive.open(part) as file:
                while chunk := file.read(2**20):
                    places = FILLED_CELL.findall(tail + chunk)
                    letters.update(column for column, _ in places)
                    height = max(chain([height], (int(row) for _, row in places)))
                    tail = chunk[-1000:]
            last = max(letters, key=lambda column: (len(column), column))
            cells += height * sum((c - 64) * 26**n for n, c in enumerate(reversed(last)))
            if cells > MAX_CELLS:
                raise SourceError(
                    f"{path.name} spans more than {MAX_CELLS:,} cells: a sheet reaches column "
                    f"{last.decode()} and row {height:,}. Delete stray cells, or save it as CSV."
                )


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """The rows that hold something. A cell merged downwards stands for each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        cells = [as_text(value) for value in values]
        if filled := any(cells):
            for index, (bottom, text) in running.items():
                if number <= bottom:
                    cells[index] = text
        for index, bottom in merged.get(number, ()):
            if 0 <= index < len(cells):
                running[index] = bottom, cells[index]
        if filled:
            yield Row(number + 1, cells)
