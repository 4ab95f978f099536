import csv
import json
import os
from datetime import UTC, datetime

import pytest
from arro3.io import read_parquet
from hypothesis import given, settings
from hypothesis import strategies as st

from games.tables.writing import Table, write_table


def written(tmp_path, header, *rows):
    path = tmp_path / "out.csv"
    assert write_table(
        Table(header, rows, [type(cell) for row in rows[:1] for cell in row]), path, "csv"
    ) == len(rows)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r\n=1", "\uff1d1", "-1\n=2", "-e"]
)
def test_a_formula_stays_text_in_cells_and_header(tmp_path, text):
    assert written(tmp_path, [text], [text]) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize(
    "text", ["-5", "-0.25", "-1,5", "-.5", "+44", "-1e-3", "-", "007", "a=b", 'Tü,"x"\r\ny', ""]
)
def test_other_text_is_kept_exactly(tmp_path, text):
    assert written(tmp_path, ["a", "b"], [text, "x"])[1] == [text, "x"]


def test_values_are_written_as_readers_expect_them(tmp_path):
    row = [-3, 0.1 + 0.2, True, False, None, datetime(2020, 5, 1, 12, tzinfo=UTC)]
    assert written(tmp_path, list("abcdef"), row)[1] == [
        *("-3", "0.30000000000000004", "true", "false", "", "2020-05-01T12:00:00.000+00:00")
    ]


def test_a_failure_leaves_the_older_file_and_nothing_else(tmp_path):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(Table(["a"], rows()), path, "csv")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_replacing_keeps_a_link_and_a_private_mode(tmp_path):
    (real := tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "out.csv").symlink_to(real)
    written(tmp_path, ["a"])
    assert real.read_text() == "a\n"
    assert real.stat().st_mode & 0o777 == 0o600


CELLS = {
    str: st.text() | st.sampled_from(["007", "=1", "NA", "null", "a\u2028b\x85", "%s"]),
    int: st.integers(-(2**63), 2**63 - 1),
    float: st.floats(allow_nan=False, allow_infinity=False),
    bool: st.booleans(),
    datetime: st.datetimes(timezones=st.just(UTC)),
}


@settings(max_examples=40)
@given(st.lists(st.tuples(*(st.none() | cells for cells in CELLS.values())), max_size=7))
def test_json_lines_and_parquet_keep_every_value(tmp_path_factory, rows):
    header, path = ['100% "é"', "b", "c", "d", "e"], tmp_path_factory.mktemp("out") / "file"
    table = Table(header, rows, list(CELLS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("games.tables.writing.BATCH", 3)
        assert write_table(table, path, "jsonl") == len(rows)
        lines = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        assert write_table(table, path, "parquet") == len(rows)
    for line in lines:
        line["e"] = line["e"] and datetime.fromisoformat(line["e"])
    assert lines == [dict(zip(header, row, strict=True)) for row in rows]
    read = read_parquet(path).read_all()
    assert read.column_names == header
    assert list(zip(*(column.to_pylist() for column in read.columns), strict=True)) == rows


def test_a_formula_is_found_among_other_cells(tmp_path):
    assert written(tmp_path, ["a"], ["x"], [None], ["=1"])[1:] == [["x"], [""], ["'=1"]]
