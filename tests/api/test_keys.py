import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.settings import api_settings

from games.api.access import AddressThrottle, CredentialThrottle
from games.api.models import Key
from tests.api.calling import Api, guest, member
from tests.factories import make_game
from tests.play.test_privacy import whole_database

pytestmark = pytest.mark.django_db


def test_a_key_is_shown_once_and_revoked_only_by_its_owner(client):
    game = make_game()
    other, user = member(game), member(game, "researcher").user
    client.force_login(user)
    page = client.post("/admin/api/key/add/", {"name": "sync"}).text
    api = Api(secret := re.search(r"gwap_key_[\w-]+", page)[0], REMOTE_ADDR="203.0.113.9")
    api("GET", f"games/{game.slug}/results/")
    stored = whole_database() + client.get("/admin/api/key/").text
    assert secret not in stored
    assert "203.0.113.9" not in stored
    for key in Key.objects.all():
        client.post(f"/admin/api/key/{key.pk}/delete/", {"post": "yes"})
    api("GET", "games/", status=401)
    other("GET", "games/")


def test_a_key_has_its_owners_roles_as_they_are_now():
    api = member(game := make_game())
    game.memberships.update(role="reviewer")
    api("GET", f"games/{game.slug}/results/", status=403)
    game.memberships.all().delete()
    api("GET", f"games/{game.slug}/", status=404)
    User.objects.update(is_active=False)
    api("GET", "games/", status=401)


def test_whoever_changes_their_password_in_the_admin_is_told_which_keys_still_work(client):
    api = member(game := make_game())
    Key.issue(user=api.user, name="nightly sync")
    Key.issue(user=member(game).user, name="a colleague's")
    client.force_login(api.user)
    new = {"new_password1": "another secret", "new_password2": "another secret"}
    form = {"old_password": "a long password", **new}
    page = client.post("/admin/password_change/", form, follow=True).text
    assert ("Your password was changed" in page, "nightly sync" in page) == (True, True)
    assert "colleague" not in page
    api("GET", "games/")
    api.user.api_keys.all().delete()
    assert "API keys" not in client.get("/admin/password_change/done/").text


def test_a_superuser_who_sets_a_password_is_told_of_that_accounts_keys(admin_client):
    key, _ = Key.issue(user=member(make_game()).user, name="nightly sync")
    page = admin_client.get(f"/admin/auth/user/{key.user_id}/password/").text
    assert f'<a href="/admin/api/key/{key.pk}/change/">nightly sync</a>' in page


def test_players_on_one_address_are_throttled_apart(monkeypatch):
    monkeypatch.setattr(CredentialThrottle, "rate", "2/day")
    first, second = guest(), guest()
    assert [first.send("GET", "me/").status_code for _ in range(3)] == [200, 200, 429]
    assert first.send("GET", "me/")["Retry-After"]
    second("GET", "me/")


@pytest.mark.parametrize(("proxies", "status"), [(0, 429), (1, 200)])
def test_a_forwarded_address_counts_only_behind_a_proxy(monkeypatch, proxies, status):
    assert api_settings.NUM_PROXIES == 0
    monkeypatch.setattr(api_settings, "NUM_PROXIES", proxies)
    monkeypatch.setattr(AddressThrottle, "rate", "1/day")
    Api(HTTP_X_FORWARDED_FOR="203.0.113.1")("GET", "play/")
    Api(HTTP_X_FORWARDED_FOR="203.0.113.2")("GET", "play/", status=status)


def test_new_guests_share_the_pages_limit(client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"guest": "2/10m/ip"}
    client.post(make_game().get_absolute_url())
    guest()
    assert Api()("POST", "guests/", status=429)["code"] == "throttled"


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/", "", 404),
        ("POST", "/api/v1/guests", "", 404),
        ("GET", "/api/v1/guests/", "", 405),
        ("POST", "/api/v1/sign-in/", "{", 400),
        ("POST", "/api/v1/sign-in/", "[]", 400),
        ("POST", "/api/v1/sign-in/", '{"\\ud800": 1}', 400),
    ],
)
def test_every_error_is_json(client, method, path, body, status):
    response = client.generic(method, path, body, "application/json")
    assert (response.status_code, *response.json()) == (status, "code", "detail", "fields")


@pytest.mark.parametrize("path", ["", "play/", "games/", "schema/", "docs/", "nowhere/"])
def test_no_reply_may_be_stored(client, path):
    assert client.get(f"/api/v1/{path}")["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/api/", "/api/v1/games", "/api/v2/games/"])
def test_a_post_to_an_unknown_path_gets_a_404_in_json(path):
    response = Client(enforce_csrf_checks=True).post(path)
    assert (response.status_code, response.json()["code"]) == (404, "not_found")
