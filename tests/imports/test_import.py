import subprocess
from collections import Counter
from subprocess import PIPE

import pytest
from django.core.management import CommandError
from PIL import ExifTags, Image

from games.catalog.models import MAX_LABELS, Game
from games.imports import pictures
from games.imports import storing as importing
from games.rounds.dealing import deal_round
from games.tasks.models import Task
from tests.factories import GameFactory, PlayerFactory
from tests.imports.importing import controls, run, truths

pytestmark = pytest.mark.django_db

PETS = "id,text,truth\n" + "".join(f"{n},pet {n},{('cat', 'dog')[n % 2]}\n" for n in range(40))


def truncate(path):
    path.write_bytes(path.read_bytes()[:700])


@pytest.mark.parametrize(
    ("encoding", "delimiter"),
    [("utf-8", ","), ("utf-8-sig", ","), ("utf-16", "\t"), ("cp1252", ","), ("utf-8", ";")],
)
def test_every_encoding_gives_the_same_tasks(table, encoding, delimiter):
    result = run(table("id,text\n007,Tübingen\n".replace(",", delimiter), encoding))
    assert list(Task.objects.values_list("name", "text")) == [("007", "Tübingen")]
    assert encoding.removesuffix("-sig") in result.out


@pytest.mark.parametrize("header", ["id,Sentence", "key,text", "Key;Sentence"])
def test_a_missing_column_is_refused_with_those_found(table, header):
    found = header.lower().replace(";", ",").replace(",", ", ")
    with pytest.raises(CommandError, match=f"Columns found: {found}"):
        run(table(f"{header}\n1,a\n"))
    assert not Game.objects.exists()


def test_options_map_columns_and_word_the_game(table):
    options = ["--id-column=key", "--text-column=SENTENCE", "--truth-column=kind"]
    run(table("Key,Sentence,Kind,Site\n1,a,cat,007\n"), *options, "--name=P", "--question=Q?")
    task = Task.objects.get()
    assert (task.name, task.text, task.data) == ("1", "a", {"kind": "cat", "site": "007"})
    assert task.truth == task.label == task.game.labels.get().key
    assert (task.game.name, task.game.question, task.game.columns) == ("P", "Q?", ["kind", "site"])


def test_the_summary_says_what_was_added_in_plain_sentences(table):
    lines = run(
        table("id,text,truth\n1,Purrs,cat\n2,Barks,\n"), "--labels=cat,dog"
    ).out.splitlines()
    assert lines[:4] == [
        "Added 2 tasks to pets: 1 for players to solve, and 1 control with a known answer.",
        "Skipped 0 that the game already has. Rejected 0.",
        "Labels: cat (1 control), dog (0 controls).",
        "A player will have seen every control after about 1 round, and then gets repeats.",
    ]


def test_an_import_stopped_half_way_ends_like_one_that_was_not(table, monkeypatch):
    insert = importing.insert_tasks

    def stop_after_two_batches(game, tasks):
        if game.tasks.count() == 20:
            raise KeyboardInterrupt
        return insert(game, tasks)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "BATCH", 10)
        patch.setattr(importing, "insert_tasks", stop_after_two_batches)
        with pytest.raises(CommandError, match="Stopped"):
            run(table(PETS), "--controls=5")
    assert "Skipped 20 " in run(table(PETS), "--controls=5").out
    run(table(PETS), "--controls=5", slug="whole")
    assert truths() == truths("whole")
    assert controls() == {"cat": 5, "dog": 5}
    game = Game.objects.get(slug="pets")
    assert (game.tasks.count(), game.tasks_total, game.tasks_open) == (40, 30, 30)


def test_a_full_disk_leaves_no_game_and_no_file(folder, monkeypatch, settings):
    store, room = pictures.store_image, [1, 2]

    def store_two(content, *_):
        if not room:
            raise OSError("No space left on device")
        room.pop()
        return store(content)

    monkeypatch.setattr(importing, "CORES", 1)
    monkeypatch.setattr(pictures, "store_image", store_two)
    with pytest.raises(CommandError, match="No space left"):
        run(folder("1.jpg", "2.jpg", "3.jpg"))
    assert not Game.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.jpg"))


@pytest.mark.parametrize("options", [["--folder-labels"], ["--labels=cat,dog"]])
def test_images_are_named_by_their_paths(folder, options):
    names = {"siteA/IMG_1.jpg", "siteB/IMG_1.jpg", "a #1 é.jpg"}
    run(folder(*names), *options)
    assert set(truths()) == names
    assert controls() == ({"siteA": 1, "siteB": 1} if "--folder-labels" in options else {})


def test_a_phone_photo_is_served_upright_without_tags(tmp_path):
    photo, exif = Image.new("RGB", (64, 32)), Image.Exif()
    photo.paste("white", (0, 0, 32, 32))
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 31.0, 0.0)}
    photo.save(tmp_path / "photo.jpg", exif=exif)
    run(tmp_path)
    with Image.open(Task.objects.get().image.path) as image:
        assert image.size == (32, 64)
        assert image.getpixel((16, 8))[0] > 200 > image.getpixel((16, 56))[0]
        assert not image.getexif()


def test_a_truncated_image_is_named_and_the_rest_are_kept(folder):
    source = folder(*(f"{n}.jpg" for n in range(10)))
    truncate(source / "3.jpg")
    (line,) = run(source).rejected
    assert "3.jpg" in line
    assert "truncated" in line
    assert Task.objects.count() == 9


def test_litter_is_ignored_and_other_files_are_named(folder):
    source = folder("cat/1.jpg", "__MACOSX/cat/._1.jpg", ".cache/1.png", "unlabelled/2.png")
    for name in (".DS_Store", "cat/Thumbs.db", "notes.txt"):
        (source / name).write_text("x")
    (line,) = run(source).rejected
    assert "notes.txt" in line
    assert truths() == {"cat/1.jpg": "cat", "unlabelled/2.png": ""}


def test_nested_folders_need_labels(folder):
    source = folder("train/Cat/1.jpg", "dog/2020/2.jpg", "train/3.jpg", "cat/dog/4.jpg")
    with pytest.raises(CommandError, match="--labels"):
        run(source)
    (line,) = run(source, "--labels=cat,dog").rejected
    assert "cat/dog/4.jpg" in line
    assert truths() == {"train/Cat/1.jpg": "cat", "dog/2020/2.jpg": "dog", "train/3.jpg": ""}


def test_a_broken_image_takes_no_controls_place(folder):
    source = folder(*(f"cat/{n}.jpg" for n in range(10)))
    for n in range(7):
        truncate(source / f"cat/{n}.jpg")
    for _ in range(2):
        run(source, "--controls=2")
        assert controls() == {"cat": 2}


def test_a_tables_images_cannot_leave_its_folder(table, folder, tmp_path):
    source = folder("in/1.png", "../secret.png")
    (source / "link.png").symlink_to(tmp_path / "secret.png")
    paths = ["in\\1.png", "../secret.png", tmp_path / "secret.png", "link.png", "gone.png"]
    result = run(table("image\n" + "\n".join(map(str, paths))))
    assert list(truths()) == ["in\\1.png"]
    assert ["leads outside" in line for line in result.rejected] == [True, True, True, False]
    assert "no file" in result.rejected[-1]


def test_each_bad_row_is_named_with_its_cause(table):
    causes = {
        "1,again,": "line 2 has the same id",
        ",a,": "no id",
        "x" * 501 + ",a,": "longer than 500",
        "2,,": "no text",
        "3,a,bird": "'bird' is not one of the labels",
        "4,a\0,": "NUL",
        "5,a,b,c": "this row 4",
        '6,"a,': "quote",
    }
    result = run(
        table("\n".join(["id,text,truth", "1,a,", *causes, "7,a,cat"])), "--labels=cat,dog"
    )
    assert truths() == {"1": "", "7": "cat"}
    for number, (line, cause) in enumerate(zip(result.rejected, causes.values(), strict=True), 3):
        assert f"line {number}" in line
        assert cause in line
    assert "Rejected 8." in result.out


def test_labels_match_whatever_their_case_spacing_and_form(table):
    run(table("id,text,truth\n1,a,CAFÉ  NOIR\n2,a,café noir\n3,a,cafe\u0301 noir\n4,a,café noir\n"))
    assert controls() == {"café noir": 4}


def test_an_existing_game_gains_labels_only_when_they_are_named(table):
    game = GameFactory(slug="pets")
    source = table("id,text,truth\n1,a,Dog\n2,a,bird\n")
    assert len(run(source).rejected) == 1
    run(source, "--labels=bird")
    assert [label.name for label in game.labels.all()] == ["cat", "dog", "bird"]
    assert truths() == {"1": "dog", "2": "bird"}


def test_the_advice_for_a_game_of_controls_alone_works(table):
    with pytest.raises(CommandError, match="--controls N"):
        run(table(PETS), "--open")
    assert "/games/pets/" in run(table(PETS), "--controls=3", "--open").out
    run(table(PETS))
    game = Game.objects.get()
    assert (game.state, game.tasks_open, controls()) == ("open", 34, {"cat": 3, "dog": 3})
    opened = game.tasks.filter(pool="open", status="open", label="")
    assert Counter(task.data["truth"] for task in opened) == {"cat": 17, "dog": 17}


def test_tasks_keep_their_roles_once_the_game_is_played(table):
    run(table(PETS), "--controls=3", "--open")
    before = truths()
    deal_round(Game.objects.get(), PlayerFactory())
    assert "keep their roles" in run(table(PETS), "--controls=9").out
    assert truths() == before


def test_a_sorted_source_is_shuffled_across_batches(table, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 10)
    run(table(PETS), "--controls=0")
    first = Task.objects.order_by("seq").values_list("name", flat=True)[:10]
    assert {int(name) // 20 for name in first} == {0, 1}


def test_a_dry_run_checks_images_and_stores_nothing(folder, settings):
    source = folder("cat/1.jpg", "cat/2.jpg")
    truncate(source / "cat/2.jpg")
    result = run(source, "--dry-run", "--open")
    assert "Would add 1 task " in result.out
    assert len(result.rejected) == 1
    assert not Game.objects.exists()
    assert not settings.MEDIA_ROOT.exists()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("id,text\n", [], "no row"),
        ("id,image\n1,gone.png\n", ["--labels=a,b"], "could be imported"),
        (PETS, ["--labels=cat,CAT"], "twice"),
        (PETS, ["--labels=" + "x" * 101], "cannot be a label"),
        (PETS, ["--labels=" + ",".join(map(str, range(MAX_LABELS + 1)))], "201 labels"),
        (PETS, ["--controls=-1"], "0 or more"),
        (PETS, ["--name=" + "x" * 101], "at most 100"),
        (PETS, ["--truth-column=kind"], "no column 'kind'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failed_import_leaves_no_game(table, content, options, cause):
    with pytest.raises(CommandError, match=cause):
        run(table(content), *options)
    assert not Game.objects.exists()


def test_users_text_stays_text_in_the_terminal(table):
    result = run(table("id,text,truth\n1,a,[/red]\x1b[2J\n\x1b[2J,,\n"))
    assert r"[/red]\x1b[2J" in result.out
    assert r"\x1b[2J" in result.rejected[0]


def test_public_data_imports(shared_data):
    run(shared_data / "items/requests.csv", "--controls=10", "--open")
    assert list(controls().values()) == [10] * 6
    run(shared_data / "items/aerial", "--controls=5", "--open", slug="aerial")
    assert list(controls("aerial").values()) == [5] * 8
    assert Task.objects.count() == 900 + 799


def test_a_second_run_restores_a_lost_picture(folder):
    run(source := folder("a.jpg"), "--labels", "cat,dog")
    image = Task.objects.get().image
    image.storage.delete(image.name)
    run(source)
    assert image.storage.exists(image.name)


def test_output_that_nobody_reads_costs_no_work_and_gives_no_traceback(site, table):
    command = [*site.command, "import", "pets", table(PETS), "--controls=3", "--open"]
    with subprocess.Popen(command, env=site.env, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert site.python("print(Game.objects.get().state)") == "open"
