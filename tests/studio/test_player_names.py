import pytest
from django.contrib.auth.models import User
from django.test import Client

from games.players.accounts import NO_NAME, erase_player, player_of
from games.rewards.jobs import refresh_leaderboard
from games.rewards.leaderboards import standings
from tests.factories import make_game
from tests.playing import play_round

pytestmark = pytest.mark.django_db


@pytest.fixture
def player():
    return player_of(User.objects.create_user("rude_name"))


@pytest.fixture
def games(player):
    both = make_game(), make_game()
    for game in both:
        play_round(game, player)
        refresh_leaderboard(game.pk)
    return both


@pytest.fixture
def act(client, games, player):
    """The designer of the first game, who only reviews the second, selects the player in both."""
    client.force_login(designer := User.objects.create_user("designer"))
    for game, role in zip(games, ["designer", "reviewer"], strict=True):
        game.memberships.create(user=designer, role=role)
    rows = [row.pk for row in player.participants.all()]
    return lambda action: client.post(
        "/admin/players/participant/", {"action": action, "_selected_action": rows}, follow=True
    )


def name_in(game):
    return standings(game, None)[0].name


def test_a_designer_replaces_a_name_in_their_own_game_only(act, games, player):
    own, other = games
    page = act("replace_names")
    alias = name_in(own)
    assert f"rude_name (shown as {alias})" in page.text
    assert "rude_name" not in Client().get(own.get_absolute_url()).text
    assert name_in(other) == "rude_name"
    (browser := Client()).force_login(player.user)
    assert f"leaderboards to {alias}" in browser.get("/profile/").text

    act("replace_names")
    assert name_in(own) == alias
    act("restore_names")
    assert name_in(own) == "rude_name"


def test_erasure_removes_the_replacement_too(act, games, player):
    act("replace_names")
    erase_player(player)
    assert name_in(games[0]) == NO_NAME
