import csv
from typing import NamedTuple

import pytest

from games.tables.errors import SourceError
from games.tables.reading import read_table

CLEAN = [["007", "Tübingen"], ["NA", "b"]]


class Read(NamedTuple):
    columns: list
    rows: list
    header_row: int
    notes: str

    @property
    def cells(self):
        """A row with a problem shows as its line."""
        return [row.line if row.problem else row.cells for row in self.rows]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", expected=("id", "text"), **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, expected, **options)
        rows = list(table.rows)
        return Read(table.columns, rows, table.header_row, " ".join(map(str, table.notes)))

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
    columns, rows, *_ = read(content)
    assert columns == ["id", "text"]
    assert [(row.cells, row.problem) for row in rows] == [(cells, "") for cells in CLEAN]


def test_bad_rows_are_named_by_line_and_the_rest_are_kept(read):
    _, rows, *_ = read(
        'id,text\n1,"two\nlines"\nrest\n3,a,b\n4,"open\n5,fine\n6,"a, b"\n7,a\0b\n8,"open\n9,last\n'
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


@pytest.mark.parametrize("count", [1, 2, 30])
def test_a_data_frame_of_one_column_keeps_its_header(read, count):
    rows = [[str(number), "Lovely"] for number in range(count)]
    table = read("\n".join(map(",".join, [["", "text"], *rows])))
    assert (table.columns, table.cells, table.notes) == (["column 1", "text"], rows, "")


def test_a_row_of_values_that_outdoes_the_header_in_expected_names_is_noted(read):
    table = read("image,a,b\n1.jpg,x,y\n2.jpg,id,text\n", expected=["id", "text", "image"])
    assert "Row 3 was taken as the header" in table.notes


def test_utf_8_is_never_taken_for_windows_1252(read):
    assert read('id,text\r\n0,",é日"\r\n')[1][0].cells[1] == ",é日"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n\n", {}, "empty"),
        ("id,text,Text\n", {}, "Two columns"),
        ("PK", {"name": "table.xlsx"}, "as a workbook"),
        ("id,text\n1,a\n".encode("utf-16-le"), {}, "is not text"),
        (bytes(range(256)) * 9, {}, "is not text"),
        ("id,text\n", {"header_row": 5}, "nothing in row 5"),
        ("id,text\n", {"header_row": -1}, "no row -1"),
        ("id,text\n", {"encoding": "nonesuch"}, "no text encoding"),
        ("id,text\n1,é\n", {"encoding": "ascii"}, "not in the encoding"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, options, cause):
    with pytest.raises(SourceError, match=cause):
        read(content, **options)


@pytest.mark.parametrize(
    ("texts", "noted"),
    [
        (['"We waited', "Lovely", 'never again."', 'A 12" pizza'], ""),
        (['"Blue" was first', '"All of it."'], ""),
        (['"We waited', "Lovely", 'never again."'], "quotes on line 2"),
    ],
)
def test_a_tsv_without_quoting_keeps_every_row_and_quote(read, texts, noted):
    rows = [[str(number), text, "good"] for number, text in enumerate(texts)]
    table = read("\n".join(map("\t".join, [["id", "text", "truth"], *rows])), "t.tsv")
    assert table.cells == rows
    assert noted in table.notes if noted else not table.notes


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\n1\t"two\nlines"\n2\t"say ""hi"""\n',
        '"id"\t"text"\n1\t"two\nlines"\n2\t"say \\"hi\\""\n',
        '"id"\t"text"\n"1"\t1\t"two\nlines"\n"5"\t2\t"say \\"hi\\""\n',
    ],
    ids=["Excel or pandas", "R", "R with row names"],
)
def test_a_tsv_with_quoting_keeps_its_line_breaks(read, content):
    table = read(content, "t.tsv")
    assert table.columns[-2:] == ["id", "text"]
    assert [cells[-2:] for cells in table.cells] == [["1", "two\nlines"], ["2", 'say "hi"']]
    assert not table.notes


def test_quotes_that_may_hide_rows_are_named(read):
    assert "Lines 2 to 4" in read('id,text\n1,"We waited\n2,Lovely\n3,never again."\n').notes
    short = 'id,text,a,b\n1,x\n2,y\n3,"We waited\n4,Lovely\n5,never again."\n'
    assert "Lines 4 to 6" in read(short).notes
    assert not read('id,text\n1,"Dear Al, hello\nyours, Bo"\n').notes


def test_each_line_is_parsed_a_few_times_however_its_quotes_run_on(read, monkeypatch):
    parsed, reader = [], csv.reader

    def counting(lines, **options):
        return reader((parsed.append(line) or line for line in lines), **options)

    monkeypatch.setattr(csv, "reader", counting)
    table = read("id,text,box\n" + '7,nail 2","box 7\n' * 2000 + "8,fine,a\n")
    assert table.cells == [*range(2, 2002), ["8", "fine", "a"]]
    assert len(parsed) < 4 * 2000


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ("1,a\n2,b", [["1", "a", ""], ["2", "b", ""]]),
        ("1,a,x\n2,b\n3,c", [["1", "a", "x"], ["2", "b", ""], ["3", "c", ""]]),
        ("1,a,x\n2,We waited\nan hour,y\n3,c", [["1", "a", "x"], 3, 4, ["3", "c", ""]]),
        ("1,a,x\n2,We\nall\nwaited,y", [["1", "a", "x"], 3, 4, 5]),
        ("1,a,x\nTotal: one row", [["1", "a", "x"], 3]),
        ("k,a,x\n" * 8 + "l,We waited\nlong,y", [*[["k", "a", "x"]] * 8, 10, 11]),
    ],
)
def test_missing_last_cells_are_empty_unless_a_line_break_split_the_row(read, rows, cells):
    assert read(f"id,text,truth\n{rows}\n").cells == cells


@pytest.mark.parametrize(
    ("content", "row", "columns"),
    [
        ("Survey, Lyon;;\nNo;Phrase;Answer\n1;a;b\n2;c;\n3;d;\n", 2, "no phrase answer"),
        ("Survey,in May,\nname,phrase,answer\na,b,c\nd,e,f\n", 2, "name phrase answer"),
        ("Survey,in May\n\nno,phrase\n1,a\n2,b\n", 3, "no phrase"),
        ("By,Al\nOn,Monday\nno,phrase,answer\n1,a,\n2,b,\n3,c,\n", 3, "no phrase answer"),
        ("no;weight\n1;0,5\n2;1,5\n", 1, "no weight"),
        (",phrase,answer\na,b,c\nd,e,f\n", 1, "column 1 phrase answer"),
        ("no,,answer\n1,b,c\n2,e,f\n", 1, "no column 2 answer"),
        ("place,2019,2020\nUlm,n/a,n/a\nBonn,1,2\nKiel,3,4\n", 1, "place 2019 2020"),
        ("name,kind\na,text\nb,photo\nc,text\n", 1, "name kind"),
        ("phrase\nFine\nCold soup, slow service\nGood\n", 1, "phrase"),
    ],
)
def test_the_header_is_found_with_no_expected_name_in_it(read, content, row, columns):
    table = read(content)
    assert (table.header_row, " ".join(table.columns)) == (row, columns)
    assert not any(row.problem for row in table.rows)
    assert ("--header-row" in table.notes) == (row > 1)


def test_the_header_can_be_chosen_or_be_absent(read):
    content = "id;text\n\nkey;phrase\n1;a\n"
    assert read(content, header_row=3)[:3] == (["key", "phrase"], [(4, ["1", "a"], "")], 3)
    table = read(content, header_row=0)
    assert (table.columns, len(table.rows), table.header_row) == (["column 1", "column 2"], 3, 0)


def test_a_txt_file_without_a_header_is_one_text_a_line(read):
    texts = ["Lovely staff", '"Cold soup, slow service', "text", 'a;b\t"c"']
    table = read("\n\n".join(texts), "t.txt")
    assert (table.columns, table.cells) == (["text"], [[text] for text in texts])
    assert read("text\nCold soup, slow\nFine\n", "t.txt").cells == [["Cold soup, slow"], ["Fine"]]
    assert read("a\tb\n1\t2\n", "t.txt", header_row=1).columns == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("да", encoding) for encoding in ("cp1251", "koi8_r", "cp866")),
        ("Καλημέρα", "cp1253"),
        ("שלום", "cp1255"),
        ("نعم", "cp1256"),
        ("很好吃", "gbk"),
        ("很好吃", "big5"),
        ("はい", "shift_jis"),
        ("はい", "iso2022_jp"),
        ("좋아요", "euc_kr"),
        ("Wrocław", "cp1250"),
    ],
)
def test_another_script_is_refused_until_its_encoding_is_named(read, text, encoding):
    content = f"id;text\n1;{text}\n".encode(encoding)
    with pytest.raises(SourceError, match="--encoding"):
        read(content)
    assert read(content, encoding=encoding).cells == [["1", text]]


@pytest.mark.parametrize(
    "text",
    ["é", "Größe", "ação", "þú", "hääyö", "¿Él?", "«\xa0à\xa0»", "5 m²", "20°C", "€€€", "n°1"],
)
def test_the_shortest_western_text_reads_and_is_shown(read, text):
    table = read(f"id;text\n1;{text}\n".encode("cp1252"))
    assert table.cells == [["1", text]]
    assert "As Windows-1252" in table.notes


def test_utf_8_with_a_stray_byte_is_not_taken_for_windows_1252(read):
    with pytest.raises(SourceError, match="--encoding"):
        read("id,text\n1,café\n2,Größe\n".encode() + b"3,caf\xe9\n")
