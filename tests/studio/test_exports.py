import pytest
from django.core.management import call_command

from games.datasets.jobs import request_export, tidy_exports
from games.jobs.models import Job
from tests.factories import make_game
from tests.playing import play_out, run_jobs


def page_of(game):
    return f"/admin/games/{game.pk}/exports/"


@pytest.mark.parametrize(("what", "format"), [("labels", "csv"), ("answers", "parquet")])
def test_a_job_writes_the_same_file_as_the_command(admin_client, tmp_path, what, format):
    game = make_game()
    play_out(game)
    waiting = admin_client.post(page_of(game), {"what": what, "format": format}, follow=True)
    download = f"{page_of(game)}{game.exports.get().pk}/"
    assert "waiting.js" in waiting.text
    assert download not in waiting.text
    assert admin_client.get(download).status_code == 404

    run_jobs()
    ready = admin_client.get(page_of(game))
    assert "waiting.js" not in ready.text
    assert download in ready.text
    call_command(
        "export", game.slug, "--what", what, "--format", format, "--out", tmp_path / "out.csv"
    )
    assert admin_client.get(download).getvalue() == (tmp_path / "out.csv").read_bytes()


def test_a_failed_export_says_why_and_the_last_good_one_stays(admin_client):
    game = make_game()
    good = request_export(game, "labels")
    run_jobs()
    request_export(game, "labels")
    Job.objects.update(state=Job.State.FAILED, error="No space left")
    tidy_exports()
    page = admin_client.get(page_of(game))
    assert "No space left" in page.text
    assert f"{page_of(game)}{good.pk}/" in page.text
    assert "waiting.js" not in page.text


def test_an_export_is_reached_only_through_its_own_game(admin_client):
    export = request_export(game := make_game(), "labels")
    run_jobs()
    assert admin_client.get(f"{page_of(make_game())}{export.pk}/").status_code == 404
    assert admin_client.post(page_of(game), {"what": "passwords"}).status_code == 400


def test_the_page_shows_how_far_an_export_has_come(admin_client):
    request_export(game := make_game(), "labels")
    Job.objects.update(state="running", done=30, total=120)
    assert "labels.csv: 25%" in admin_client.get(page_of(game)).text
