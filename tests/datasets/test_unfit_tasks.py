"""Flagged and withdrawn tasks stay out of a bundle, and staff are told of one that got in."""

from io import StringIO

import pytest
from django.core.management import call_command
from PIL import Image

from games.aggregation.decisions import decide
from games.datasets.jobs import status_of_export
from games.datasets.publishing import Unfit, publish, unfit_in
from games.inference.decisions import Verb
from games.inference.state import Outcome
from games.tasks.adding import add_tasks
from games.tasks.images import store_image
from games.tasks.models import Task
from tests.api.calling import member
from tests.datasets.games import QUICK, files_of, link_game, picture_game, write_bundle
from tests.datasets.test_bundling import text_of
from tests.factories import GameFactory
from tests.playing import key, play_out, play_round

pytestmark = pytest.mark.django_db


@pytest.fixture
def game():
    """Finished, after one player flagged the task `rude`."""
    game = GameFactory(**QUICK)
    names = ("rude", "fine", "good")
    pictures = {name: store_image(Image.new("RGB", (8, 8))) for name in names}
    add_tasks(game, [Task(name=name, image=image) for name, image in pictures.items()])
    cat = key(game, "cat")
    play_round(game, choose=lambda card: Outcome.FLAGGED if card.task.name == "rude" else cat)
    play_out(game, lambda card: cat)
    return game


def export_by_command(game, folder):
    said = StringIO()
    call_command("export", game.slug, out=str(folder / "b.zip"), stdout=said, stderr=said)
    return said.getvalue()


def test_a_flagged_task_is_held_out_until_it_is_reviewed(game):
    task = game.tasks.get(name="rude")
    files = files_of(write_bundle(game, media=True))
    assert "rude" not in text_of(files)
    assert task.image.name not in text_of(files) + str(list(files))
    for fact in ("| tasks | 2 |", "| solved | 2 |", "| cat | 2 |", "1 task that players flagged"):
        assert fact in files["README.md"].decode()

    decide(task, Verb.KEEP)
    files = files_of(bundle := write_bundle(game, media=True))
    assert (bundle.rows, bundle.flagged) == (3, 0)
    assert f"images/{task.image.name}" in files
    assert b"rude" in files["answers.csv"]


def test_a_flagged_tasks_links_are_held_out():
    game = link_game()
    game.tasks.filter(name="a b").update(flags=1)
    assert "Re:Zero" not in text_of(files_of(write_bundle(game)))


def test_a_bundle_can_be_empty():
    (game := picture_game()).tasks.update(flags=1)
    bundle = write_bundle(game, media=True)
    assert (status_of_export(bundle).state, bundle.rows, bundle.flagged) == ("done", 0, 3)


def test_the_admin_the_command_and_the_api_count_them_and_lead_to_review(
    game, admin_client, tmp_path
):
    review = f"/admin/games/{game.pk}/review/"
    page = admin_client.get(f"/admin/games/{game.pk}/publish/").text
    assert f'1 flagged task is held out of a new bundle</b> until you <a href="{review}">' in page
    bundle = write_bundle(game)
    page = admin_client.get(f"/admin/games/{game.pk}/exports/").text
    assert f'leaves out 1 flagged task. To include it, <a href="{review}">' in page
    assert f"Held out 1 flagged task. Review at {review}" in export_by_command(game, tmp_path)
    export = member(game)("GET", f"games/{game.slug}/exports/{bundle.pk}/")
    assert (export["flagged"], export["review_url"]) == (1, review)


def test_staff_are_told_while_the_published_bundle_holds_a_withdrawn_task(game, client, tmp_path):
    publish(bundle := write_bundle(game))
    client.force_login((api := member(game)).user)
    review, warning = f"/admin/games/{game.pk}/review/", "published bundle holds 1 task since"

    def withdraw_task(name):
        task = game.tasks.get(name=name)
        return client.post(f"{review}{task.pk}/", {"verb": "withdraw"}, follow=True).text

    assert "published bundle" not in withdraw_task("rude")  # which the bundle never held
    assert warning in withdraw_task("fine")
    assert warning in export_by_command(game, tmp_path)
    export = api("GET", f"games/{game.slug}/exports/{bundle.pk}/")
    assert (export["published"], export["unfit"]) == (True, {"withdrawn": 1, "flagged": 0})

    publish(write_bundle(game))
    assert "published bundle" not in client.get(review).text


def test_a_task_that_was_added_after_a_bundle_is_not_in_it(game):
    bundle = write_bundle(game)
    (late,) = add_tasks(game, [Task(name="late", text="late")])
    decide(late, Verb.WITHDRAW)
    assert unfit_in(bundle) == Unfit(withdrawn=0, flagged=0)
