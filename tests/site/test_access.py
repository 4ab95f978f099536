"""Every URL of the site, tried by everyone. A new URL needs a line in the table."""

import re
from copy import deepcopy
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from allauth.socialaccount.models import SocialApp
from django.contrib.auth.models import Group, User
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from games.aggregation.jobs import propose
from games.api.models import Key, Token, seal_of
from games.catalog.days import today
from games.datasets.jobs import request_export
from games.datasets.publishing import publish
from games.jobs.models import Job
from games.players.accounts import player_of
from tests.datasets.games import write_bundle
from tests.factories import PlayerFactory, make_game
from tests.playing import play_out, play_round, run_jobs

OWN = {"owner", "superuser"}
DESIGN = OWN | {"designer"}
REVIEW, DOWNLOAD = DESIGN | {"reviewer"}, DESIGN | {"researcher"}
STAFF = REVIEW | DOWNLOAD
ANY_STAFF = STAFF | {"outsider"}  # another game's owner
ACCOUNTS = ANY_STAFF | {"player"}
ALL = ACCOUNTS | {"guest"}
SUPERUSER, PLAYER, NOBODY = {"superuser"}, {"player"}, set()


def under(prefix, who, routes):
    return {prefix + route.removeprefix("."): who for route in routes.split()}


def stock(model, listing, add, view, delete):
    """The admin's pages for a model. The last only redirects."""
    row = f"admin/{model}/<path:object_id>/"
    pages = {f"admin/{model}/": listing, f"admin/{model}/add/": add, f"{row}delete/": delete}
    return pages | under(row, view, "history/ change/ .")


STUDIO, API, PLAY = (
    "admin/games/<int:game_id>/",
    "api/v1/games/<slug:slug>/",
    "api/v1/play/<slug:slug>/",
)
DESIGNING, REVIEWING = DESIGN | {"outsider"}, REVIEW | {"outsider"}  # some game or other

# Who gets past the guard. For the API, a method before the route makes an exception.
TABLE = {
    **under("", ALL, ". privacy/ privacy/erase/ profile/ i18n/setlang/ health/"),
    **under("games/<slug:slug>/", ALL, ". guide/ tutorial/<int:number>/ leaderboard/ next-player/"),
    "games/<slug:slug>/rounds/<int:round_id>/": PLAYER,
    "games/<slug:slug>/bundle.zip": NOBODY,  # until it is published
    r"^media/(?P<name>(?:[0-9a-f]{2}/)?[0-9a-f]{32}\.[a-z0-9]{3,4})\Z": ALL,
    "privacy/my-data.json": ACCOUNTS,  # this guest has not played
    "setup/<str:token>/": NOBODY,
    **under("accounts/", ALL, "login/ logout/ signup/ inactive/ email/ confirm-email/"),
    **under("accounts/password/reset/", ALL, ". done/ key/done/"),
    **under("accounts/", ALL, "3rdparty/login/cancelled/ social/login/cancelled/"),
    r"accounts/^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$": ALL,
    r"accounts/^confirm-email/(?P<key>[-:\w]+)/$": ALL,
    **under("accounts/", ACCOUNTS, ". reauthenticate/ password/change/ password/set/"),
    **under("accounts/", ACCOUNTS, "3rdparty/ social/connections/ joined/"),
    # These are for the middle of a sign-in, or for features that are off.
    **under("accounts/", NOBODY, "with/<slug:name>/ 3rdparty/login/error/ social/login/error/"),
    **under("accounts/", NOBODY, "3rdparty/signup/ social/signup/"),
    "accounts/login/code/confirm/": ACCOUNTS,
    **under("accounts/reauthenticate/code/", ACCOUNTS, ". confirm/"),
    "admin/login/": ALL,
    **under("admin/", ANY_STAFF, ". logout/ password_change/ password_change/done/ jsi18n/"),
    **under("admin/", NOBODY, "autocomplete/ (?P<url>.*)$"),
    "admin/APP/": ANY_STAFF,
    "admin/catalog/game/meaning/": ANY_STAFF,
    **under(STUDIO, OWN, "team/"),
    **under(STUDIO, DESIGN, "setup/ setup/preview/ setup/qr.png setup/controls/"),
    **under(STUDIO, DESIGN, "dashboard/ dashboard/evaluation/ end/"),
    **under(STUDIO, DESIGN, "imports/ imports/<int:upload_id>/ imports/<int:upload_id>/rejected/"),
    **under(STUDIO, DESIGN, "settings-file/ settings-file/download/"),
    **under(STUDIO, DESIGN, "undo/ undo/rule/ undo/weights/ undo/<int:proposal_id>/"),
    **under(STUDIO, DESIGN, "undo/player/<int:participant_id>/ undo/control/<int:task_id>/"),
    **under(STUDIO, DESIGN, "publish/ publish/<int:export_id>/ publish/withdraw/"),
    **under(STUDIO, REVIEW, "review/ review/<int:task_id>/ audit/ audit/<int:check_id>/"),
    **under(STUDIO, REVIEW, "review/<int:task_id>/take-back/"),
    **under(STUDIO, DOWNLOAD, "exports/ exports/<int:export_id>/"),
    **stock("catalog/game", ANY_STAFF, SUPERUSER, DESIGN, OWN),
    **stock("tasks/task", REVIEWING, NOBODY, REVIEW, NOBODY),
    **stock("rounds/round", DESIGNING, NOBODY, DESIGN, NOBODY),
    **stock("players/participant", DESIGNING, NOBODY, DESIGN, NOBODY),
    **stock("rewards/event", DESIGNING, DESIGNING, DESIGN, DESIGN),
    **stock("api/key", ANY_STAFF, ANY_STAFF, OWN, OWN),  # the key is the owner's
    **stock("jobs/job", SUPERUSER, NOBODY, SUPERUSER, NOBODY),
    **stock("auth/user", *[SUPERUSER] * 4),
    "admin/auth/user/<id>/password/": SUPERUSER,
    **stock("auth/group", *[SUPERUSER] * 4),
    **stock("account/emailaddress", *[SUPERUSER] * 4),
    **stock("socialaccount/socialapp", *[SUPERUSER] * 4),
    **stock("socialaccount/socialaccount", *[SUPERUSER] * 4),
    **stock("socialaccount/socialtoken", *[SUPERUSER] * 4),
    "api/": NOBODY,
    **under("api/v1/", ALL, ". docs/ schema/ guests/ sign-in/ sign-out/ me/ me/data/ play/"),
    r"api/v1/^docs/(?P<name>swagger-ui\.css|swagger-ui-bundle\.js)\Z": ALL,
    **under(PLAY, ALL, ". lessons/ leaderboard/ rounds/"),
    **under(PLAY, PLAYER, "rounds/<int:id>/ rounds/<int:id>/answers/"),
    "api/v1/games/": ACCOUNTS,
    "POST api/v1/games/": SUPERUSER,
    **under(API, STAFF, ". labels/"),
    f"POST {API}labels/": DESIGN,
    **under(API, DESIGN, "settings/ labels/<int:key>/ tasks/ statistics/"),
    **under(API, DOWNLOAD, "results/ exports/ exports/<int:id>/ exports/<int:id>/file/"),
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = re.sub(r"\^\(\?P<app_label>.*", "APP/", prefix + str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


VIEWS = dict(routes(get_resolver().url_patterns))


def test_the_table_has_every_url_and_no_other():
    assert {line.rpartition(" ")[2] for line in TABLE} == set(VIEWS)


@pytest.fixture
def world(db):
    game = make_game(name="Private matters", listed=False)
    users = {name: User.objects.create_user(name, password="x") for name in ACCOUNTS - SUPERUSER}
    users["superuser"] = User.objects.create_superuser("superuser", password="x")
    for role in STAFF - SUPERUSER:
        game.memberships.create(user=users[role], role=role)
    other = make_game(tasks=0, controls=0)
    other.memberships.create(user=users["outsider"], role="owner")
    round = play_round(game, player_of(users["player"]))
    play_out(game)
    export = request_export(game, "labels")
    run_jobs()
    task, upload = game.tasks.exclude(truth="").first(), game.uploads.create(state="done")
    storages["private"].save(upload.rejected_file, ContentFile(b""))
    check = game.checks.create(task=game.tasks.filter(truth="").first(), solved_then=4)
    proposal = propose(game, "rule", game.pk, alpha=1.0)
    key, _ = Key.issue(user=users["owner"], name="Private matters")
    event = game.events.create(name="Fair", first_day=today(), last_day=today())
    participant = game.participants.first()
    rows = {"game": game, "task": task, "round": round, "participant": participant, "key": key}
    rows |= {"event": event, "export": export, "upload": upload, "check": check}
    rows |= {"proposal": proposal, "user": users["player"], "job": Job.objects.last()}
    rows |= {"group": Group.objects.create(name="x")}
    rows["emailaddress"] = users["player"].emailaddress_set.create(email="player@example.org")
    rows["socialaccount"] = account = User.objects.create().socialaccount_set.create(uid="1")
    rows["socialtoken"] = account.socialtoken_set.create(token="x")
    rows["socialapp"] = SocialApp.objects.create(name="x", provider="x")
    picture = default_storage.save(f"{'0' * 32}.png", ContentFile(b"x"))
    return SimpleNamespace(game=game, other=other, users=users, rows=rows, picture=picture)


def address(route, world):
    """The route, for the game's own rows."""
    values = {f"{name}_id": row.pk for name, row in world.rows.items()}
    values |= {"slug": world.game.slug, "number": 1, "key": world.game.labels.first().pk}
    values["name"] = "swagger-ui.css" if "docs" in route else world.picture
    if "media" not in route and "docs" not in route:
        values["name"] = "x"
    if row := re.search(r"(\w+)/<(?:path:object_id|int:id|id)>", route):
        values["object_id"] = values["id"] = world.rows[
            row[1].removesuffix("s") if "api/v1" in route else row[1]
        ].pk
    route = re.sub(r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)", r"<\1>", route.replace("APP", "catalog"))
    route = re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(values.get(part[1], "x")), route)
    return "/" + re.sub(r"[$^]|\\Z", "", route)


class Visitor:
    """With a browser, a player's token and, given an account, a key."""

    def __init__(self, user):
        browser = Client()
        if user:
            browser.force_login(user)
        player = player_of(user) if user else PlayerFactory()
        self.cookies, self.client = browser.cookies, browser
        self.token = Token.issue(player=player, seal=seal_of(player))[1]
        self.key = Key.issue(user=user, name="Own")[1] if user else ""

    def ask(self, method, path, bearer=""):
        """Returns whether it got in, and the last response. Nothing that it does is kept."""
        cache.clear()
        self.client.cookies = deepcopy(self.cookies)
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        with transaction.atomic():
            response = self.client.generic(method, path, headers=headers)
            while response.status_code in (301, 302) and not turned_away(path, response):
                response = self.client.get(urljoin(path, response["Location"]))
            transaction.set_rollback(True)
        return not turned_away(path, response), response


def turned_away(path, response):
    if response.status_code != 302:
        return response.status_code in (401, 403, 404)
    target = response["Location"].partition("?")[0]
    if "/rounds/" in path:  # to the game's page
        return "/rounds/" not in target
    # The admin sends a visitor home if it hides the row that they asked for.
    return target.endswith("/login/") or (target == "/admin/" and path != "/admin/login/")


@pytest.mark.parametrize("name", sorted(ALL))
@pytest.mark.slow
def test_each_url_lets_in_only_those_in_the_table(world, name):
    visitor, wrong = Visitor(world.users.get(name)), []
    for route, view in VIEWS.items():
        path, endpoint = address(route, world), getattr(view, "cls", None)
        methods, bearer = ["GET"], ""
        if endpoint:
            methods = [
                m.upper() for m in ("get", "post", "patch", "delete") if hasattr(endpoint, m)
            ]
            bearer = visitor.key if route.startswith("api/v1/games/") else visitor.token
        elif name not in TABLE[route] and not route.startswith("accounts/"):
            methods.append("POST")
        for method in methods:
            allowed = name in TABLE.get(f"{method} {route}", TABLE[route])
            entered, response = visitor.ask(method, path, bearer)
            if entered != allowed and (allowed or response.status_code != 405):
                wrong.append(f"{method} {path} gave {response.status_code}")
            private = name not in STAFF and world.game.slug not in path and not response.streaming
            if private and name != "player" and "Private matters" in response.text:
                wrong.append(f"{path} names the game")
            if route.startswith("api/v1/games/"):
                for instead in (visitor.token, ""):  # and the browser's cookie alone
                    if visitor.ask(method, path, instead)[0]:
                        wrong.append(f"{method} {path} needs no key")
    assert not wrong, "\n".join(wrong)


def test_a_games_rows_are_not_reached_through_another_game(world):
    visitor, game = Visitor(world.users["outsider"]), world.game
    tried = [r for r in VIEWS if r.startswith((STUDIO, API)) and r.count("<") > 1]
    assert len(tried) > 10
    for route in tried:
        path = address(route, world).replace(f"games/{game.pk}/", f"games/{world.other.pk}/")
        path = path.replace(game.slug, world.other.slug)
        methods = ("GET", "POST", "PATCH", "DELETE") if "api/" in route else ("GET", "POST")
        statuses = {visitor.ask(method, path, visitor.key)[1].status_code for method in methods}
        assert statuses - {405} == {404}, path


def test_only_designers_publish_and_withdraw_a_bundle_that_all_can_then_download(world):
    game, bundle = world.game, write_bundle(world.game)
    page, public = f"/admin/games/{game.pk}/publish/", f"/games/{game.slug}/bundle.zip"
    visitors = {name: Visitor(world.users.get(name)) for name in ALL}

    def who_downloads(path):
        return {name for name, visitor in visitors.items() if visitor.ask("GET", path)[0]}

    def who_changes_it(path):
        before, names = Client().get(public).status_code, set()
        for name, visitor in visitors.items():
            with transaction.atomic():
                visitor.client.post(path)
                if Client().get(public).status_code != before:
                    names.add(name)
                transaction.set_rollback(True)
        return names

    assert who_downloads(public) == NOBODY
    assert who_downloads(f"/admin/games/{game.pk}/exports/{bundle.pk}/") == DOWNLOAD
    assert who_changes_it(f"{page}{bundle.pk}/") == DESIGN
    publish(bundle)
    assert who_downloads(public) == ALL
    assert who_changes_it(f"{page}withdraw/") == DESIGN
