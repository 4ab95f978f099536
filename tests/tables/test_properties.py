"""What must hold for any file, in the parsing that is our own."""

import csv
import json
import os
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from games.tables.errors import SourceError
from games.tables.json_files import read_json
from games.tables.reading import read_table

seeded = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
FUZZ_RUNS = int(os.environ.get("FUZZ_RUNS", 300))


@seeded
@given(st.lists(st.text('ab é日😀,;\t|"\n'), min_size=1), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(tmp_path, texts, delimiter):
    path = tmp_path / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    table = read_table(path, ["id", "text"])
    if [row.cells for row in table.rows] != [[str(n), t.strip()] for n, t in enumerate(texts)]:
        # Only a TSV whose cells hold both tabs and line breaks can also be read as unquoted.
        assert any("\t" in text and "\n" in text for text in texts)
        assert "kept as text" in table.notes[0].text


@seeded
@given(st.lists(st.text('a ""', max_size=5), min_size=1), st.sampled_from(",;\t|"), st.booleans())
def test_no_line_is_lost_to_stray_quotes_without_a_word(tmp_path, texts, delimiter, text_is_last):
    path = tmp_path / "table.csv"
    rows = [["id", "text", "truth"], *([str(n), text, "x"] for n, text in enumerate(texts))]
    path.write_text("".join(delimiter.join(row[: 3 - text_is_last]) + "\n" for row in rows))
    table = read_table(path, ["id", "text"])
    if [row.line for row in table.rows] != list(range(2, len(rows) + 1)):
        assert any("were read as one row" in note.text for note in table.notes)


def whole_or_refused(read, *arguments, **options):
    try:
        table = read(*arguments, **options)
        rows = list(table.rows)
    except SourceError:
        return False
    assert len(set(table.columns)) == len(table.columns)
    assert all(row.problem or len(row.cells) == len(table.columns) for row in rows)
    assert [row.line for row in rows] == sorted({row.line for row in rows})
    assert b"\0" not in "".join(table.columns + [c for row in rows for c in row.cells]).encode()
    return True


TEXTS = [
    b'Title, May\n\nid,text,truth\n1,"a\nb",x\n2,c\n3,"d ""e""",y\n',
    b'"id"\t"text"\n"1"\t1\t"a \\"b\\""\n"2"\t2\t"c\td"\n',
    b"sep=;\r\n;no;phrase;\r\n;1;caf\xe9;\r\n",
    b"text\n",
]
PIECES = [
    b"",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"id",
    b"\xc2\xa0",
    *map(str.encode, '",;\t|\n\r\0\\ 1'),
]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.txt"])
def test_any_bytes_give_a_table_or_a_refusal(tmp_path, name):
    draw, path, outcomes = random.Random(name), tmp_path / name, set()
    for _ in range(FUZZ_RUNS):
        content = bytearray(draw.choice(TEXTS))
        for _ in range(draw.randrange(8)):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.randrange(6)] = draw.choice([*PIECES, draw.randbytes(1)])
        path.write_bytes(content)
        row = draw.choice([None, None, 0, 1, 3])
        outcomes.add(whole_or_refused(read_table, path, ["id", "text"], header_row=row))
    assert outcomes == {True, False}


POINT = {"type": "Feature", "id": 1, "geometry": {"type": "Point", "coordinates": [9, 45]}}
DOCUMENTS = [
    {"tasks": [{"id": 1, "data": {"text": "a"}}, {"id": 2}]},
    {
        "type": "FeatureCollection",
        "crs": {"properties": {"name": "EPSG:4326"}},
        "features": [POINT, POINT | {"properties": {"id": 2}}],
    },
    {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "categories": [{"id": 0, "name": "fox"}],
        "annotations": [{"image_id": 1, "category_id": 0}],
    },
]


def test_json_of_any_shape_gives_a_table_or_a_refusal(tmp_path):
    draw, path, outcomes = random.Random(1), tmp_path / "t.json", set()

    def spoil(value):
        if draw.random() < 0.08:
            return draw.choice([None, 1, "", "\0", "\ud800", [], {}, [[]], [1], {"": {}}, 1e999])
        if isinstance(value, dict):
            return {key: spoil(inner) for key, inner in value.items() if draw.random() > 0.04}
        return list(map(spoil, value)) if isinstance(value, list) else value

    for _ in range(FUZZ_RUNS):
        path.write_text(json.dumps(spoil(draw.choice(DOCUMENTS))))
        outcomes.add(whole_or_refused(read_json, path, None))
    assert outcomes == {True, False}
