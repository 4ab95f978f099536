"""A file is known by its content, so batches add up."""

from itertools import permutations

import pytest
from django.core.management import CommandError
from PIL import Image

from games.catalog.models import Game
from games.imports.formats import read_source
from games.imports.planning import plan_import
from games.imports.storing import run_import
from games.tasks.models import Task
from tests.factories import GameFactory
from tests.imports.importing import controls, picture, pictures, run, truths, write

pytestmark = pytest.mark.django_db


def card(month):
    return {f"{month}/IMG_{n}.png": picture(f"{month} {n}") for n in range(2)}


@pytest.mark.parametrize("order", [*permutations(["may", "june", "both"])], ids="-".join)
def test_cards_with_the_same_names_add_up_in_any_order(tmp_path, order):
    files = {"may": card("May"), "june": card("June"), "both": card("May") | card("June")}
    for name in order * 2:
        assert not run(write(tmp_path / f"{name}.zip", files[name]), "--labels=a,b").rejected
    assert Task.objects.count() == 4


def test_a_new_file_under_a_taken_path_gets_its_sources_name(tmp_path):
    for seed in range(3):
        result = run(write(tmp_path / "DCIM", {"1.png": picture(seed)}))
    assert set(truths()) == {"1.png", "DCIM/1.png", "DCIM (2)/1.png"}
    assert "longer ids, such as DCIM (2)/1.png" in result.out
    assert "Skipped 1 " in run(tmp_path / "DCIM").out


def test_a_renamed_photo_is_skipped_and_so_is_one_whose_tags_were_edited(tmp_path):
    run(write(tmp_path / "a", {"1.jpg": picture(1, "JPEG"), "2.png": picture(2)}))
    (exif := Image.Exif())[270] = "a fox"
    again = {"1.jpg": picture(1, "JPEG", exif=exif), "fox.png": picture(2)}
    assert "Skipped 2 " in run(write(tmp_path / "b", again)).out
    assert set(truths()) == {"1.jpg", "2.png"}


def test_tasks_without_a_fingerprint_are_known_after_their_folder_has_moved(tmp_path):
    run(write(tmp_path / "may.zip", card("May")), "--labels=a,b")
    Task.objects.update(fingerprint="")  # This is how 0.1.0 left them.
    assert "Added 2 " in run(write(tmp_path / "both.zip", card("May") | card("June"))).out
    assert Task.objects.count() == 4


def test_of_copies_the_one_with_a_known_answer_is_kept_and_the_others_are_named(tmp_path):
    names = ["a.png", "cat/b.png"]
    result = run(write(tmp_path / "in", dict.fromkeys(names, picture(0))))
    assert truths() == {"cat/b.png": "cat"}
    assert result.rejected == ["Rejected a.png: it is a copy of cat/b.png"]


def test_copies_with_different_known_answers_make_no_control(tmp_path):
    copies = dict.fromkeys(["cat/b.png", "dog/c.png"], picture(0))
    result = run(write(tmp_path / "in", copies), "--labels=cat,dog")
    assert truths() == {"cat/b.png": ""}
    assert "'cat' and not 'dog', so neither answer is used" in result.rejected[0]
    write(tmp_path / "mended", {"cat/b.png": picture(0)})
    run(tmp_path / "mended", "--update")
    assert truths() == {"cat/b.png": "cat"}


def test_a_retagged_photo_is_known_under_any_name_and_from_any_card(tmp_path):
    for card, seed in ("May", 1), ("June", 2):
        run(write(tmp_path / card, {"1.jpg": picture(seed, "JPEG")}), "--labels=cat,dog")
    (exif := Image.Exif())[270] = "a cat"
    tagged = {
        "cat/tom.jpg": picture(1, "JPEG", exif=exif),
        "1.jpg": picture(2, "JPEG", exif=exif, comment="seen"),
    }
    run(write(tmp_path / "sorted.zip", tagged), "--update")
    assert truths() == {"1.jpg": "cat", "June/1.jpg": ""}


def test_an_edited_caption_does_not_add_its_photo_again(tmp_path):
    folder = write(tmp_path / "in", pictures("a.png", "b.png"))
    for caption in "one", "One":
        result = run(write(folder, {"t.csv": f"image,text\na.png,{caption}\nb.png,two"}))
    assert "with a different text" in result.rejected[0]
    assert Task.objects.count() == 2


def test_a_new_text_file_under_an_old_name_is_added(tmp_path):
    for text in "one", "two":
        run(write(tmp_path / text, {"a.txt": text, "b.txt": "same"}))
    assert set(truths()) == {"a.txt", "b.txt", "two/a.txt"}


def test_splits_that_each_number_their_rows_are_not_cut_to_one(tmp_path):
    folder = write(tmp_path / "in", {"train.csv": "id,text\n0,a", "test.csv": "id,text\n0,b"})
    with pytest.raises(CommandError, match=r"both have the id '0'.*--id-column"):
        run(folder)
    assert "Added 2 " in run(folder, "--id-column=").out


def test_rows_that_repeat_without_ids_are_counted_in_a_note(table):
    assert "1 of them repeat" in run(table("text,worker\na,x\na,y\nb,x\n")).out


def test_rows_with_their_own_ids_or_texts_may_share_a_picture(tmp_path):
    tables = {"ids.csv": "id,image\n1,a.png\n2,a.png", "texts.csv": "image,text\na.png,x\na.png,y"}
    folder = write(tmp_path / "in", pictures("a.png") | tables)
    for name in [*tables, *tables]:
        assert not run(folder / name).rejected
    assert Task.objects.count() == 4
    write(folder, {"a.png": picture("another")})
    write(folder, {"ids.csv": "id,image\n1,a.png\n3,a.png"})
    assert "with a different image" in run(folder / "ids.csv").rejected[0]


def test_a_photo_that_is_moved_to_a_labels_folder_becomes_a_control(tmp_path):
    run(write(tmp_path / "a", pictures("1.png", "2.png")), "--labels=cat,dog")
    run(write(tmp_path / "b", {"cat/tom.png": picture("1.png")}), "--update")
    assert truths() == {"1.png": "cat", "2.png": ""}


def test_two_cards_that_are_imported_at_once_both_arrive(tmp_path):
    game = GameFactory(slug="pets")
    seeds = {"one": 1, "two": 2, "same": 2}
    folders = [write(tmp_path / name, {"cat/1.png": picture(n)}) for name, n in seeds.items()]
    plans = [plan_import(Game.objects.get(), read_source(f, ["cat"])) for f in folders]
    assert [run_import(plan).added for plan in plans] == [1, 1, 0]
    assert controls() == {"cat": 2}
    assert all(task.image.storage.exists(task.image.name) for task in game.tasks.all())


def test_rows_without_ids_are_known_again_wherever_they_stand(table):
    run(table("text,truth\nGood,cat\nBad,\nGood,\n"))
    assert "Added 1 task " in run(table("text,truth\nNew,\nGood,cat\nGood,\nBad,\n")).out
    assert sorted(Task.objects.values_list("text", flat=True)) == ["Bad", "Good", "Good", "New"]


def test_row_numbers_replace_ids_that_repeat(table):
    run(table("id,text\n1,a\n\n1,b\n"), "--row-numbers")
    rows = Task.objects.order_by("name").values_list("name", "text", "data")
    assert list(rows) == [("1", "a", {"id": "1"}), ("2", "b", {"id": "1"})]


def test_no_ids_are_made_up_beside_a_column_that_may_hold_them(table):
    source = table("HITId,user_id,text\nH1,u,a\nH2,u,b\n")
    with pytest.raises(CommandError, match="'hitid' may hold ids"):
        run(source)
    assert "Added 2 " in run(source, "--id-column=").out
    assert "Skipped 2 " in run(table("user_id,text\nu,a\nu,b\n")).out


def test_a_second_card_whose_sheet_uses_the_same_ids_is_told_the_way_on(tmp_path):
    sheet = {"t.csv": "id,image\n1,a.png"}
    run(write(tmp_path / "May", sheet | {"a.png": picture(1)}))
    june = write(tmp_path / "June", sheet | {"a.png": picture(2)})
    with pytest.raises(CommandError, match=r"new batch.*--id-column"):
        run(june)
    for card in june, tmp_path / "May":
        run(card, "--id-column=", "--update")
    assert Task.objects.count() == 2
