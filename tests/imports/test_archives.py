import stat
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import pytest
from PIL import Image

from games.imports import archives
from games.imports import tables as source_tables
from games.imports.formats import read_source
from games.imports.sources import Options
from games.tables.errors import SourceError

Image.new("RGB", (8, 8)).save(picture := BytesIO(), "PNG")
PNG = picture.getvalue()


@pytest.fixture
def zipped(tmp_path):
    def write(*images, **tables):
        with ZipFile(tmp_path / "a.zip", "w") as archive:
            for name in images:
                archive.writestr(name, PNG)
            for name, content in tables.items():
                archive.writestr(f"{name}.csv", content)
        return tmp_path / "a.zip"

    return write


def truths(source):
    return {row.name: row.truth for row in source.rows}


def test_a_zipped_folder_reads_like_the_folder(zipped):
    source = read_source(
        zipped("p/cat/1.png", "p/e\u0301.png", "__MACOSX/p/._1.png", "p/.DS_Store")
    )
    assert truths(source) == {"cat/1.png": "cat", "é.png": ""}
    assert not source.problems
    assert source.read_image(source.rows[0]) == PNG


def test_a_top_folder_that_is_a_label_stays(zipped):
    assert truths(read_source(zipped("Cat/1.png"), ["cat"])) == {"Cat/1.png": "Cat"}


@pytest.mark.parametrize(("stand_in", "encoding"), [("XX.png", "utf-8"), ("X.png", "cp437")])
def test_names_not_marked_as_utf_8_are_read(zipped, stand_in, encoding):
    path = zipped(stand_in)
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), "ü.png".encode(encoding)))
    assert truths(read_source(path)) == {"ü.png": ""}


def test_no_path_or_link_leads_out(zipped):
    link = ZipInfo("link.png")
    link.external_attr = stat.S_IFLNK << 16
    source = read_source(zipped("1.png", "../2.png", "/3.png", "..\\4.png", link))
    assert truths(source) == {"1.png": ""}
    assert len(source.problems) == 4


def test_a_table_names_the_images(zipped):
    table = "image,truth\n1.PNG,cat\nb\\2.png,\n2.png,\n../a.zip,\n"
    path = zipped("a/1.png", "a/2.png", "b/2.png", labels=table)
    source = read_source(path)
    assert truths(source) == {"1.PNG": "cat", "b\\2.png": ""}
    for problem, cause in zip(source.problems, ["could be", "outside", "no row"], strict=True):
        assert cause in problem.cause
    assert len(read_source(path, options=Options(table="none")).rows) == 3


def test_of_several_tables_one_must_be_chosen(zipped):
    path = zipped("1.png", a="image\n1.png", b="image,truth\n1.png,cat")
    with pytest.raises(SourceError, match=r"a\.csv, b\.csv"):
        read_source(path)
    assert truths(read_source(path, options=Options(table="a.csv"))) == {"1.png": ""}


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (archives, "MAX_ENTRIES", "1 files"),
        (archives, "MAX_UNPACKED", "1 bytes"),
        (source_tables, "MAX_ROWS", "1 rows"),
    ],
)
def test_past_a_limit_the_archive_is_refused(zipped, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(SourceError, match=cause):
        read_source(zipped("1.png", "2.png", t="image\n1.png\n2.png"))


def test_a_zip_cut_short_is_refused(zipped):
    path = zipped("1.png")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(SourceError, match="cut short"):
        read_source(path)


def test_entries_are_counted_whatever_number_the_zip_claims(zipped, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    path = zipped("1.png", "2.png", "3.png")
    content = path.read_bytes()
    path.write_bytes(content[:-14] + b"\1\0\1\0" + content[-10:])
    monkeypatch.setattr(ZipInfo, "__init__", lambda *args: pytest.fail("An entry was parsed."))
    with pytest.raises(SourceError, match=r"a\.zip has more than 2 files"):
        read_source(path)


def test_advice_is_worded_for_the_command_or_the_page_and_the_files_own_words_stay(zipped):
    with pytest.raises(SourceError) as raised:
        read_source(zipped("1.png", list="key,text,paid with --cash\n1,a,b"))
    start = "list.csv has no column 'id', but 'key' may hold ids."
    start += " Columns found: key, text, paid with --cash."
    start, ignore = f"{start} Choose one, or none,", "To import the files alone, choose none"
    assert str(raised.value) == f"{start} with --id-column. {ignore} with --table."
    assert raised.value.on_page == f"{start} below. {ignore} below."
