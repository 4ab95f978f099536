"""Folders and ZIPs: which of their names become labels, and which of their tables are read."""

import pytest
from django.core.management import CommandError

from games.catalog.models import Game
from games.tasks.models import Task
from tests.imports.importing import controls, pictures, run, truths, write

pytestmark = pytest.mark.django_db


@pytest.fixture(params=["in", "in.zip"])
def source(request, tmp_path):
    return lambda files: write(tmp_path / request.param, files)


@pytest.mark.parametrize(
    ("names", "what"),
    [
        (["train", "Val"], "splits"),
        (["fold_1", "fox"], "splits"),
        (["cam01", "Cam 2"], "cameras or sites"),
        (["siteA", "site-north"], "cameras or sites"),
        (["B04", "C11"], "codes"),
        (["100EK113", "101_RECNX"], "memory cards"),
        (["2026-05-01", "June"], "dates"),
        (["images"], "any files"),
    ],
)
def test_folders_that_seem_to_be_no_labels_stop_the_import(tmp_path, names, what):
    folder = write(tmp_path / "in", pictures(*(f"{name}/1.png" for name in names)))
    with pytest.raises(CommandError, match=f"look like .*{what}.*--no-folder-labels"):
        run(folder)
    assert not Game.objects.exists()
    run(folder, "--no-folder-labels", slug="no")
    run(folder, "--folder-labels", slug="yes")
    assert (set(controls("no")), set(controls("yes"))) == (set(), set(names))


def test_labels_that_only_resemble_such_names_pass(tmp_path):
    names = ["camel", "cardinal", "7", "plate", "mayfly", "testudo", "grade 2", "camera"]
    run(write(tmp_path / "in", pictures(*(f"{name}/1.png" for name in names))))
    assert set(controls()) == set(names)


def test_a_column_of_splits_gives_no_labels_but_a_train_among_vehicles_does(table):
    with pytest.raises(CommandError, match="look like the splits"):
        run(table("id,text,truth\n1,a,train\n2,b,test\n"))
    run(table("id,text,truth\n1,a,train\n2,b,bus\n"))
    assert set(controls()) == {"train", "bus"}


def test_labels_are_found_inside_splits(source):
    run(source(pictures("train/cat/1.png", "val/dog/1.png", "test/1.png")))
    assert truths() == {"train/cat/1.png": "cat", "val/dog/1.png": "dog", "test/1.png": ""}


def test_text_files_are_tasks_unless_they_lie_beside_pictures(source):
    texts = {"good/1.txt": "Très bon\r\n".encode("cp1252"), "bad/2.txt": "Cold", "README.txt": "x"}
    assert "README.txt" in run(source(texts)).rejected[0]
    assert dict(Task.objects.values_list("text", "data__truth")) == {
        "Très bon": "good",
        "Cold": "bad",
    }
    run(source(texts | pictures("good/1.png")), slug="photos")
    assert truths("photos") == {"good/1.png": "good"}


def test_the_tables_of_each_split_are_read_as_one(source):
    tables = {
        "train/metadata.csv": "file_name,label,site\n1.png,cat,x",
        "test/metadata.csv": "site,file_name\ny,1.png\nz,gone.png",
    }
    result = run(source(tables | pictures("train/1.png", "test/1.png", "new.png")))
    assert truths() == {"train/1.png": "cat", "test/1.png": "", "new.png": ""}
    assert Task.objects.get(name="test/1.png").data["site"] == "y"
    assert Task.objects.get(name="new.png").data == {}
    assert "(in test/metadata.csv)" in result.rejected[0]
    assert "taken from the column 'label'" in result.out


def test_unlike_tables_are_joined_only_when_asked(source):
    tables = {"train.csv": "image,truth\n1.png,cat", "submission.csv": "image,truth\n2.png,dog"}
    folder = source(tables | pictures("images/1.png", "images/2.png"))
    with pytest.raises(CommandError, match=r"several tables: submission\.csv, train\.csv"):
        run(folder)
    run(folder, "--table=all")
    assert controls() == {"cat": 1, "dog": 1}


def test_files_that_a_table_leaves_out_stay_out_unless_asked_for(source):
    folder = source({"labels.csv": "image,truth\n1.png,cat"} | pictures("1.png", "people/2.png"))
    assert "--other-files" in run(folder).out
    assert truths() == {"1.png": "cat"}
    assert not run(folder, "--other-files").rejected
    assert truths() == {"1.png": "cat", "people/2.png": ""}


def test_tables_that_list_no_tasks_are_named_and_passed_over(source):
    tables = {"cameras.csv": "id,lat,lon\nA,45,9", "info.json": '{"a": [1], "b": {"c": 2}}'}
    result = run(source(tables | pictures("cat/1.png")))
    assert truths() == {"cat/1.png": "cat"}
    assert "were not used, as they seem to list no tasks: cameras.csv, info.json" in result.out


def test_a_table_that_names_files_in_a_column_of_its_own_is_not_passed_over(source):
    folder = source({"labels.csv": "img,species\n1.png,cat"} | pictures("1.png"))
    with pytest.raises(CommandError, match="'img' seems to name files"):
        run(folder)
    run(folder, "--image-column=img", "--truth-column=species")
    assert truths() == {"1.png": "cat"}


def test_a_table_may_leave_out_its_files_suffixes(source):
    files = {"labels.csv": "id,breed\na1,cat", "train/a1.xml": "<a/>"} | pictures("train/a1.png")
    run(source(files), "--image-column=id", "--truth-column=breed")
    assert truths() == {"a1": "cat"}


@pytest.mark.parametrize(
    ("sheet", "note"),
    [
        ("id,text,photo\n1,a,1.png", "players will not see: photo. Choose one with --image-column"),
        ("id,image,image2\n1,1.png,2.png", "will not see: image2. A task shows one image"),
        ('id,image\n1,"[""1.png"", ""2.png""]"', "only the first of several in 1 row"),
    ],
)
def test_images_that_players_will_not_see_are_named(tmp_path, sheet, note):
    folder = write(tmp_path / "in", {"tasks.csv": sheet} | pictures("1.png", "2.png"))
    assert note in run(folder / "tasks.csv").out


@pytest.mark.parametrize(
    ("name", "written", "given"), [("bjørn", "cp850", "cp850"), ("волк", "cp866", "cp1251")]
)
def test_a_zip_whose_names_are_in_a_dos_code_page_asks_for_it(tmp_path, name, written, given):
    stand_in = "X" * len(name)
    path = write(tmp_path / "in.zip", pictures(f"{stand_in}/1.png", "2.png"))
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode(written)))
    with pytest.raises(CommandError, match="--encoding"):
        run(path)
    run(path, f"--encoding={given}")
    assert controls() == {name: 1}


@pytest.mark.parametrize("name", ["unsup", "to_sort", "New folder (2)", "Photos from 2023"])
def test_a_folder_of_unsorted_files_is_no_label_unasked(tmp_path, name):
    with pytest.raises(CommandError, match="look like"):
        run(write(tmp_path / "in", pictures("cat/1.png", f"{name}/2.png")))


def test_records_beside_single_photos_are_no_tables(tmp_path):
    records = {f"{n}.png.json": f'{{"title": "{n}.png", "views": 3}}' for n in "ab"}
    run(write(tmp_path / "in", pictures("a.png", "b.png") | records))
    assert set(truths()) == {"a.png", "b.png"}


def test_hugging_faces_captions_come_with_their_pictures(tmp_path):
    files = pictures("a.png") | {"metadata.csv": "file_name,text\na.png,A cat"}
    assert not run(write(tmp_path / "in", files)).rejected
    assert set(truths()) == {"a.png"}
