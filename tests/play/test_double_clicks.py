"""An account form that is sent twice acts once, whether or not the first reply arrived."""

import errno
import re
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import connection
from django.test import Client

from games.jobs.sweeping import sweep
from games.play.accounts.caches import RedisOrMemoryCache
from games.play.accounts.double_clicks import REPLY_SECONDS
from games.play.accounts.forms import SignupForm
from games.players.models import Player
from tests.factories import make_game
from tests.play.test_accounts import PASSWORD, play, playing, sign_up
from tests.play.test_email import ask_to_change, give_password
from tests.play.test_sessions import NEW
from tests.services import redis_server

pytestmark = pytest.mark.django_db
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
        backend = {"BACKEND": "games.play.accounts.caches.RedisOrMemoryCache", "LOCATION": url}
        settings.CACHES = settings.CACHES | {"replies": backend}
        first = post_as(client.cookies, "/accounts/login/", form)
        RedisOrMemoryCache.memory.clear()
        # A page that was made again would have another CSRF token.
        assert post_as(client.cookies, "/accounts/login/", form).text == first.text


SIGN_UP_AT_A_SIGNAL = """
import pathlib, time
from django.test import Client
browser = Client(SERVER_NAME="localhost")
browser.get("/privacy/")
browser.cookies.clear()
signals = pathlib.Path({signals!r})
(signals / {name!r}).touch()
while len(list(signals.iterdir())) < 2:
    time.sleep(0.001)
reply = browser.post("/accounts/signup/", {form!r}, "application/x-www-form-urlencoded")
print(reply.status_code, reply.cookies["sessionid"].value)
"""


def test_processes_share_replies_on_default_settings_and_no_backup_holds_them(site, tmp_path):
    (signals := tmp_path / "signals").mkdir()
    scripts = [
        SIGN_UP_AT_A_SIGNAL.format(signals=str(signals), name=name, form=urlencode(SIGN_UP))
        for name in ("first", "second")
    ]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(site.python, scripts)
    assert (first[:3], first) == ("302", second)

    site.run("backup", backup := tmp_path / "site.tar")
    kept = [file.read_bytes() for file in (site.folder / "replies").glob("*.djcache")]
    assert kept
    assert not any(reply in backup.read_bytes() for reply in kept)


def test_only_one_of_those_who_add_a_key_at_once_succeeds():
    def add(key):
        return caches["replies"].add(f"race-{key}", True, 5)

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(add, sorted(list(range(50)) * 8))) == 50


def test_a_sign_up_whose_reply_was_lost_can_be_reloaded_a_minute_later(client, monkeypatch):
    send(Client(), "/accounts/signup/", SIGN_UP)
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    send(client, "/accounts/signup/", SIGN_UP)
    assert "signed in as" in client.get("/accounts/").text


def test_the_sweep_takes_a_reply_off_the_disk_once_it_has_expired(client, settings, monkeypatch):
    caches["replies"].clear()
    send(client, "/accounts/signup/", SIGN_UP)
    now = time.time()
    for seconds, is_kept in ((0, True), (REPLY_SECONDS + 1, False)):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        sweep()
        assert any((settings.DATA_DIR / "replies").glob("*.djcache")) == is_kept


def test_with_a_full_disk_a_process_remembers_its_own_replies(client, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.mkstemp", refuse)
    monkeypatch.setattr(caches["replies"], "retry_at", 0.0)
    form, cookies = with_token(client, SIGN_UP), client.cookies
    first, second = (post_as(cookies, "/accounts/signup/", form) for _ in range(2))
    assert first.cookies["sessionid"].value == second.cookies["sessionid"].value
    with ThreadPoolExecutor(1) as other_thread:
        assert caches["replies"].add("held", True, 5)
        assert not other_thread.submit(lambda: caches["replies"].add("held", True, 5)).result()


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
