"""Each folder of releases/ has a backup of simulated play, and its exports, by that release."""

import csv
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_what_a_release_stored_opens_whole(release, new_site, tmp_path):
    new_site.run("restore", release / "site.tar")
    new_site.run("verify")
    for what in ("labels", "answers"):
        out = tmp_path / f"{what}.csv"
        new_site.run("export", "numbers", "--what", what, "--out", out)
        then = rows(release / out.name)
        assert [{column: row[column] for column in then[0]} for row in rows(out)] == then != []


FINISH_JOBS = """
from django.test import Client
from games.jobs.running import run_job
from games.datasets.jobs import status_of_export

def show():
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(is_staff=True, is_superuser=True)[0])
    for upload in Upload.objects.order_by("name"):
        assert client.get(f"/admin/games/1/imports/{upload.pk}/").status_code == 200
        print(upload.state, end=" ")
    assert "No space left" in client.get("/admin/games/1/exports/").text
    print(*(status_of_export(export).state for export in Export.objects.order_by("pk")))

show()
for job in Job.objects.all():
    run_job(job.pk)
show()
"""


def test_uploads_and_exports_that_a_release_left_unfinished_go_on(new_site):
    new_site.run("restore", RELEASES[0] / "unfinished.tar")
    assert new_site.python(FINISH_JOBS).splitlines() == [
        "checking importing previewed done failed waiting",
        "previewed done previewed done failed done",
    ]
