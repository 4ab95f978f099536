"""Which address gets an account's password resets."""

import re

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.core import mail
from django.core.cache import cache
from django.test import Client

from tests.factories import make_game
from tests.play.test_accounts import PASSWORD, playing, sign_in, sign_up
from tests.play.test_sessions import change_password

pytestmark = pytest.mark.django_db
OLD, NEW, THIRD = "old@example.org", "new@example.org", "third@example.org"


@pytest.fixture(autouse=True)
def with_mail(settings):
    settings.EMAIL_URL = "smtp://127.0.0.1"
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "email"]


@pytest.fixture
def ada(client):
    sign_up(client, "ada", email=OLD)
    return client


def give_password(browser):
    if (page := browser.get("/accounts/email/")).status_code == 302:
        browser.post(page.url, {"password": PASSWORD})


def ask_to_change(browser, address):
    """Returns the link that confirms it."""
    give_password(browser)
    browser.post("/accounts/email/", {"email": address, "action_add": ""})
    assert mail.outbox[-1].to == [address]
    return re.search(r"http://\S+", mail.outbox[-1].body)[0]


def getting_resets():
    cache.clear()
    mail.outbox.clear()
    for address in (OLD, NEW, THIRD):
        Client().post("/accounts/password/reset/", {"email": address.upper()})
    return [message.to[0].lower() for message in mail.outbox]


@pytest.mark.parametrize("old", ["given at sign-up", "confirmed", "set in the admin", "none"])
def test_a_new_address_gets_resets_only_once_it_is_confirmed(client, old):
    if old == "set in the admin":
        User.objects.create_user("ada", OLD, PASSWORD)
        sign_in(client, "ada")
    else:
        sign_up(client, "ada", email="" if old == "none" else OLD)
        EmailAddress.objects.update(verified=old == "confirmed")
    link = ask_to_change(client, NEW)
    assert getting_resets() == ([] if old == "none" else [OLD])
    assert f"{NEW} is not confirmed" in client.get("/accounts/email/").text
    assert f"confirmed {NEW}" in client.post(link, follow=True).text
    assert getting_resets() == [NEW]


def test_only_the_latest_change_can_be_confirmed(ada):
    mistyped, link = ask_to_change(ada, THIRD), ask_to_change(ada, NEW)
    assert ada.post(mistyped).status_code == 404
    assert getting_resets() == [OLD]
    ada.post(link)
    assert getting_resets() == [NEW]


def test_a_change_needs_the_password(ada):
    reply = ada.post("/accounts/email/", {"email": NEW, "action_add": ""})
    ada.post(reply.url, {"password": "a guess"})
    ada.post("/accounts/email/", {"email": NEW, "action_add": ""})
    assert not mail.outbox
    assert not EmailAddress.objects.filter(email=NEW)


@pytest.mark.parametrize("path", ["email/", "3rdparty/"])
def test_asking_for_the_password_stores_no_ip_address(ada, path):
    linked = User.objects.get().socialaccount_set.create(provider="orcid", uid="7")
    form = {"email": NEW, "action_add": "", "account": linked.pk}
    reply = ada.post(f"/accounts/{path}", form, REMOTE_ADDR="192.0.2.77")
    assert "reauthenticate" in reply.url
    assert "192.0.2" not in str(dict(ada.session))


def test_an_account_without_a_password_can_change_its_address(client):
    client.force_login(User.objects.create_user("ada", OLD))
    client.post(ask_to_change(client, NEW))
    assert getting_resets() == [NEW]


@pytest.mark.parametrize(("action", "address"), [("action_primary", NEW), ("action_remove", OLD)])
def test_no_other_form_promotes_an_unconfirmed_address(ada, action, address):
    EmailAddress.objects.update(primary=False)  # as for an address that was set in the admin
    ask_to_change(ada, NEW)
    ada.post("/accounts/email/", {"email": address, action: ""})
    assert getting_resets() == [OLD]


def test_a_new_password_cancels_a_change(ada):
    link = ask_to_change(ada, NEW)
    change_password(ada)
    assert Client().post(link).status_code == 404
    assert getting_resets() == [OLD]


@pytest.mark.parametrize(
    ("field", "value", "resets"), [("password", "x", OLD), ("email", THIRD, THIRD)]
)
def test_so_does_the_admins_rescue(ada, field, value, resets):
    link, user = ask_to_change(ada, NEW), User.objects.get()
    setattr(user, field, value)
    user.save()
    assert Client().post(link).status_code == 404
    assert getting_resets() == [resets]


def test_an_address_that_the_admin_replaced_gets_no_resets(ada):
    User.objects.update(email=NEW)
    assert getting_resets() == [NEW]


def test_a_change_that_the_first_release_left_unconfirmed_can_be_finished(client):
    """That release dropped the old address at once."""
    user = User.objects.create_user("ada", password=PASSWORD)
    EmailAddress.objects.create(user=user, email=NEW)
    assert getting_resets() == []
    sign_in(client, "ada")
    client.post(ask_to_change(client, NEW))
    assert getting_resets() == [NEW]


@pytest.mark.parametrize("path", ["email/", "password/change/", "3rdparty/", "logout/"])
def test_the_browser_keeps_no_copy_of_an_account_page(ada, path):
    give_password(ada)
    page = ada.get(f"/accounts/{path}")
    assert (page.status_code, "no-store" in page["Cache-Control"]) == (200, True)


@pytest.mark.parametrize("handover", ["/games/{}/next-player/", "/accounts/logout/", "erasure"])
def test_the_next_person_reads_no_message_for_the_last(ada, handover):
    slug, player = make_game().slug, playing(ada)
    ask_to_change(ada, NEW)  # Its message names the address, and waits for the next account page.
    if handover == "erasure":
        ada.post("/privacy/erase/", {"sure": player.pk})
    else:
        ada.post(handover.format(slug))
    assert NEW not in ada.get("/accounts/login/").text + ada.get("/privacy/").text


@pytest.mark.parametrize("origin", ["sign-up", "admin"])
def test_the_accounts_own_address_can_be_confirmed(ada, origin):
    if origin == "admin":
        EmailAddress.objects.all().delete()
    link = ask_to_change(ada, OLD)
    assert "Confirm this address" in ada.get("/accounts/email/").text
    assert f"confirmed {OLD}" in ada.post(link, follow=True).text
    assert "Confirm this address" not in ada.get("/accounts/email/").text
    assert getting_resets() == [OLD]
