"""Once a task is withdrawn, no player and no visitor meets what it shows."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client
from PIL import Image

from games.aggregation.decisions import decide
from games.aggregation.recompute import recompute
from games.inference.decisions import Verb
from games.tasks.adding import add_tasks
from games.tasks.images import store_image
from games.tasks.models import Task
from games.tasks.showing import uses_of_file
from tests.api.calling import guest, member
from tests.factories import GameFactory
from tests.playing import cards_of, verify

pytestmark = pytest.mark.django_db


def make_task(name):
    """It has every kind of item, and a shown column."""
    image = store_image(Image.new("RGB", (8, 8)))
    audio = default_storage.save(image.replace(".jpg", ".mp3"), ContentFile(b"sound"))
    return Task(
        name=name,
        text=f"text of {name}",
        image=image,
        items={"audio": audio},
        data={"note": f"note of {name}"},
        candidates=[f"candidate of {name}"],
    )


@pytest.fixture
def game():
    game = GameFactory(
        labels=[], kind_name="candidates", controls_per_round=0, shown_columns=["note"]
    )
    add_tasks(game, [make_task("one"), make_task("two")])
    return game


def traces(task, page):
    parts = [task.text, task.image.name, task.items["audio"], task.data["note"], *task.candidates]
    return [part for part in parts if part in str(page)]


def statuses(client, task):
    names = task.image.name, task.items["audio"]
    return [client.get(f"/media/{name}").status_code for name in names]


def start(client, game):
    client.post(game.get_absolute_url(), {"play": 1})
    round = game.rounds.get()
    return f"{game.get_absolute_url()}rounds/{round.pk}/", [c.task for c in cards_of(round)]


def test_files_are_gone_from_their_addresses_until_the_task_is_reopened(client, game):
    task, other = game.tasks.all()
    decide(task, Verb.WITHDRAW)
    recompute(game.pk)
    assert (statuses(client, task), statuses(client, other)) == ([404, 404], [200, 200])
    assert client.head(task.image.url, headers={"Range": "bytes=0-1"}).status_code == 404
    decide(task, Verb.REOPEN)
    assert statuses(client, task) == [200, 200]


@pytest.mark.parametrize(
    ("role", "own_game", "status"),
    [("reviewer", True, 200), ("researcher", True, 404), ("owner", False, 404)],
)
def test_only_those_who_review_the_game_get_the_files(client, game, role, own_game, status):
    decide(task := game.tasks.first(), Verb.WITHDRAW)
    client.force_login(member(game if own_game else GameFactory(), role).user)
    assert statuses(client, task) == [status, status]


def test_staff_see_the_whole_task_and_their_browser_keeps_no_copy(admin_client, game):
    decide(task := game.tasks.first(), Verb.WITHDRAW)
    assert len(traces(task, admin_client.get(f"/admin/tasks/task/{task.pk}/change/").text)) == 5
    assert admin_client.get(task.image.url)["Cache-Control"] == "no-store"


def test_a_shared_file_is_served_while_any_task_or_cover_shows_it(client, game):
    task, other_game = game.tasks.first(), GameFactory()
    (twin,) = add_tasks(other_game, [Task(name="twin", image=task.image.name)])
    decide(task, Verb.WITHDRAW)
    assert statuses(client, task) == [200, 404]
    decide(twin, Verb.WITHDRAW)
    assert statuses(client, task) == [404, 404]
    other_game.cover = task.image.name
    other_game.save()
    assert statuses(client, task) == [200, 404]


def test_a_picture_costs_one_query_that_scans_no_table(client, game, django_assert_num_queries):
    task = game.tasks.first()
    with django_assert_num_queries(1):
        client.get(task.image.url)
    if connection.vendor == "sqlite":
        plan = uses_of_file.build(task.image.name).explain()
        assert (plan.count("SEARCH"), plan.count("SCAN")) == (2, 0)


def test_the_reveal_the_profile_and_a_players_data_leave_it_out(client, game):
    address, (task, other) = start(client, game)
    for position in (0, 1):
        client.post(address, {"position": position, "label": ""})
    decide(task, Verb.WITHDRAW)
    for page in (client.get(address).text, client.get("/profile/").text):
        assert traces(other, page)
        assert not traces(task, page)
        assert "Taken out of the game" in page
    assert not traces(task, client.get("/privacy/my-data.json").getvalue())


def test_the_guide_and_the_tutorial_leave_it_out(game):
    task = game.tasks.first()
    game.tasks.filter(pk=task.pk).update(truth="=", lesson="guide")
    pages = [f"{game.get_absolute_url()}guide/", f"/api/v1/play/{game.slug}/lessons/"]
    assert all(traces(task, Client().get(page).text) for page in pages)
    decide(task, Verb.WITHDRAW)
    assert not any(traces(task, Client().get(page).text) for page in pages)
    game.tasks.filter(pk=task.pk).update(lesson="tutorial")
    assert Client().get(f"{game.get_absolute_url()}tutorial/1/").status_code == 302


def test_the_player_api_leaves_it_out_of_an_open_round_and_its_result(game):
    api, rounds = guest(), f"play/{game.slug}/rounds/"
    address = f"{rounds}{api('POST', rounds, {})['id']}/"
    task, other = (card.task for card in cards_of(game.rounds.get()))
    decide(task, Verb.WITHDRAW)
    card = api("GET", address)["card"]
    assert (card["item"]["withdrawn"], traces(task, card)) == (True, [])
    card = api("POST", f"{address}answers/", {"position": 0, "outcome": "broken"})["card"]
    assert (card["item"]["withdrawn"], len(traces(other, card))) == (False, 5)
    result = api("POST", f"{address}answers/", {"position": 1, "answer": []})["result"]
    assert [card["item"]["withdrawn"] for card in result["cards"]] == [True, False]
    assert not traces(task, result)
    verify(game)


def test_a_round_that_is_open_neither_shows_it_nor_loads_it_ahead(client, game):
    address, (other, task) = start(client, game)
    assert traces(task, client.get(address).text) == [task.image.name]
    decide(task, Verb.WITHDRAW)
    assert not traces(task, client.get(address).text)
    card = client.post(address, {"position": 0, "label": ""}).text
    assert "This card was taken out of the game." in card
    assert not traces(task, card)
    assert traces(other, client.post(address, {"position": 1, "pass": "broken"}).text)
    task.refresh_from_db()
    assert (task.status, task.flags) == ("withdrawn", 0)
    verify(game)
