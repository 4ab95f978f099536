import re
from datetime import date

import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import reverse

from games.catalog.models import Game
from games.rewards.models import Event
from games.studio.game_pages import PAGES
from tests.factories import PlayerFactory, make_game
from tests.playing import play_round

pytestmark = pytest.mark.django_db

EVERYONE = {"owner", "designer", "reviewer", "researcher"}
DESIGNERS = {"owner", "designer"}
NOT_ONLY_DESIGNERS = {
    "exports/": DESIGNERS | {"researcher"},
    "review/": DESIGNERS | {"reviewer"},
    "audit/": DESIGNERS | {"reviewer"},
    "team/": {"owner"},
}


def member(game, role):
    user = User.objects.create_user(f"{role}-{game.pk}", password="a test password")
    game.memberships.create(user=user, role=role)
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def secret():
    game = make_game(name="Secret game", slug="secret", listed=False)
    play_round(game, PlayerFactory(name="Secret player"))
    game.tasks.update(text="Secret text")
    Event.objects.create(game=game, name="Secret event", first_day=date.min, last_day=date.min)
    return game


@pytest.mark.parametrize("role", sorted(EVERYONE))
@pytest.mark.slow
def test_each_role_opens_its_own_pages_only(secret, role):
    client = member(secret, role)
    for page in PAGES:
        address = f"/admin/games/{secret.pk}/{re.sub('<.*?>', '0', page.route)}"
        allowed = NOT_ONLY_DESIGNERS.get(page.route.split("/")[0] + "/", DESIGNERS)
        assert (client.get(address).status_code != 403) == (role in allowed), page.name
    for name, args, allowed in [
        ("catalog_game_changelist", [], EVERYONE),
        ("catalog_game_change", [secret.pk], DESIGNERS),
        ("catalog_game_history", [secret.pk], DESIGNERS),
        ("catalog_game_delete", [secret.pk], {"owner"}),
        ("catalog_game_add", [], set()),
        ("tasks_task_change", [secret.tasks.first().pk], DESIGNERS | {"reviewer"}),
        ("rounds_round_change", [secret.rounds.get().pk], DESIGNERS),
        ("players_participant_changelist", [], DESIGNERS),
        ("rewards_event_changelist", [], DESIGNERS),
        ("jobs_job_changelist", [], set()),
        ("auth_user_changelist", [], set()),
    ]:
        response = client.get(reverse(f"admin:{name}", args=args))
        assert (response.status_code == 200) == (role in allowed), name


@pytest.mark.parametrize("role", ["reviewer", "designer"])
def test_a_tasks_page_names_players_to_designers_only_and_has_no_closed_link(secret, role):
    client = member(secret, role)
    for control in (False, True):
        task = secret.rounds.get().cards.filter(control=control).first().task
        page = client.get(reverse("admin:tasks_task_change", args=[task.pk])).text
        assert ("Secret player" in page) == (role == "designer")
    for address in set(re.findall(r'<a href="(/admin/[^"]*)"', page)):
        assert client.get(address).status_code != 403, address


@pytest.mark.slow
def test_another_games_owner_finds_nothing_of_it(secret):
    client = member(make_game(), "owner")
    for page in PAGES:
        address = f"/admin/games/{secret.pk}/{re.sub('<.*?>', '1', page.route)}"
        assert client.get(address).status_code == client.post(address).status_code == 404

    game_type = ContentType.objects.get_for_model(Game).pk
    addresses = ["/admin/", f"/admin/r/{game_type}/{secret.pk}/", "/admin/rewards/event/add/"]
    addresses.append("/admin/autocomplete/?app_label=rewards&model_name=event&field_name=game")
    for model in admin.site._registry:
        root = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        queries = ["", f"?game={secret.pk}", f"?game__id__exact={secret.pk}", "?q=ecret"]
        addresses += [root + query for query in queries]
        if row := model.objects.order_by("pk").first():
            addresses += [f"{root}{row.pk}/{view}/" for view in ("change", "history", "delete")]
    for address in addresses:
        assert "Secret" not in client.get(address, follow=True).text, address


@pytest.mark.parametrize("role", [None, "reviewer", "designer"])
def test_actions_reach_only_the_games_in_which_the_role_allows_them(secret, role):
    client = member(own := make_game(), "owner")
    if role:
        secret.memberships.create(user=own.memberships.get().user, role=role)
    for address, action in [
        ("/admin/catalog/game/", "pause_games"),
        ("/admin/tasks/task/", "show_in_guide"),
        ("/admin/catalog/game/", "delete_selected"),
    ]:
        rows = [secret.tasks.exclude(truth="").first().pk] if "task" in address else [secret.pk]
        client.post(address, {"action": action, "_selected_action": rows, "post": "yes"})
    secret.refresh_from_db()
    assert not secret.deleted
    assert (
        (secret.state == "paused")
        == secret.tasks.exclude(lesson="").exists()
        == (role == "designer")
    )


def test_a_member_signs_in_to_the_admin_and_a_player_does_not(secret, client):
    member(secret, "researcher")
    User.objects.create_user("player", password="a test password")
    for name, status in [("player", 200), (f"researcher-{secret.pk}", 302)]:
        form = {"username": name, "password": "a test password"}
        assert client.post("/admin/login/", form).status_code == status


def test_an_owner_changes_the_staff_but_a_game_keeps_an_owner(secret):
    client, page = member(secret, "owner"), reverse("admin:game_staff", args=[secret.pk])
    User.objects.create_user("colleague")
    assert "Nobody is called" in client.post(page, {"username": "x", "role": "owner"}).text
    assert "only owner" in client.post(page, {"username": f"owner-{secret.pk}"}).text
    client.post(page, {"username": "Colleague", "role": "owner"})
    client.post(page, {"username": f"owner-{secret.pk}"})
    assert str(secret.memberships.get()) == "colleague as owner"


def test_model_permissions_open_no_game(secret, client):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(
        Permission.objects.filter(content_type__app_label__in=["catalog", "tasks"])
    )
    client.force_login(user)
    assert client.get("/admin/catalog/game/add/").status_code == 200
    for address in ("/admin/catalog/game/", "/admin/tasks/task/"):
        assert "Secret" not in client.get(address).text
