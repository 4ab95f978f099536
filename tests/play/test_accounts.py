import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from games.players.models import Player
from games.rounds.models import Round
from tests.api import calling
from tests.factories import make_game
from tests.playing import answer, run_jobs, verify
from tests.services import free_port

pytestmark = pytest.mark.django_db
PASSWORD = "a long secret"


def sign_up(client, name, **more):
    return client.post("/accounts/signup/", {"username": name, "password1": PASSWORD, **more})


def sign_in(client, name, password=PASSWORD):
    return client.post("/accounts/login/", {"login": name, "password": password})


def playing(client):
    return Player.objects.get(pk=client.session["player"])


def play(client, game):
    client.post(game.get_absolute_url())
    answer(Round.objects.get(player=playing(client), number=None))
    return playing(client)


def points(player):
    return sum(player.participants.values_list("points", flat=True))


@pytest.fixture
def game():
    return make_game(tasks=20, controls=10)


def test_signing_up_keeps_the_play_and_needs_no_mail(client, game, mailoutbox):
    guest = play(client, game)
    earned = points(guest)
    assert re.fullmatch(r"\w+ \w+ \d+", guest.name)
    done = sign_up(client, "Ada_1", next=game.get_absolute_url(), is_staff="on")
    assert done.url == game.get_absolute_url()
    account = playing(client)
    assert (account.pk, account.name, points(account)) == (guest.pk, "Ada_1", earned)
    assert earned
    assert not (account.user.is_staff)
    assert not mailoutbox
    assert client.get("/admin/").status_code == 302


def test_signing_in_adds_the_guests_play_to_the_account(client, game):
    sign_up(home := Client(), "ada")
    account = play(home, game)
    earned = points(account) + points(play(client, make_game()))
    assert sign_in(client, "ADA").url == "/"
    assert playing(client) == Player.objects.get() == account
    assert (points(account), account.rounds.count()) == (earned, 2)
    verify(game)


@pytest.mark.parametrize(("way_in", "excluded"), [(sign_up, True), (sign_in, False)])
def test_an_exclusion_follows_a_guest_who_signs_up_and_not_one_who_signs_in(
    client, game, way_in, excluded
):
    if way_in is sign_in:
        User.objects.create_user("ada", password=PASSWORD)
    play(client, game).participants.update(excluded=True)
    way_in(client, "ada")
    account = play(client, game)
    assert (account.name, account.participants.get().excluded) == ("ada", excluded)


def test_a_guests_token_ends_though_their_excluded_rounds_stay_behind(game):
    User.objects.create_user("ada", password=PASSWORD)
    (api := calling.guest())("POST", f"play/{game.slug}/rounds/")
    game.participants.update(excluded=True)
    api("POST", "sign-in/", {"username": "ada", "password": PASSWORD}, status=201)
    api("GET", "me/", status=401)


@pytest.mark.parametrize("handover", ["sign out", "next player", "none", "closed"])
def test_a_second_account_never_takes_the_firsts_play(client, game, handover):
    User.objects.create_user("bob", password=PASSWORD, is_staff=handover == "none")
    sign_up(client, "ada")
    ada = play(client, game)
    if handover == "none":  # the admin's form is open to a player who is signed in
        client.post("/admin/login/", {"username": "bob", "password": PASSWORD})
    else:
        if handover == "closed":
            User.objects.filter(username="ada").update(is_active=False)
        else:
            next_player = f"{game.get_absolute_url()}next-player/"
            client.post("/accounts/logout/" if handover == "sign out" else next_player)
        assert play(client, game) != ada
        sign_in(client, "bob")
    assert playing(client).name == "bob"
    assert playing(client).rounds.count() == (handover != "none")
    assert Player.objects.get(user__username="ada").rounds.count() == 1


@pytest.mark.parametrize(
    "name",
    ["Simulated_Fox_3", "s.i.m.u.1.a.t.e.d", "\u0405imulated", "Bold Fox 12", "<b>", "W" * 21],
)
def test_a_name_that_could_mislead_or_overflow_is_refused(client, name):
    assert "id_username_error" in sign_up(client, name).text
    assert not User.objects.exists()


def test_the_players_name_follows_the_account_while_it_is_fit_to_show(client):
    sign_up(client, "ada")
    user = User.objects.get()
    for username, shown in [("lovelace", True), ("ada@example.org", False), ("ada", True)]:
        user.username = username
        user.save()
        assert (Player.objects.get().name == username) == shown
    user.delete()
    assert " " in Player.objects.get().name


def test_without_mail_the_reset_page_says_what_to_do(client, mailoutbox):
    User.objects.create_user("ada", "ada@example.org", PASSWORD)
    page = client.post("/accounts/password/reset/", {"email": "ada@example.org"})
    assert "whoever runs this site" in page.text
    assert not mailoutbox


@pytest.fixture
def reset(client, settings):
    settings.EMAIL_URL = "smtp://127.0.0.1"
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "email"]
    assert sign_up(Client(), "bob").status_code == 302
    sign_up(Client(), "ada", email="ada@example.org")
    return lambda: client.post("/accounts/password/reset/", {"email": "ada@example.org"})


def test_with_mail_a_password_can_be_reset(client, reset, mailoutbox):
    reset()
    (mail,) = mailoutbox
    form = client.get(re.search(r"http://\S+", mail.body)[0]).url
    client.post(form, {"password1": "another secret", "password2": "another secret"})
    sign_in(client, "ada", "another secret")
    assert playing(client).name == "ada"


def test_no_link_is_mailed_by_a_site_that_answers_under_any_name(reset, settings, mailoutbox):
    settings.ALLOWED_HOSTS = ["*"]
    assert "sends no e-mail" in reset().text
    assert not mailoutbox


def test_a_mail_server_that_is_down_is_reported(reset, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert "could not be sent" in reset().text


def test_a_lockout_says_how_long_it_lasts_and_ends_with_a_new_password(client, admin_client):
    user = User.objects.create_user("ada", password=PASSWORD)
    for name in ["ada", "ADA"] * 5:
        sign_in(client, name, "a guess")
    assert "in ten minutes" in sign_in(client, "ada").text
    new = {"password1": "another secret", "password2": "another secret"}
    admin_client.post(f"/admin/auth/user/{user.pk}/password/", new)
    assert sign_in(client, "ada", "another secret").status_code == 302


def link_in(page, text):
    return re.search(f'href="([^"]*)">{text}<', page.text.partition("<main")[2])[1]


def test_the_reset_pages_lead_back_to_the_game(client, reset, game, mailoutbox):
    home = game.get_absolute_url()
    asking = link_in(client.get("/accounts/login/", {"next": home}), r"Forgot your password\?")
    sent = client.post(asking, {"email": "ada@example.org"}, follow=True)
    assert ("Check your e-mail" in sent.text, link_in(sent, "Back to the game")) == (True, home)

    link = re.search(r"http://\S+", mailoutbox[0].body)[0]
    new = {"password1": "another secret", "password2": "another secret"}
    done = client.post(client.get(link).url, new, follow=True)
    credentials = {"login": "ada", "password": "another secret"}
    assert client.post(link_in(done, "Sign in"), credentials).url == home
    used = client.get(link)
    assert ("no longer works" in used.text, link_in(used, "Ask for a new link")) == (True, asking)


def test_the_reset_pages_lead_to_no_other_site(client, reset, mailoutbox):
    form = {"email": "ada@example.org", "next": "https://elsewhere.example/"}
    page = client.post("/accounts/password/reset/", form, follow=True)
    assert "elsewhere" not in page.text + mailoutbox[0].body


def test_a_page_says_why_signing_in_cost_points(client):
    game = make_game(tasks=4, controls=2)  # So few that both meet the same ones.
    sign_up(home := Client(), "ada")
    had, brought = points(play(home, game)), points(play(client, game))
    form = {"login": "ada", "password": PASSWORD, "next": game.get_absolute_url()}
    page = client.post("/accounts/login/", form, follow=True)
    run_jobs()
    total = points(playing(client))
    assert total < had + brought
    assert re.findall(r"<td>\D*(\d+)<", page.text) == [
        str(number) for number in (had, brought, had + brought - total, total)
    ]
    assert link_in(page, "Back to the game") == game.get_absolute_url()
