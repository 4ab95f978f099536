"""A site that release 0.1.0 made, with three games.

`photos` has pictures beside places, and a published bundle. Its tasks are `kept`, `flagged`,
`withdrawn-before` the bundle was written, and `withdrawn-after` it, which has a recording too.
`places` has only places, and `texts` only texts.
"""

from pathlib import Path

import pytest

from tests.services import Site

BACKUP = Path(__file__).parents[1] / "backups/releases/0.1.0/items.tar"
FILES_SERVED = """
from django.test import Client
for task in Task.objects.filter(game__slug="photos").order_by("name"):
    names = [task.image.name, *filter(None, [task.items.get("audio")])]
    print(task, *(Client(SERVER_NAME="localhost").get(f"/media/{n}").status_code for n in names))
"""
PLACES_SHOWN = """
from games.tasks.showing import shown_task
for game in Game.objects.order_by("slug"):
    task = game.tasks.exclude(status="withdrawn").first()
    print(game.slug, game.show_place, shown_task(game, task)["kinds"])
"""


@pytest.fixture(scope="module")
def old_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("old") / "site", migrated=False)
    site.run("restore", BACKUP)
    return site


def test_the_files_of_tasks_that_were_withdrawn_then_are_not_served(old_site):
    assert old_site.python(FILES_SERVED).splitlines() == [
        "flagged 200",
        "kept 200",
        "withdrawn-after 404 404",
        "withdrawn-before 404",
    ]


def test_staff_are_told_what_a_bundle_that_was_published_then_holds(old_site, tmp_path):
    said = old_site.run("export", "photos", "--out", tmp_path / "new.zip")
    assert "holds 1 task since withdrawn and 1 task flagged and not reviewed" in said.stderr
    assert "Wrote a bundle of 1 task" in said.stdout


def test_only_a_game_that_showed_places_beside_other_items_goes_on_doing_so(old_site):
    assert old_site.python(PLACES_SHOWN).splitlines() == [
        "photos True ['place']",
        "places False ['place']",
        "texts False []",
    ]
