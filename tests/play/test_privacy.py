import json
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core import serializers
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from games.datasets.player_data import data_of
from games.play.privacy import KEPT
from games.players.models import Consent, Player
from games.rewards.jobs import refresh_leaderboard
from games.rounds.dealing import deal_round
from games.rounds.jobs import erase_idle_guests
from games.rounds.models import Round
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.play.test_pages import finish, start
from tests.playing import cards_of, play_out, play_round, right, run_jobs, verify

pytestmark = pytest.mark.django_db


def whole_database():
    return "".join(serializers.serialize("json", m.objects.all()) for m in apps.get_models())


@pytest.fixture
def champion(admin_client):
    """A client whose account has played, and whose name is wherever the site would put it."""
    client = Client(REMOTE_ADDR="203.0.113.9", headers={"User-Agent": "OddBrowser"})
    finish(client, round := start(client, game := make_game()))
    secret = "a long test password"
    client.post(
        "/accounts/signup/", {"username": "top_one", "password1": secret, "password2": secret}
    )
    User.objects.filter(username="top_one").update(email="top_one@example.org")
    client.post("/privacy/", {"credit": "top_one's credit"})
    for role in ("reviewer", ""):
        admin_client.post(f"/admin/games/{game.pk}/team/", {"username": "top_one", "role": role})
    play_out(game)
    refresh_leaderboard(game.pk)
    client.game, client.player = game, Player.objects.get(pk=round.player_id)
    return client


def test_the_page_lists_every_model_that_refers_to_a_person():
    people = {"auth.User", "players.Player", "sessions.Session"}
    while True:
        more = {
            model._meta.label
            for model in apps.get_models()
            if any(
                f.is_relation and f.related_model._meta.label in people for f in model._meta.fields
            )
        }
        if more <= people:
            break
        people |= more
    assert people == {label for labels in KEPT for label in labels}


def test_no_address_is_stored_and_no_name_exported(champion, tmp_path):
    stored = whole_database()
    assert ("top_one" in stored, "203.0.113.9" in stored, "OddBrowser" in stored) == (
        True,
        False,
        False,
    )
    for what in ("labels", "answers"):
        call_command("export", champion.game.slug, "--what", what, "--out", tmp_path / "out.csv")
        assert "top_one" not in (tmp_path / "out.csv").read_text()


def test_a_player_downloads_their_own_data(champion, client):
    data = json.loads(champion.get("/privacy/my-data.json").getvalue())
    assert (data["account"]["email"], data["credit"]) == ("top_one@example.org", "top_one's credit")
    assert len(data["answers"]) == 6
    assert "First steps" in data["games"][0]["badges"]
    assert {answer["label"] for answer in data["answers"]} == {"cat", "dog"}
    assert client.get("/privacy/my-data.json").status_code == 404


def download(client):
    return json.loads(client.get("/privacy/my-data.json").getvalue())


def test_the_download_names_the_item_of_every_card_that_was_reached(champion):
    round = start(champion, make_game())
    answered = champion.player.rounds.get(game=champion.game).cards.order_by("position")
    Task.objects.filter(pk=answered[0].task_id).update(status="withdrawn")
    data = download(champion)
    texts = [answer["item"]["text"] for answer in data["answers"]]
    assert texts == ["", *(card.task.text for card in answered[1:])]
    on_screen, *to_come = (card["item"] for card in data["unanswered_cards"])
    assert (on_screen["text"], to_come) == (round.cards.get(position=0).task.text, [None] * 5)


def test_the_download_does_not_depend_on_an_open_rounds_roles_or_labels(client):
    round = start(client, game := make_game())
    for position in range(5):
        address = f"{game.get_absolute_url()}rounds/{round.pk}/"
        client.post(address, {"position": position, "label": right(cards_of(round)[position])})
    before = download(client)
    assert len(before["answers"]) == 5
    round.cards.update(control=False)
    game.tasks.update(status="open", label="", truth="")
    assert download(client) == before


def test_the_download_has_an_address_that_awaits_confirmation(champion):
    champion.player.user.emailaddress_set.create(email="new@example.org")
    addresses = download(champion)["account"]["email_addresses"]
    assert addresses == [{"email": "new@example.org", "confirmed": False}]


@pytest.mark.parametrize("way", ["own page", "users", "players"])
def test_erasing_the_top_player_keeps_the_labels_and_not_the_name(champion, admin_client, way):
    game, player = champion.game, champion.player
    assert player.participants.get().points == max(p.points for p in game.participants.all())
    assert "top_one" in Client().get(game.get_absolute_url()).text
    labels = list(game.tasks.values_list("label", "answers"))
    if way == "own page":
        champion.post("/privacy/erase/", {"sure": player.pk})
        assert champion.get("/privacy/erase/").url == "/privacy/"
    elif way == "users":
        admin_client.post(f"/admin/auth/user/{player.user_id}/delete/", {"post": "yes"})
    else:
        form = {"action": "erase", "_selected_action": [player.participants.get().pk]}
        assert "top_one" in admin_client.post("/admin/players/participant/", form).text
        admin_client.post("/admin/players/participant/", form | {"sure": "yes"}, follow=True)
    run_jobs()
    assert "top_one" not in whole_database() + Client().get(game.get_absolute_url()).text
    assert list(game.tasks.values_list("label", "answers")) == labels
    assert start(champion, make_game()).player != player
    verify(game)


@pytest.mark.parametrize("role", ["owner", "reviewer"])
def test_of_the_staff_only_the_last_owner_cannot_erase_themselves(champion, role):
    champion.game.memberships.create(user=champion.player.user, role=role)
    champion.post("/privacy/erase/", {"sure": champion.player.pk})
    assert User.objects.filter(username="top_one").exists() == (role == "owner")


@pytest.mark.parametrize("action", ["credit", "download", "erase"])
def test_an_old_tab_does_nothing_to_the_next_player(champion, action):
    tab = champion.get("/privacy/").text
    form = dict(re.findall(r'<input[^>]* name="(\w+)" value="(.*?)"', tab))
    champion.post(reverse("next-player", args=[champion.game.slug]))
    before = list(Player.objects.values())
    if action == "download":
        page = champion.get(re.search(r'href="(/privacy/my-data.*?)"', tab)[1], follow=True)
    else:
        path = {"credit": "/privacy/", "erase": "/privacy/erase/"}[action]
        page = champion.post(path, form, follow=True)
    assert "opened for another player" in page.text
    assert "top_one" not in page.text
    assert list(Player.objects.values()) == before


def test_only_idle_guests_are_erased():
    long_ago = timezone.now() - timedelta(days=366)
    idle, active, new = PlayerFactory.create_batch(3)
    PlayerFactory(user=User.objects.create_user("account"))
    Player.objects.exclude(pk=new.pk).update(joined_at=long_ago)
    deal_round(game := make_game(), idle, long_ago)
    deal_round(game, active)
    erase_idle_guests(0)
    assert list(Player.objects.filter(erased=True)) == [idle]


def test_consent_is_asked_first_and_again_when_its_text_changes(client):
    game = make_game(consent="First wording.")
    address = game.get_absolute_url()
    first = client.post(address).context["version"]
    assert not Player.objects.exists()
    client.post(address, {"consent": first})
    finish(client, Round.objects.get())
    assert "wording" not in client.post(address).text

    game.consent = "Second wording."
    game.save()
    stale = client.post(address, {"consent": first})
    assert "Second wording." in stale.text
    client.post(address, {"consent": stale.context["version"]})
    client.force_login(User.objects.create_user("account"))
    given = Consent.objects.order_by("pk").values_list("wording__text", "player__name")
    assert list(given) == [("First wording.", "account"), ("Second wording.", "account")]


def test_the_download_names_the_link_that_was_judged():
    game = GameFactory(labels=[], kind_name="candidates", controls_per_round=0)
    add_tasks(game, [Task(name="a", text="Prado", candidates=["is in Paris"])])
    round = play_round(game, choose=lambda card: "")
    (answer,) = json.loads("".join(data_of(round.player)))["answers"]
    assert (answer["candidates"], answer["label"]) == (["is in Paris"], "(none)")
