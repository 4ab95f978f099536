import json
from datetime import date, datetime
from uuid import UUID

import pytest
from arro3.core import Array, DataType, Field, Schema, Table, struct_array
from arro3.io import write_parquet
from openpyxl import Workbook

from games.tables.errors import SourceError
from games.tables.json_files import read_json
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


def test_a_sheets_header_is_found_under_a_title_or_chosen(tmp_path):
    path = save(
        workbook(a=[["Towns", "May 2024"], [], ["No.", "Town", "Size"], [1, "Ulm"]]), tmp_path
    )
    found, first, none = (read_table(path, [], header_row=row) for row in (None, 1, 0))
    assert (found.header_row, found.columns) == (3, ["no.", "town", "size"])
    assert (first.header_row, first.columns) == (1, ["towns", "may 2024"])
    assert (none.header_row, none.columns[-1], len(list(none.rows))) == (0, "column 3", 3)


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
    assert [row.cells for row in read_json(tmp_path / name, None).rows] == CLEAN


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
    schema = Schema([Field(name, values.type, nullable=True) for name, values in columns.items()])
    write_parquet(Table.from_arrays([*columns.values()], schema=schema), tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == [["007", "Tübingen", "1"], ["1.0", "", ""]]


def test_parquets_typed_values_read_as_they_were_meant(tmp_path):
    key = UUID(int=2**127 + 5)
    single = Array([45.46], DataType.float32())
    instant = Array([1_700_000_000], DataType.int64())
    columns = {
        "id": Array([key.bytes], DataType.binary()).cast(DataType.binary(16)),
        "lat": single,
        "place": struct_array([single], fields=[Field("lat", single.type)]),
        "price": Array(["45.460"], DataType.string()).cast(DataType.decimal128(20, 10)),
        "zero": Array(["0"], DataType.string()).cast(DataType.decimal128(20, 10)),
        "seen": instant.cast(DataType.timestamp("s", tz="+01:00")),
    }
    write_parquet(Table.from_pydict(columns), tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == [
        [str(key), "45.46", "45.46", "45.46", "0", "2023-11-14T23:13:20+01:00"]
    ]


def as_records(tmp_path, document, name="t.json"):
    (tmp_path / name).write_text(json.dumps(document))
    table = read_json(tmp_path / name, None)
    rows = [row.problem or dict(zip(table.columns, row.cells, strict=True)) for row in table.rows]
    return rows, table.notes


def feature(kind, coordinates, **more):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, **more}


def collection(*features, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return {"type": "FeatureCollection", "features": features, **named}


def test_geojson_points_are_places_and_other_shapes_are_named(tmp_path):
    document = collection(
        feature("Point", [9.2, 45.4, 120], id=0, properties={"name": "well", "Lat": "north"}),
        feature("MultiPoint", [[1, 2]], properties={"id": "b"}),
        feature("Polygon", [[[0, 0], [1, 1], [0, 1], [0, 0]]], properties=None),
        feature("Point", [1]),
        crs="urn:ogc:def:crs:OGC:1.3:CRS84",
    )
    (first, second, polygon, half), _ = as_records(tmp_path, document)
    assert first == {
        "id": "0",
        "lat": "45.4",
        "lon": "9.2",
        "name": "well",
        "properties.lat": "north",
    }
    assert (second["id"], second["lat"], second["lon"]) == ("b", "2", "1")
    assert "Polygon" in polygon
    assert "two coordinates" in half


def test_geojson_in_another_coordinate_system_is_refused(tmp_path):
    point = feature("Point", [9, 45])
    assert as_records(tmp_path, collection(point, crs="urn:ogc:def:crs:EPSG::4326"))[0]
    with pytest.raises(SourceError, match=r"EPSG::3857.*WGS 84"):
        as_records(tmp_path, collection(point, crs="urn:ogc:def:crs:EPSG::3857"))


def test_coco_gives_a_row_for_each_image_with_its_categories(tmp_path):
    marks = [(0, 2), (0, 1), (0, 2), ("1", 0), (3, 9), (8, 1)]
    document = {
        "images": [{"id": n, "file_name": f"a/{n}.jpg", "location": 7} for n in range(4)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(["empty", "deer", "fox"])],
        "annotations": [{"image_id": image, "category_id": category} for image, category in marks],
    }
    (*rows, unnamed), [note] = as_records(tmp_path, document)
    assert rows[0] == {"id": "0", "image": "a/0.jpg", "truth": "deer|fox", "location": "7"}
    assert [row["truth"] for row in rows[1:]] == ["empty", ""]
    assert "category '9'" in unnamed
    assert "left out: 1" in note.text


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
