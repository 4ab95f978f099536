"""The tutorial's examples while setting up, and the links that lead on."""

from random import Random

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from games.imports.jobs import receive_upload
from games.studio.pages.preview import draw
from games.tasks.showing import lessons
from tests.factories import GameFactory, make_game
from tests.playing import play_out, run_jobs, verify


@pytest.fixture
def game(db):
    game = make_game(controls=7)
    game.tasks.filter(
        pk__in=list(game.tasks.exclude(truth="").values_list("pk", flat=True)[:3])
    ).update(lesson="tutorial")
    return game


def order(game):
    return [task.pk for task in lessons(game, "tutorial")]


def test_the_preview_deals_no_example(game):
    dealt = {pk for seed in range(20) for pk in draw(game, Random(seed))}
    assert dealt == set(game.tasks.filter(lesson="").values_list("pk", flat=True))


def test_the_checklist_reorders_the_tutorial(admin_client, game):
    page, (first, second, third) = f"/admin/games/{game.pk}/setup/", order(game)
    assert admin_client.get(page).text.count(">Move up<") == 2
    for _ in range(2):
        admin_client.post(page, {"example": third, "before": second})
        assert order(game) == [first, third, second]
    game.tasks.filter(pk=first).update(lesson="")
    reply = admin_client.post(page, {"example": second, "before": first}, follow=True)
    assert "nothing was moved" in reply.text
    assert order(game) == [third, second]
    play_out(game)
    verify(game)


@pytest.mark.parametrize(
    ("values", "step"),
    [
        ({"state": "draft"}, "finish setting up"),
        ({"state": "draft", "controls_per_round": 0}, "try a round and open the game"),
        ({"state": "open"}, "watch the game"),
    ],
)
def test_a_finished_import_offers_the_next_step(admin_client, values, step):
    game = GameFactory(**values)
    upload = receive_upload(game, SimpleUploadedFile("a.csv", b"id,text\n1,one\n"))
    run_jobs()
    page = f"/admin/games/{game.pk}/imports/{upload.pk}/"
    admin_client.post(page, {"action": "import", "id": "id", "text": "text"})
    run_jobs()
    assert f"Next: {step}" in admin_client.get(page).text


def test_the_team_page_gives_a_link_that_new_staff_can_open(admin_client, client, game):
    client.force_login(User.objects.create_user("ann"))
    role = {"username": "ann", "role": "reviewer"}
    page = admin_client.post(f"/admin/games/{game.pk}/team/", role, follow=True).text
    link = page.split("Send them this link: ")[1].split("<")[0]
    assert game.name in client.get(link).text
