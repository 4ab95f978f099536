"""small_team_0.1.0/ has one site of that release, as a data folder and as a backup.

Five simulated players, right 97% of the time, played all 80 tasks of three games with four
controls: "paper", "adaptive", and "switched" from the first rule to the second. In "tablet", four
took turns on one device. results.json has each task's result and each player's points.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.services import Site, postgres_server

STORED = Path(__file__).with_name("small_team_0.1.0")
VERIFY = """
import io
from django.core.management import call_command
call_command("verify", stdout=io.StringIO())
"""
RESULTS = """
import json
tasks = sorted(Task.objects.values_list("name", "status", "label", "pool"))
points = sorted(Participant.objects.values_list("pk", "points"))
print(json.dumps({"tasks": tasks, "points": points}))
"""
RECOMPUTE = """
from games.aggregation.jobs import recompute_game
for game in Game.objects.all():
    recompute_game(game.pk)
"""
CHANGE_RULE = """
from games.aggregation.jobs import confirm, propose
from tests.playing import run_jobs
game = Game.objects.get(slug="{}")
change = propose(game, "rule", game.pk, {})
run_jobs()
confirm(change, None)
run_jobs()
print(Game.objects.get(pk=game.pk).tasks_solved)
"""
PLAY_TEN_MORE_TASKS = """
from games.tasks.adding import add_tasks
from tests.playing import play_round
game = Game.objects.get(slug="paper")
add_tasks(game, [Task(name=f"new {n}", text="cat") for n in range(10)])
for participant in 3 * list(game.participants.all()):
    play_round(game, participant.player)
print(game.tasks.filter(name__startswith="new", status="solved").count())
"""


@pytest.fixture(scope="module")
def restored_folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("restored") / "site", migrated=False)
    site.run("restore", STORED / "site.tar")
    return site.folder


@pytest.fixture
def site(new_site, restored_folder):
    shutil.copytree(restored_folder, new_site.folder)
    return new_site


def check_unchanged(site):
    stored = json.loads((STORED / "results.json").read_text())
    assert json.loads(site.python(VERIFY + RECOMPUTE + RESULTS)) == stored


def test_an_upgrade_of_the_data_folder_changes_no_label_and_no_points(new_site):
    new_site.folder.mkdir()
    subprocess.run(["tar", "-xf", STORED / "data_folder.tar.xz", "-C", new_site.folder], check=True)
    new_site.run("verify")  # Any command upgrades it.
    check_unchanged(new_site)


def test_nor_does_a_restore_of_the_backup(site):
    check_unchanged(site)


def test_nor_does_it_on_postgres(tmp_path):
    with postgres_server(migrated=False) as url:
        site = Site(tmp_path / "site", DATABASE_URL=url)
        site.run("restore", STORED / "site.tar")
        check_unchanged(site)


@pytest.mark.parametrize(
    ("slug", "change"), [("paper", ""), ("paper", "rule_name='adaptive'"), ("switched", "")]
)
def test_a_change_of_rule_rescues_a_game_that_was_stuck(slug, change, site):
    assert int(site.python(CHANGE_RULE.format(slug, change) + VERIFY)) >= 76


def test_play_goes_on_after_the_upgrade(site):
    assert int(site.python(PLAY_TEN_MORE_TASKS + VERIFY)) == 10
