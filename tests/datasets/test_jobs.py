from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import storages
from django.utils import timezone

from games.datasets import jobs
from games.datasets.jobs import request_export, status_of_export, tidy_exports, write_export
from games.datasets.publishing import publish
from tests.datasets.games import files_of, picture_game, write_bundle
from tests.factories import make_game
from tests.playing import run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def storage_without_paths(settings):
    private = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"private": private}


def stored():
    return storages["private"].listdir("exports")[1]


def age(game, **time):
    game.exports.update(finished_at=timezone.now() - timedelta(**time))


@pytest.mark.parametrize(
    ("what", "format", "field"),
    [("links", "csv", "what"), ("labels", "zip", "format"), ("labels", "geojson", "format")],
)
def test_a_bad_choice_names_its_field(what, format, field):
    with pytest.raises(ValidationError) as refusal:
        request_export(make_game(), what, format)
    assert list(refusal.value.message_dict) == [field]


def test_two_runs_at_once_leave_one_file(monkeypatch):
    export, export_game = request_export(make_game(), "labels"), jobs.export_game

    def overtaken(*args):
        monkeypatch.setattr(jobs, "export_game", export_game)
        write_export(export.pk)
        return export_game(*args)

    monkeypatch.setattr(jobs, "export_game", overtaken)
    write_export(export.pk)
    export.refresh_from_db()
    assert (status_of_export(export).state, export.rows, len(stored())) == ("done", 8, 1)
    assert len(export.open().read()) == export.size


def test_a_failure_is_told_and_stores_nothing(settings):
    game = picture_game()
    (image := game.tasks.get(name="NA").image).storage.delete(image.name)
    export = write_bundle(game, media=True)
    assert (status_of_export(export).state, export.file) == ("failed", "")
    assert "task 'NA' is missing" in export.error
    assert not list(settings.SCRATCH_DIR.iterdir())


def test_exports_expire_by_count_and_age_but_never_while_fresh(monkeypatch):
    monkeypatch.setattr(jobs, "MOST_KEPT", 2)
    game = make_game()
    for _ in range(4):
        request_export(game, "labels")
        run_jobs()
    assert len(stored()) == game.exports.count() == 4
    age(game, hours=2)
    request_export(game, "labels")
    run_jobs()
    assert len(stored()) == game.exports.count() == 2
    age(game, days=8)
    tidy_exports()
    assert len(stored()) == game.exports.count() == 0


def test_a_published_bundle_never_expires():
    publish(write_bundle(game := picture_game()))
    age(game, days=800)
    tidy_exports()
    assert "README.md" in files_of(game.exports.get())
