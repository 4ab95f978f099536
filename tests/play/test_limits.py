from concurrent.futures import ThreadPoolExecutor

import pytest
from allauth.core.internal import ratelimit
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client, RequestFactory

from games.play.accounts.caches import RedisOrMemoryCache
from games.players.models import Player
from tests.factories import make_game
from tests.services import free_port, redis_server

pytestmark = pytest.mark.django_db
PASSWORD = "a long secret"


@pytest.mark.slow
def test_a_class_behind_one_address_gets_through_and_the_address_is_not_stored(capsys):
    game = make_game(tasks=40, controls=10)
    for n in range(30):
        pupil, name = Client(REMOTE_ADDR="192.0.2.77"), f"pupil{n}"
        steps = [
            (game.get_absolute_url(), {}, 200),
            ("/accounts/signup/", {"username": name, "password1": "short"}, 200),
            ("/accounts/signup/", {"username": name, "password1": PASSWORD}, 302),
            ("/accounts/logout/", {}, 302),
            *[("/accounts/login/", {"login": name, "password": "a slip"}, 200)] * 2,
            ("/accounts/login/", {"login": name, "password": PASSWORD}, 302),
        ]
        for path, data, status in steps:
            assert pupil.post(path, data).status_code == status
        assert "192.0.2" not in str(dict(pupil.session))
    assert Player.objects.exclude(user=None).count() == Player.objects.count() == 30
    call_command("dumpdata")
    dump = capsys.readouterr().out
    assert "pupil29" in dump
    assert "192.0.2" not in dump


@pytest.mark.slow
def test_a_flood_of_guests_is_stopped_and_those_playing_go_on(client):
    url = make_game().get_absolute_url()
    client.post(url)
    codes = [client.post(f"{url}next-player/").status_code for _ in range(300)]
    assert codes == [302] * 299 + [429]
    assert Client().post(url).status_code == 429
    assert Player.objects.count() == 300
    assert client.post(url).status_code == 200
    assert Client(REMOTE_ADDR="192.0.2.1").post(url).status_code == 200


@pytest.mark.parametrize(("path", "limit"), [("signup", 150), ("login", 300)])
@pytest.mark.slow
def test_a_flood_of_forms_is_stopped(client, path, limit):
    codes = [client.post(f"/accounts/{path}/").status_code for _ in range(limit + 1)]
    assert codes == [200] * limit + [429]


def test_wrong_passwords_count_together_on_both_forms(client):
    User.objects.create_superuser("boss", password=PASSWORD)
    right = {"username": "boss", "password": PASSWORD}
    assert Client().post("/admin/login/", right).status_code == 302
    for _ in range(5):
        client.post("/admin/login/", {"username": "Boss", "password": "wrong"})
        client.post("/accounts/login/", {"login": "boss", "password": "wrong"})
    assert "Too many wrong passwords" in client.post("/admin/login/", right).text


@pytest.mark.parametrize(("proxies", "accounts"), [(0, 1), (1, 2)])
def test_a_forwarded_address_counts_only_behind_a_proxy(settings, proxies, accounts):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    settings.ACCOUNT_RATE_LIMITS = {"signup": "1/m/ip"}
    for n, chain in enumerate(["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.2"]):
        data = {"username": f"ada{n}", "password1": PASSWORD}
        Client().post("/accounts/signup/", data, headers={"X-Forwarded-For": chain})
    assert User.objects.count() == accounts


def test_limits_are_kept_in_redis_and_hold_in_memory_while_it_is_down(settings):
    port, url = free_port(), make_game().get_absolute_url()
    backend = {"BACKEND": "games.play.accounts.caches.RedisOrMemoryCache"}
    settings.ACCOUNT_RATE_LIMITS = {"guest": "1/m/ip"}
    User.objects.create_user("ada", password=PASSWORD)

    def new_process():
        RedisOrMemoryCache.memory.clear()
        settings.CACHES = {"default": backend | {"LOCATION": f"redis://127.0.0.1:{port}/0"}}

    with redis_server(port):
        new_process()
        assert Client().post(url).status_code == 200
        new_process()
        assert Client().post(url).status_code == 429
    assert [Client().post(url).status_code for _ in range(2)] == [200, 429]
    signed_in = Client().post("/accounts/login/", {"login": "ada", "password": PASSWORD})
    assert signed_in.status_code == 302


@pytest.fixture(params=["memory", "redis"])
def either_cache(request, settings):
    if request.param == "memory":
        yield
        return
    with redis_server() as url:
        backend = "games.play.accounts.caches.RedisOrMemoryCache"
        settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": url}}
        yield


@pytest.mark.parametrize("action", ["guest", "signup", "login_failed"])
def test_a_count_that_was_left_locked_refuses_nobody(either_cache, client, action):
    """A process leaves it so if it stalls, is killed or loses Redis while it counts."""
    User.objects.create_user("ada", password=PASSWORD)
    path, form, status = {
        "guest": (make_game().get_absolute_url(), {}, 200),
        "signup": ("/accounts/signup/", {"username": "bob", "password1": PASSWORD}, 302),
        "login_failed": ("/accounts/login/", {"login": "ada", "password": PASSWORD}, 302),
    }[action]
    request = RequestFactory().post("/")
    rate = ratelimit.get_rates(app="allauth.account", action=action)[0]
    key = ratelimit.get_cache_key(request, app="allauth.account", action=action, rate=rate)
    with ratelimit.cache_lock(key):
        assert client.post(path, form).status_code == status


def test_a_burst_is_counted_exactly(either_cache, settings):
    settings.ACCOUNT_RATE_LIMITS = {"guest": "40/10m/ip"}

    def is_allowed(_):
        request = RequestFactory().post("/")
        return bool(ratelimit.consume(request, app="allauth.account", action="guest"))

    with ThreadPoolExecutor(30) as threads:
        assert sum(threads.map(is_allowed, range(60))) == 40
