import json
from datetime import date, datetime

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from openpyxl import Workbook

from games.tables.errors import SourceError
from games.tables.reading import read_table

CLEAN = [["007", "Tübingen"], ["1.0", "b"]]
RECORDS = [{"id": name, "text": text} for name, text in CLEAN]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


def cells(path, **options):
    return [row.problem or row.cells for row in read_table(path, ["id", "text"], **options).rows]


def save(book, tmp_path):
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_a_sheets_cells_become_the_text_that_was_meant(tmp_path):
    rows = [*CLEAN, [2.0, 0.25], [True, date(2024, 2, 1)], [3, datetime(2024, 2, 1, 9, 30)]]  # noqa: DTZ001
    path = save(workbook(data=[["My towns"], [], ["ID", " Text"], *rows]), tmp_path)
    typed = [["2", "0.25"], ["true", "2024-02-01"], ["3", "2024-02-01T09:30:00"]]
    assert cells(path) == CLEAN + typed


def test_the_sheet_with_the_columns_is_read_unless_another_is_named(tmp_path):
    header = ["id", "text"]
    path = save(workbook(notes=[["by", "me"]], a=[header, *CLEAN], b=[header, [9, "z"]]), tmp_path)
    assert cells(path) == CLEAN
    assert cells(path, sheet="B") == [["9", "z"]]
    with pytest.raises(SourceError, match="notes, a, b"):
        cells(path, sheet="c")


def test_a_table_away_from_the_corner_keeps_its_row_numbers_and_merged_cells(tmp_path):
    book = workbook(a=[[], [], [None, "id", "text"], [None, 1, "cat"], [None, 2], [None, 3]])
    book["a"].merge_cells("C4:C5")
    rows = read_table(save(book, tmp_path), ["id", "text"]).rows
    assert [row[:2] for row in rows] == [(4, ["1", "cat"]), (5, ["2", "cat"]), (6, ["3", ""])]


def test_a_far_off_cell_is_refused_before_it_takes_the_memory(tmp_path):
    book = workbook(a=[["id", "text"], *CLEAN])
    book["a"]["AZ600000"] = "stray"
    with pytest.raises(SourceError, match="column AZ and row 600,000"):
        cells(save(book, tmp_path))


@pytest.mark.parametrize("name", ["t.json", "t.JSONL"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps({"version": 1, "tasks": RECORDS}, indent=2),
        "\r\n\r\n".join(LINES),
        f'{LINES[0]}\n{{"Text ": "b", "ID": "1.0"}}\n',
    ],
)
def test_json_in_any_usual_shape_reads_alike(tmp_path, name, encoding, content):
    (tmp_path / name).write_text(content, encoding)
    assert cells(tmp_path / name) == CLEAN


def test_bad_json_lines_are_named_and_late_keys_become_columns(tmp_path):
    lines = ['{"id": 1.0}', '{"id": ', "[1]", r'{"id": "\ud800"}', '{"id": 2, "a": {"b": [1]}}']
    (path := tmp_path / "t.jsonl").write_text("\n".join(lines))
    first, cut, other, half, last = cells(path)
    assert (first, last) == (["1", ""], ["2", "[1]"])
    assert "not a JSON object" in cut
    assert "not a JSON object" in other
    assert "half" in half


def test_parquet_keeps_text_and_drops_the_point_of_whole_numbers(tmp_path):
    columns = {
        "ID": Array(["007", "1.0"], DataType.string()),
        "text": Array(["Tübingen", None], DataType.string()),
        "n": Array([1.0, float("nan")], DataType.float64()),
    }
    write_parquet(Table.from_pydict(columns), tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == [["007", "Tübingen", "1"], ["1.0", "", ""]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.parquet", "id,text", "as Parquet"),
        ("t.json", '[{"id": 1},\n{"id": ]', "line 2"),
        ("t.json", '{"id": {"0": 1}, "text": {"0": "a"}}', "list of objects"),
        ("t.jsonl", "\n", "empty"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(SourceError, match=cause):
        cells(tmp_path / name)
