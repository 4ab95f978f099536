"""A browser stops being its account's player when the account's password or standing changes."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from games.players.accounts import erase_player
from games.players.models import Player
from games.rounds.models import Round
from tests.api.calling import Api
from tests.factories import make_game
from tests.play.test_accounts import PASSWORD, play, playing, sign_in, sign_up
from tests.playing import cards_of, right

pytestmark = pytest.mark.django_db
NEW = {"password1": "another secret", "password2": "another secret"}


@pytest.fixture
def game():
    return make_game(tasks=20, controls=10)


@pytest.fixture
def old_browser(game, settings):
    """Ada's, with one round played and another open. She is on the game's staff."""
    settings.EMAIL_URL = "smtp://127.0.0.1"
    sign_up(browser := Client(), "ada")
    User.objects.filter(username="ada").update(email="ada@example.org")
    browser.player = play(browser, game)
    game.memberships.create(user=browser.player.user, role="reviewer")
    browser.post(game.get_absolute_url())
    browser.round = Round.objects.get(number=None)
    return browser


def change_password(browser):
    done = browser.post("/accounts/password/change/", {"oldpassword": PASSWORD, **NEW})
    assert done.status_code == 302


def reset_password(browser, mailoutbox):
    browser.post("/accounts/password/reset/", {"email": "ada@example.org"})
    form = browser.get(re.search(r"http://\S+", mailoutbox[-1].body)[0]).url
    assert browser.post(form, NEW).status_code == 302


@pytest.fixture(params=["change", "reset", "deactivation"])
def end_access(request, mailoutbox):
    def end_access():
        if request.param == "change":
            sign_in(elsewhere := Client(), "ada")
            change_password(elsewhere)
        elif request.param == "reset":
            reset_password(Client(), mailoutbox)
        else:
            User.objects.filter(username="ada").update(is_active=False)

    return end_access


@pytest.fixture
def stale(old_browser, end_access):
    end_access()
    return old_browser


def answer_a_card(browser, round):
    card = cards_of(round)[0]
    address = f"{round.game.get_absolute_url()}rounds/{round.pk}/"
    return browser.post(address, {"position": 0, "label": right(card)}, HTTP_HX_REQUEST="true")


def test_it_answers_no_card(stale, game):
    assert answer_a_card(stale, stale.round)["HX-Redirect"] == game.get_absolute_url()
    assert Round.objects.get(pk=stale.round.pk).position == 0


def test_it_is_dealt_to_as_a_new_guest(stale, game):
    assert not play(stale, game).user


@pytest.mark.parametrize("path", ["/profile/", "/privacy/", "/games/{}/"])
def test_no_page_takes_it_for_the_player(stale, game, path):
    assert stale.get(path.format(game.slug)).context["player"] is None


def test_it_cannot_download_the_data(stale):
    assert stale.get("/privacy/my-data.json").status_code == 404


@pytest.mark.parametrize("path", ["/privacy/", "/privacy/erase/", "/games/{}/next-player/"])
def test_it_cannot_change_the_player(stale, game, path):
    before = list(Player.objects.values())
    form = {"player": stale.player.pk, "sure": stale.player.pk, "credit": "A thief"}
    stale.post(path.format(game.slug), form)
    assert list(Player.objects.values()) == before


def test_it_cannot_enter_the_admin(old_browser, end_access):
    assert old_browser.get("/admin/").status_code == 200
    end_access()
    assert old_browser.get("/admin/").status_code == 302


def test_whoever_signs_in_on_it_gets_none_of_the_play(stale):
    User.objects.create_user("bob", password=PASSWORD)
    sign_in(stale, "bob")
    assert (playing(stale).name, playing(stale).rounds.count()) == ("bob", 0)


def test_a_token_of_the_account_ends_too(old_browser, end_access):
    (api := token_of("ada"))("GET", "me/")
    end_access()
    api("GET", "me/", status=401)


def set_active(active):
    ada = User.objects.get(username="ada")
    ada.is_active = active
    ada.save()


def token_of(username):
    form = {"username": username, "password": PASSWORD}
    return Api(Api()("POST", "sign-in/", form, status=201)["token"])


@pytest.mark.parametrize("deactivated", ["by saving", "in bulk"])
def test_sessions_and_tokens_stay_ended_when_the_account_is_active_again(game, deactivated):
    browsers = {name: Client() for name in ("ada", "bob")}
    for name, browser in browsers.items():
        sign_up(browser, name)
        play(browser, game)
    sign_in(unplayed := Client(), "ada")
    adas, bobs = token_of("ada"), token_of("bob")
    if deactivated == "by saving":
        set_active(False)
    else:
        User.objects.filter(username="ada").update(is_active=False)
    set_active(True)
    for browser in (browsers["ada"], unplayed):
        assert browser.get("/profile/").context["player"] is None
    adas("GET", "me/", status=401)
    assert browsers["bob"].get("/profile/").context["player"].name == bobs("GET", "me/")["name"]
    assert token_of("ada")("GET", "me/")["name"] == "ada"


def test_saving_an_active_account_ends_nothing(old_browser):
    api = token_of("ada")
    set_active(True)
    assert old_browser.get("/profile/").context["player"].name == api("GET", "me/")["name"]


@pytest.mark.parametrize("way", ["change", "reset"])
def test_the_browser_that_set_the_new_password_plays_on(old_browser, mailoutbox, way):
    if way == "change":
        change_password(old_browser)
    else:
        reset_password(old_browser, mailoutbox)
    answer_a_card(old_browser, old_browser.round)
    assert Round.objects.get(pk=old_browser.round.pk).position == 1
    assert old_browser.get("/accounts/").status_code == 200


def test_an_accounts_answer_takes_one_query_more_than_a_guests(old_browser, client, game):
    client.post(game.get_absolute_url())
    counts = []
    for browser in (client, old_browser):
        round = playing(browser).rounds.select_related("game").get(number=None)
        with CaptureQueriesContext(connection) as queries:
            assert answer_a_card(browser, round).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[0] + 1


def test_an_erased_guest_answers_no_card(client, game):
    client.post(game.get_absolute_url())
    erase_player(playing(client))
    assert answer_a_card(client, Round.objects.get())["HX-Redirect"] == game.get_absolute_url()


@pytest.mark.parametrize("days", [30, 365])
def test_a_guest_who_keeps_playing_keeps_their_cookie(client, game, settings, monkeypatch, days):
    settings.GUEST_DAYS = days
    guest, start = play(client, game), timezone.now()
    for visit in (1, 2, 3):
        monkeypatch.setattr(timezone, "now", lambda n=visit: start + timedelta(n * (days - 1)))
        cookie = client.post(game.get_absolute_url()).cookies["sessionid"]
        assert timedelta(seconds=cookie["max-age"]).days in (days, days + 1)
        assert playing(client) == guest
        assert "sessionid" not in client.post(game.get_absolute_url()).cookies


def test_an_account_that_keeps_playing_stays_signed_in(client, game, monkeypatch):
    sign_up(client, "ada")
    start = timezone.now()
    for days in (13, 26, 39):
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days))
        client.post(game.get_absolute_url())
        assert playing(client).name == "ada"
        assert "sessionid" not in client.post(game.get_absolute_url()).cookies
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(39 + 16))
    assert client.get("/profile/").context["player"] is None


@pytest.mark.parametrize("access", ["staff", "role"])
def test_play_does_not_lengthen_a_session_that_opens_the_admin(client, game, monkeypatch, access):
    ada = User.objects.create_user("ada", password=PASSWORD, is_staff=access == "staff")
    if access == "role":
        game.memberships.create(user=ada, role="reviewer")
    sign_in(client, "ada")
    start = timezone.now()
    for days, status in ((13, 200), (15, 302)):
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days))
        client.post(game.get_absolute_url())
        assert client.get("/admin/").status_code == status
