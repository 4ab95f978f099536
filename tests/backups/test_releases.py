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
