import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from games.tables.errors import SourceError
from games.tables.reading import read_table

CLEAN = [["007", "Tübingen"], ["NA", "b"]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, ["id", "text"], **options)
        return table.columns, list(table.rows)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n007,Tübingen\nNA,b",
        "ID\t Text \r\n007\tTübingen\r\nNA\tb\r\n",
        "id|text\r007|Tübingen\rNA|b\r",
        "sep=;\nid;text\n007;Tübingen\nNA;b\n",
        'My "towns, 2024\n\nid;text\n007;Tübingen\n;\n\nNA;b\n',
        'id, text\n007, "Tübingen"\nNA, b\n',
        ",id,text,,\n,007,Tübingen,,\n,NA,b,,\n",
        "id,text\n007,Tübingen,\nNA,b,\n",
        "\ufeffid,text\n007,Tübingen\n\ufeffid,text\nNA,b\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content):
    columns, rows = read(content)
    assert columns == ["id", "text"]
    assert [(row.cells, row.problem) for row in rows] == [(cells, "") for cells in CLEAN]


def test_bad_rows_are_named_by_line_and_the_rest_are_kept(read):
    _, rows = read(
        'id,text\n1,"two\nlines"\n2\n3,a,b\n4,"open\n5,fine\n6,"a, b"\n7,a\0b\n8,"open\n9,last\n'
    )
    assert [row.cells[0] for row in rows if not row.problem] == ["1", "5", "6", "9"]
    problems = {row.line: row.problem for row in rows if row.problem}
    assert list(problems) == [4, 5, 6, 9, 10]
    for line, cause in {4: "row 1", 5: "row 3", 6: "quote", 9: "NUL", 10: "quote"}.items():
        assert cause in problems[line]


def test_quotes_in_a_file_without_quoting_are_kept(read):
    assert read('id\ttext\n1\t"Hello" she said\n')[1][0].cells == ["1", '"Hello" she said']


def test_a_cell_that_slipped_past_the_last_name_is_a_problem(read):
    assert read("id,text,\n1,hello, world\n")[1][0].problem


def test_unnamed_and_repeated_columns_get_names(read):
    assert read(",id,text,x,X\n0,1,a,b,c\n")[0] == ["column 1", "id", "text", "x", "x 5"]


def test_utf_8_is_never_taken_for_windows_1252(read):
    assert read('id,text\r\n0,",é日"\r\n')[1][0].cells[1] == ",é日"


def test_another_encoding_can_be_named(read):
    assert read("id,text\n1,Łódź\n".encode("cp1250"), encoding="cp1250")[1][0].cells[1] == "Łódź"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n\n", {}, "empty"),
        ("id,text,Text\n", {}, "Two columns"),
        ("PK", {"name": "table.xlsx"}, "as a workbook"),
        ("id,text\n1,a\n".encode("utf-16-le"), {}, "is not text"),
        (bytes(range(256)) * 9, {}, "is not text"),
        ("id,text\n", {"encoding": "nonesuch"}, "no text encoding"),
        ("id,text\n1,é\n", {"encoding": "ascii"}, "not in the encoding"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, options, cause):
    with pytest.raises(SourceError, match=cause):
        read(content, **options)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text('ab é日😀,;\t|"\n'), min_size=1), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(tmp_path, texts, delimiter):
    path = tmp_path / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    rows = read_table(path, ["id", "text"]).rows
    assert [row.cells for row in rows] == [[str(n), text.strip()] for n, text in enumerate(texts)]
