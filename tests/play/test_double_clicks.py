"""An account form that is sent twice acts once, whether or not the first reply arrived."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from games.play.accounts_cache import RedisOrMemoryCache
from games.play.accounts_forms import SignupForm
from games.players.models import Player
from tests.factories import make_game
from tests.play.test_accounts import PASSWORD, play, playing, sign_up
from tests.play.test_email import ask_to_change, give_password
from tests.play.test_sessions import NEW
from tests.services import redis_server

pytestmark = pytest.mark.django_db(transaction=True)
SIGN_UP = {"username": "ada", "password1": PASSWORD}
SIGN_IN = {"login": "ada", "password": PASSWORD}


def with_token(browser, form):
    page = browser.get("/privacy/").text
    return form | {"csrfmiddlewaretoken": re.search(r'token" value="(\w+)"', page)[1]}


def send(browser, path, form):
    return browser.post(path, urlencode(form), "application/x-www-form-urlencoded")


def post_as(cookies, path, form):
    sender = Client(enforce_csrf_checks=True)
    sender.cookies = deepcopy(cookies)
    try:
        return send(sender, path, form)
    finally:
        connection.close()


@pytest.fixture(params=["both at once", "first reply dropped", "first reply received"])
def click_twice(request, client, settings):
    """Returns the second reply, which is the one that a browser shows."""
    settings.EMAIL_URL = "smtp://127.0.0.1"

    def click_twice(path, form):
        form = with_token(client, form)
        with ThreadPoolExecutor(2 if request.param == "both at once" else 1) as pool:
            first = pool.submit(post_as, client.cookies, path, form)
            if request.param == "first reply received":
                client.cookies.update(first.result().cookies)
            second = pool.submit(post_as, client.cookies, path, form).result()
        client.cookies.update(second.cookies)
        assert second.status_code == first.result().status_code < 400
        return second

    return click_twice


def test_signing_up(client, click_twice):
    guest = play(client, make_game())
    assert click_twice("/accounts/signup/", SIGN_UP).url == "/"
    assert (playing(client), playing(client).user) == (guest, User.objects.get())


@pytest.mark.parametrize(
    ("path", "form"),
    [("/accounts/login/", SIGN_IN), ("/admin/login/", {"username": "ada", "password": PASSWORD})],
)
def test_signing_in(client, click_twice, path, form):
    User.objects.create_user("ada", password=PASSWORD, is_staff=True)
    play(client, make_game())
    assert click_twice(path, form).status_code == 302
    assert (playing(client).name, playing(client).rounds.count()) == ("ada", 1)


def test_changing_the_password(client, click_twice):
    sign_up(client, "ada")
    reply = click_twice("/accounts/password/change/", {"oldpassword": PASSWORD, **NEW})
    assert (reply.status_code, playing(client).name) == (302, "ada")


def test_resetting_the_password(client, click_twice, mailoutbox):
    User.objects.create_user("ada", "ada@example.org", PASSWORD)
    click_twice("/accounts/password/reset/", {"email": "ada@example.org"})
    (mail,) = mailoutbox
    form = client.get(re.search(r"http://\S+", mail.body)[0]).url
    assert click_twice(form, NEW).status_code == 302


def test_changing_the_address(client, click_twice, mailoutbox):
    sign_up(client, "ada")
    give_password(client)
    click_twice("/accounts/email/", {"email": "ada@example.org"})
    assert len(mailoutbox) == 1
    assert click_twice(ask_to_change(client, "new@example.org"), {}).status_code == 302


def test_erasing(client, click_twice):
    guest = play(client, make_game())
    assert "You are erased" in click_twice("/privacy/erase/", {"sure": guest.pk}).text


def test_handing_the_device_over(client, click_twice):
    sign_up(client, "ada")
    ada = playing(client)
    click_twice(f"{make_game().get_absolute_url()}next-player/", {"player": ada.pk})
    assert Player.objects.exclude(pk=ada.pk).get(device=Player.objects.get(pk=ada.pk).device)
    assert playing(client) != ada


def test_processes_share_replies_through_redis(client, settings):
    form = with_token(client, {"login": "nobody", "password": "a guess"})
    with redis_server() as url:
        backend = {"BACKEND": "games.play.accounts_cache.RedisOrMemoryCache", "LOCATION": url}
        settings.CACHES = settings.CACHES | {"replies": backend}
        first = post_as(client.cookies, "/accounts/login/", form)
        RedisOrMemoryCache.memory.clear()
        # A page that was made again would have another CSRF token.
        assert post_as(client.cookies, "/accounts/login/", form).text == first.text


def test_another_browser_gets_no_copy_of_the_reply(client):
    form = with_token(client, SIGN_UP)
    assert send(client, "/accounts/signup/", form).status_code == 302
    reply = send(Client(enforce_csrf_checks=True), "/accounts/signup/", form)
    assert (reply.status_code, "sessionid" in reply.cookies) == (403, False)


def test_of_two_people_who_ask_for_a_name_at_once_one_is_told_that_it_is_taken(client, monkeypatch):
    def lose_the_race(form):
        User.objects.get_or_create(username="ada")
        return form.cleaned_data

    monkeypatch.setattr(SignupForm, "clean", lose_the_race)
    assert "already exists" in sign_up(client, "ada").text
