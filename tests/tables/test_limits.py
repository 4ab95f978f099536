"""Small files that stand for huge tables. Each is refused, and this process lives on."""

import json
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import odswriter
import pytest
import xlwt
from arro3.core import Array, DataType, RecordBatch, RecordBatchReader, Table, fixed_size_list_array
from arro3.io import write_parquet
from openpyxl import Workbook

from games.tables.errors import SourceError
from games.tables.limits import MAX_COLUMNS, MAX_LINES, MAX_ROW_LENGTH, MAX_ROWS
from games.tables.parquet import read_parquet
from games.tables.reading import read_table
from games.tables.workbooks import read_workbook


def far_cell_xlsx(path, place="AZ600000"):
    book = Workbook()
    book.active["A1"] = "text"
    book.active[place] = "stray"
    book.save(path)


def repeats_ods(path):
    with path.open("wb") as file, odswriter.writer(file) as book:
        book.new_sheet("a").writerows([["text"], ["a"]])
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for tag, count in {
        b"row": b'rows-repeated="4000"',
        b"cell": b'columns-repeated="9000"',
    }.items():
        start = b"<table:table-" + tag
        parts["content.xml"] = parts["content.xml"].replace(
            start, start + b" table:number-" + count
        )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def wide_sheets_xls(path):
    book = xlwt.Workbook()
    for name in "abcde":
        sheet = book.add_sheet(name)
        sheet.write(0, 0, "text")
        sheet.write(65535, 255, "stray")
    book.save(path)


def shared_string_xls(path):
    book = xlwt.Workbook()
    sheet, text = book.add_sheet("a"), "x" * 30_000
    for row in range(10_000):
        sheet.write(row, 0, text)
    book.save(path)


def one_long_string_parquet(path):
    text = Array(["x" * 100_000], DataType.string())
    coded = text.cast(DataType.dictionary(DataType.int32(), DataType.string()))
    batch = RecordBatch.from_pydict({"text": coded.take(np.zeros(100, "i4"))})
    write_parquet(RecordBatchReader.from_batches(batch.schema, [batch] * 51), path)


def many_rows_parquet(path):
    write_parquet(Table.from_pydict({"id": Array(np.zeros(MAX_ROWS + 1, "i1"))}), path)


def writing(make):
    return lambda path: path.write_text(make())


def keys(count):
    return dict.fromkeys(map(str, range(count)), 1)


MEMORY = "more than 200 MB of memory"
FILES = {
    "far.xlsx": (far_cell_xlsx, MEMORY),
    "repeats.ods": (repeats_ods, MEMORY),
    "wide.xls": (wide_sheets_xls, MEMORY),
    "shared.xls": (shared_string_xls, MEMORY),
    "long.parquet": (one_long_string_parquet, f"unpacks to more than|{MEMORY}"),
    "rows.parquet": (many_rows_parquet, "2,000,000 rows"),
    "empties.json": (writing(lambda: "[" + "{}," * 4_000_000 + "{}]"), MEMORY),
    "rows.json": (writing(lambda: json.dumps([0] * (MAX_ROWS + 1))), "2,000,000 rows"),
    "keys.json": (writing(lambda: json.dumps([keys(MAX_COLUMNS + 1)])), "2,000 different keys"),
    "cells.json": (writing(lambda: json.dumps([keys(MAX_COLUMNS)] + [{}] * 50_000)), "cells"),
    "columns.csv": (writing(lambda: ",".join(keys(MAX_COLUMNS + 1))), "2,000 columns"),
    "line.csv": (writing(lambda: "id\n" + "x" * (MAX_ROW_LENGTH + 1)), "Line 2 .* characters"),
    "lines.csv": (writing(lambda: "id" + "\n" * (MAX_LINES + 1)), "20,000,000 lines"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_table_past_a_limit_is_refused_before_any_row_is_given(tmp_path, monkeypatch, name):
    monkeypatch.setattr("games.tables.limits.MAX_MEMORY", 200_000_000)
    write, cause = FILES[name]
    write(tmp_path / name)
    with pytest.raises(SourceError, match=cause):
        read_table(tmp_path / name, ["id", "text"])


def test_a_stray_cell_that_fits_in_memory_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("games.tables.workbooks.MAX_SHEET_CELLS", 52 * 600 - 1)
    far_cell_xlsx(tmp_path / "far.xlsx", "AZ600")
    with pytest.raises(SourceError, match="column AZ and row 600"):
        read_workbook(tmp_path / "far.xlsx", {"text"}, "", None)


def test_the_entries_of_parquets_lists_count_as_cells(tmp_path, monkeypatch):
    monkeypatch.setattr("games.tables.limits.MAX_CELLS", 99)
    lists = fixed_size_list_array(Array(np.zeros(100, "i1")), 50)
    write_parquet(Table.from_pydict({"id": lists}), tmp_path / "t.parquet")
    with pytest.raises(SourceError, match="more than 99 cells"):
        read_parquet(tmp_path / "t.parquet")


def test_short_rows_count_as_the_cells_that_they_are_filled_to(tmp_path, monkeypatch):
    for module in ("limits", "grids"):
        monkeypatch.setattr(f"games.tables.{module}.MAX_CELLS", 8)
    (tmp_path / "t.csv").write_text("id,text,a,b\n1,x\n2,x\n3,x\n")
    with pytest.raises(SourceError, match="more than 8 cells"):
        list(read_table(tmp_path / "t.csv", ["id"]).rows)
