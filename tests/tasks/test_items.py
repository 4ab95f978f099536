"""Places, shown columns, candidates and known answers, from a table."""

import csv
import shutil

import pytest
from django.core.files import File
from django.core.management import CommandError, call_command
from PIL import Image

from games.catalog.models import Game
from games.design.jobs import delete_game, request_deletion
from games.imports import jobs
from games.imports import storing as importing
from games.jobs.models import Job
from games.tasks.models import Task, Upload
from tests.factories import GameFactory
from tests.imports.importing import run
from tests.playing import run_jobs
from tests.tasks.recordings import record

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def load(content, *options):
        (tmp_path / "table.csv").write_text(content)
        return run(tmp_path / "table.csv", *options)

    return load


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("139.7;35.7", "its lat, 139.7, is not between -90 and 90: are lat and lon swapped?"),
        ("45;181", "its lon, 181, is not between -180 and 180"),
        ("1e999;9", "its lat, 1e999, is not between -90 and 90"),
        ("nan;9", "its lat, 'nan', is not in decimal degrees, such as 45.46"),
        ("45;", "it has no lon"),
    ],
)
def test_a_place_is_in_decimal_degrees(load, cells, cause):
    result = load(f"id;Lat;LON\n1;45,5°;\N{MINUS SIGN}9,25\n2;{cells}\n")
    assert Task.objects.get().items == {"place": {"lat": 45.5, "lon": -9.25}}
    assert result.rejected == [f"Rejected line 3 (id 2): {cause}"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--show", "Truth"], "holds the known answers"),
        (["--show", "gold", "--truth-column", "Gold"], "cannot hold the known answers"),
        (["--show", "nmae"], "no column 'nmae' to show. Choose from: name, gold."),
        (["--kind", "candidates"], "no column 'candidates'"),
        (["--candidates-column", "name"], "Use --kind candidates"),
        (["--lat-column", "nord"], "no column 'nord'"),
    ],
)
def test_a_refused_option_makes_no_game(load, options, error):
    with pytest.raises(CommandError, match=error):
        load("id,text,name,gold,truth\n1,a,Rex,dog,dog\n", *options)
    assert not Game.objects.exists()


@pytest.mark.parametrize(("column", "name"), [("image", "dog.png"), ("audio", "dog.wav")])
def test_a_files_path_is_exported_and_never_shown(load, tmp_path, column, name):
    Image.new("RGB", (8, 8)).save(tmp_path / "dog.png")
    record(tmp_path / "dog.wav")
    table = f"id,{column}\n1,{name}\n"
    with pytest.raises(CommandError, match="files' paths"):
        load(table, "--show", column)
    load(table)
    game = Game.objects.get()
    call_command("export", game.slug, out=str(out := tmp_path / "out.csv"))
    assert next(csv.DictReader(out.read_text().splitlines()))[column] == name
    with pytest.raises(CommandError, match="files' paths"):
        load(f"id,text,{column}\n2,b,\n", "--show", column)
    assert game.hides(column)
    shutil.move(tmp_path / name, tmp_path / f"moved-{name}")
    assert not load(table.replace(name, f"moved-{name}")).rejected


def test_a_column_that_once_held_known_answers_is_never_shown(load):
    load("id,text,gold\n1,a,dog\n", "--truth-column", "gold")
    with pytest.raises(CommandError, match="holds the known answers"):
        load("id,text,gold\n2,b,cat\n", "--show", "gold")


@pytest.mark.parametrize(
    ("kind", "cell", "known", "bad"),
    [
        ("single", "CAT", "cat", "owl"),
        ("several", "Dog; cat", "cat | dog", "cat|owl"),
        ("several", "(none)", "(none)", "owl"),
        ("open", "Sea  Lion", "sea lion", "x" * 300),
        ("candidates", "rome", "Rome", "Paris"),
    ],
)
def test_known_answers_are_read_as_the_question_spells_them(load, kind, cell, known, bad):
    table = f"id,text,candidates,truth\n1,a,Rome|Milan,{cell}\n2,b,Rome|Milan,{bad}\n"
    labels = ["--labels", "cat,dog"] * (kind in ("single", "several"))
    result = load(table, "--kind", kind, *labels)
    task = Task.objects.get()
    assert task.game.kind.name(task.truth) == known
    assert ["(id 2)" in line for line in result.rejected] == [True]
    assert "Skipped 1" in load(table).out


def test_candidates_lose_their_order_and_their_repeats(load):
    table = 'id\ttext\tcandidates\n1\ta\tb| a |b|\n2\ta\t["x|y", 7]\n3\ta\t|\n4\ta\t[{}]\n'
    result = load(table, "--kind", "candidates")
    assert dict(Task.objects.values_list("name", "candidates")) == {
        "1": ["a", "b"],
        "2": ["7", "x|y"],
    }
    assert "no candidates" in result.rejected[0]
    assert "not a JSON list" in result.rejected[1]


def test_options_override_a_settings_file(load, tmp_path):
    (tmp_path / "game.toml").write_text('kind = "open"\nquestion = "Old?"\nround_size = 4\n')
    load("id,text\n1,a\n", "--preset", str(tmp_path / "game.toml"), "--question", "New?")
    assert Game.objects.values_list("kind_name", "question", "round_size").get() == (
        "open",
        "New?",
        4,
    )


def test_the_restaurants_become_a_map_game(shared_data, client):
    options = ["--show", "name", "--question", "What does it serve?", "--open"]
    assert not run(shared_data / "items" / "restaurants.csv", *options, slug="milan").rejected
    game = Game.objects.get()
    assert (game.tasks.count(), game.tasks_open, game.labels.count()) == (546, 224, 9)
    card = client.post(game.get_absolute_url(), {"play": ""}, follow=True).text
    assert '<place-map role="group" aria-label="Map" data-lat="45.' in card
    assert card.count("<dt>") == card.count("<dt>Name</dt>") == 1


def start_upload(tmp_path):
    record(tmp_path / "source" / "call.mp3")
    for n in range(3):
        Image.new("L", (8, 8), n).save(tmp_path / "source" / f"{n}.png")
    shutil.make_archive(tmp_path / "all", "zip", tmp_path / "source")
    with (tmp_path / "all.zip").open("rb") as file:
        upload = jobs.receive_upload(GameFactory(), File(file, "all.zip"))
    run_jobs()
    upload.refresh_from_db()
    jobs.advance(upload, Upload.State.IMPORTING, {})
    return upload


def test_an_upload_takes_recordings(tmp_path):
    upload = start_upload(tmp_path)
    assert ["call.mp3", "", "call.mp3", ""] in upload.report["rows"]
    run_jobs()
    assert list(upload.game.tasks.get(name="call.mp3").items) == ["audio"]


@pytest.mark.parametrize("batch", [1, 2])
@pytest.mark.parametrize("gone", [False, True])
def test_a_game_deleted_during_its_import_leaves_no_file_and_no_failed_job(
    tmp_path, settings, monkeypatch, batch, gone
):
    game, prepare, calls = start_upload(tmp_path).game, importing.prepare_rows, []

    def prepare_then_delete(*arguments):
        calls.append(prepare(*arguments))
        if len(calls) == batch:
            request_deletion(game)
            if gone:
                delete_game(game.pk)
        return calls[-1]

    monkeypatch.setattr(importing, "IMAGE_BATCH", 2)
    monkeypatch.setattr(importing, "prepare_rows", prepare_then_delete)
    run_jobs(), run_jobs()
    assert not Game.objects.exists()
    assert not Job.objects.exclude(error="").exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.*"))
