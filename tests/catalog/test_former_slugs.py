import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from games.api.models import Key
from games.catalog.models import Game
from games.design.jobs import request_deletion
from tests.factories import GameFactory, make_game
from tests.studio.test_games import add, edit  # noqa: F401


@pytest.fixture
def game(edit):  # noqa: F811
    game = make_game(slug="games")
    edit(game, slug="second")
    edit(game, slug="third")
    return game


def key_of(user):
    return {"Authorization": f"Bearer {Key.issue(user=user, name='test')[1]}"}


@pytest.mark.parametrize("old", ["games", "second"])
@pytest.mark.parametrize("path", ["/games/{}/?a=1", "/games/{}/guide/", "/api/v1/play/{}/"])
def test_every_old_address_leads_to_the_present_one(client, game, old, path):
    reply = client.get(path.format(old), follow=True)
    assert (reply.status_code, reply.redirect_chain) == (200, [(path.format("third"), 307)])


def test_a_page_that_was_open_still_plays(client, game):
    client.post("/games/second/", {"play": ""}, follow=True)
    assert game.rounds.count() == 1


def test_a_draft_is_found_only_by_its_staff(client, admin_user, game):
    Game.objects.update(state="draft")
    outsider, path = key_of(User.objects.create_user("outsider")), "/api/v1/games/second/"
    assert client.get("/games/second/").status_code == 404
    assert client.get("/api/v1/play/second/").status_code == 404
    assert client.get(path, headers=outsider).status_code == 404
    assert client.get(path, headers=key_of(admin_user))["Location"] == "/api/v1/games/third/"


def test_a_slug_is_reused_only_on_purpose(admin_client, game):
    add(admin_client, name="Second")
    assert Game.objects.get(name="Second").slug == "second-2"
    GameFactory(slug="second", state="draft")
    assert admin_client.get("/games/second/").status_code == 404


def test_no_other_game_can_take_an_old_link(game):
    with pytest.raises(ValidationError, match="its old links still lead"):
        Game(name="Other", slug="second").clean()
    game.slug = "second"
    game.clean()


def test_an_old_link_can_be_ended_or_taken_back(client, edit, game):  # noqa: F811
    edit(game, slug="games", ended_slugs=game.former_slugs.get(slug="second").pk)
    replies = [client.get(f"/games/{slug}/").status_code for slug in ("games", "second", "third")]
    assert replies == [200, 404, 307]


def test_a_deleted_game_frees_every_slug(admin_client, game):
    request_deletion(game)
    assert admin_client.get("/games/third/").status_code == 404
    add(admin_client, name="Third")
    assert Game.objects.get(name="Third").slug == "third"
