import pytest

from tests.factories import make_game
from tests.play.test_accounts import play, playing, points, sign_up

pytestmark = pytest.mark.django_db


@pytest.fixture
def game():
    return make_game(tasks=20, controls=10)


@pytest.fixture
def address(game):
    return f"{game.get_absolute_url()}next-player/"


def test_a_guest_who_has_answered_is_asked_first(client, game, address):
    guest = play(client, game)
    assert f"with {points(guest)} points" in client.post(address, follow=True).text
    assert playing(client) == guest
    client.post(address, {"player": guest.pk, "sure": "on"})
    assert playing(client) != guest


def test_an_account_is_not_asked(client, game, address):
    play(client, game)
    sign_up(client, "ada")
    assert client.get(address).url == game.get_absolute_url()
    assert playing(client).user
    client.post(address)
    assert not playing(client).user


def test_a_tab_from_an_earlier_turn_cuts_nobody_off(client, game, address):
    client.post(address, form := {"player": play(client, game).pk, "sure": "on"})
    second = play(client, game)
    client.post(address, form)
    assert playing(client) == second
