"""An export of a large game during play, scaled down."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.db import connection

from games.datasets import exports as exporting
from games.datasets import jobs
from games.datasets.exports import export_game
from games.datasets.jobs import status_of_export
from games.datasets.models import Export
from games.jobs import running
from games.jobs.models import Job
from games.jobs.status import JobStatus
from games.rounds.models import Card, Round
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import play_out, play_round, run_jobs
from tests.services import wait_for


def elsewhere(work):
    """On another connection. If the export held a lock, this would time out."""

    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as thread:
        return thread.submit(run).result()


@pytest.fixture
def small_pages(monkeypatch):
    def use(rows):
        monkeypatch.setattr("games.datasets.labels.PAGE", rows)
        monkeypatch.setattr("games.tables.writing.BATCH", rows)
        monkeypatch.setattr("games.datasets.answers.ROUNDS_A_PAGE", max(1, rows // 10))

    return use


@pytest.mark.django_db
@pytest.mark.parametrize("what", ["labels", "answers", "bundle"])
def test_play_goes_on_between_pages_and_stays_out_of_the_file(tmp_path, small_pages, what):
    small_pages(2)
    game, before, during = make_game(), tmp_path / "before", tmp_path / "during"
    play_round(game)
    play_round(game)
    export_game(game, what, before)

    def play(step, done, total):
        if done:
            elsewhere(lambda: play_out(game))

    export_game(game, what, during, progress=play)
    assert game.tasks_open == 0
    if what == "bundle":
        assert ZipFile(during).read("SHA256SUMS") == ZipFile(before).read("SHA256SUMS")
    else:
        assert during.read_bytes() == before.read_bytes()


@pytest.mark.django_db
def test_progress_can_be_read_while_the_snapshot_is_open(monkeypatch, small_pages):
    small_pages(3)
    monkeypatch.setattr(running, "REPORT_SECONDS", 0.01)
    export, write_csv = jobs.request_export(make_game(), "labels"), exporting.WRITERS["csv"]
    seen = Job.objects.filter(state="running", done=3, total=8)

    def write_slowly(table, path):
        rows = [next(table.rows) for _ in range(4)]
        wait_for(lambda: elsewhere(seen.exists))
        return write_csv(table._replace(rows=[*rows, *table.rows]), path)

    monkeypatch.setitem(exporting.WRITERS, "csv", write_slowly)
    run_jobs()
    assert status_of_export(Export.objects.get(pk=export.pk)) == JobStatus("done", done=8, total=8)


def answered_game(size):
    game, player = make_game(tasks=0, controls=0), PlayerFactory()
    fill(game, size)
    times = dict.fromkeys(["dealt_at", "active_at", "closed_at"], game.changed_at)
    rounds = Round.objects.bulk_create(
        Round(game=game, player=player, size=10, controls_due=0, number=n + 1, **times)
        for n in range(size // 10)
    )
    same = {"outcome": "answered", "label": min(game.label_names), "control": False}
    Card.objects.bulk_create(
        Card(round=rounds[n // 10], position=n % 10, task=task, player=player, **same)
        for n, task in enumerate(game.tasks.all())
    )
    return game


@pytest.mark.django_db
@pytest.mark.slow
def test_memory_does_not_grow_with_the_game(tmp_path, small_pages):
    small_pages(100)
    small, large = answered_game(300), answered_game(3000)

    def peak(game, what, format):
        tracemalloc.start()
        try:
            assert export_game(game, what, tmp_path / "out", format).rows == game.tasks_total
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    for choice in [("labels", "jsonl"), ("answers", "csv"), ("answers", "parquet")]:
        assert peak(large, *choice) < 2 * peak(small, *choice)
