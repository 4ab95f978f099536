"""A page's security policy allows other sites' images only if the page may show one."""

import pytest
from django.urls import reverse

from games.tasks.models import LinkingGame
from tests.factories import make_game
from tests.playing import cards_of, right

pytestmark = pytest.mark.django_db

TILES = "https://tiles.test"
ANY_HOST, MAP = {"https:", "http:"}, {TILES, "data:"}


@pytest.fixture
def game():
    """Its pictures are linked, and it has a map's tiles but no places."""
    game = make_game(tile_url=TILES + "/{z}/{x}/{y}.png")
    game.tasks.update(image="https://photos.test/a.png")
    LinkingGame.objects.create(game=game)
    return game


def hosts(response):
    policy = dict(part.split(" ", 1) for part in response["Content-Security-Policy"].split("; "))
    return set(policy.get("img-src", "").split()) - {"'self'"}


def deal(client, game):
    client.post(game.get_absolute_url(), {"play": 1})
    round = game.rounds.get()
    return reverse("round", args=[game.slug, round.pk]), cards_of(round)


def test_pages_that_cards_arrive_in_allow_all_that_the_game_may_show(client, game):
    address, cards = deal(client, game)
    assert hosts(client.get(game.get_absolute_url())) == ANY_HOST | MAP
    assert hosts(client.get(address)) == ANY_HOST | MAP
    for card in cards:
        result = client.post(address, {"position": card.position, "label": right(card)})
    assert hosts(result) == ANY_HOST | MAP


def test_a_card_keeps_its_picture_when_an_answer_is_refused(client, game):
    refused = client.post(deal(client, game)[0], {"position": 0, "label": "none such"})
    assert (refused.status_code, hosts(refused)) == (422, ANY_HOST | MAP)


def test_the_profile_allows_linked_pictures_once_it_shows_one(client, game):
    address, cards = deal(client, game)
    assert not hosts(client.get("/profile/"))
    for card in cards:
        client.post(address, {"position": card.position, "label": right(card)})
    assert hosts(client.get("/profile/")) == ANY_HOST


def test_the_admin_allows_what_each_page_shows(admin_client, game):
    def allowed(name, *args, **query):
        return hosts(admin_client.get(reverse(f"admin:{name}", args=args), query))

    task = game.tasks.first()
    pages = [("tasks_task_change", task.pk), ("game_label_controls", game.pk)]
    pages += [("game_preview_round", game.pk)]
    assert [allowed(*page) for page in pages] == [ANY_HOST] * 3
    game.tasks.update(items={"place": {"lat": 45, "lon": 9}})
    game.show_place = True
    game.save()
    assert [allowed(*page) for page in pages] == [ANY_HOST | MAP] * 3
    assert allowed("tasks_task_changelist") == ANY_HOST
    assert not allowed("tasks_task_changelist", game=make_game().pk)


def test_pages_that_show_no_task_allow_no_other_site(admin_client, game):
    pages = ["/", f"/games/{game.slug}/leaderboard/", f"/admin/games/{game.pk}/exports/"]
    for page in [*pages, make_game().get_absolute_url()]:
        assert not hosts(admin_client.get(page)), page


@pytest.mark.django_db
def test_a_reply_has_a_policy_or_is_never_cached(client):
    assert "Content-Security-Policy" in client.get("/nope/")
    assert client.get("/nope/", headers={"HX-Request": "true"})["Cache-Control"] == "no-store"
