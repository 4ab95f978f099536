"""The count and the rule of docs/extending.md, registered long after gwap was imported."""

import math
import tomllib
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from django.core.exceptions import ValidationError
from django.core.management import load_command_class
from django.db.models import JSONField, Value
from django.db.models.functions import Cast
from django.urls import reverse

from games.api.games import NewGame
from games.catalog.models import Game
from games.datasets.jobs import request_export
from games.datasets.player_data import data_of
from games.design.settings_file import dump_settings, load_settings, read_settings
from games.inference.questions import QUESTIONS
from games.inference.rules import RULES, register
from games.inference.rules.paper import PaperRule
from games.inference.settings import RESERVED_NAMES, SETTINGS, NotInstalled, setting
from games.reports.task_history import task_history
from games.rounds.models import Card
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.api.calling import Api, member
from tests.factories import GameFactory, make_game
from tests.kinds.test_extending import blocks
from tests.play.browsing import screenshot
from tests.playing import play_out, play_round, run_jobs, verify
from tests.studio.signed_in import sign_in
from tests.studio.test_games import GAMES, edit  # noqa: F401
from tests.studio.test_undo import change, preview, rule_data, url  # noqa: F401

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _colours():
    with patch.dict(QUESTIONS), patch.dict(RULES), patch.dict(SETTINGS):
        for code in blocks("python"):
            if code.split()[1] in ("colours/questions.py", "colours/rules.py"):
                exec(code, {"__name__": __name__})
        yield


@pytest.fixture
def game():
    game = GameFactory(labels=[], kind_name="count", rule_name="strict")
    add_tasks(game, [Task(name=f"t{n}", text="5", truth="=5" * (n > 1)) for n in range(6)])
    game.refresh_from_db()
    return game


def one_too_many(card):
    return "6"


def test_a_game_keeps_the_defaults_that_it_was_made_with(game):
    assert game.extra_settings == {"tolerance": 1, "witnesses": 3}
    assert GameFactory().extra_settings == {}


def test_the_admin_checks_and_saves_them(game, edit):  # noqa: F811
    assert "Use 0 to 10." in edit(game, tolerance=11, witnesses=4)
    edit(game, tolerance=2, witnesses=4)
    assert (game.kind.tolerance, game.rule.witnesses) == (2, 4)


def test_a_new_game_takes_its_kinds_setting(admin_client):
    admin_client.post(
        f"{GAMES}add/", {"name": "N", "question": "?", "kind_name": "count", "tolerance": 0}
    )
    assert Game.objects.get().kind.tolerance == 0


def test_a_settings_file_holds_only_those_in_use(game):
    assert load_settings(game, read_settings(b"tolerance = 0")) == ["tolerance"]
    game.refresh_from_db()
    assert tomllib.loads(dump_settings(game)).items() >= {("tolerance", 0), ("witnesses", 3)}
    assert "tolerance" not in dump_settings(GameFactory())
    with pytest.raises(ValidationError, match="Give a whole number"):
        read_settings(b"tolerance = 1.5")


def test_the_api_has_them(game):
    api, path = member(game), f"games/{game.slug}/settings/"
    assert api("PATCH", path, {"witnesses": 5}).items() >= {("witnesses", 5), ("tolerance", 1)}
    assert list(api("PATCH", path, {"tolerance": 11}, status=400)["fields"]) == ["tolerance"]
    schema = Api().send("GET", "schema/").text
    assert all(word in schema for word in ("tolerance", "witnesses", "strict: only", "A count"))


def test_play_fixes_them_on_every_path(game, edit):  # noqa: F811
    play_round(game, choose=one_too_many)
    for name in ("tolerance", "witnesses"):
        with pytest.raises(ValidationError, match="Answers were scored"):
            load_settings(game, read_settings(f"{name} = 2".encode()))
        member(game)("PATCH", f"games/{game.slug}/settings/", {name: 2}, status=400)
    edit(game, tolerance=2, witnesses=2, question="How many?")
    assert (game.question, game.kind.tolerance, game.rule.witnesses) == ("How many?", 1, 3)


def test_undo_changes_the_tolerance_and_takes_back_the_points(game, change, admin_client):  # noqa: F811
    play_round(game, choose=one_too_many)
    assert Card.objects.filter(right=True, points__gt=0).count() == 2
    change(game, url("change_rule", game), rule_data(game, tolerance=0, witnesses=2))
    assert Card.objects.filter(right=False, points=0).count() == 2
    page = admin_client.get(url("undo", game)).text
    assert "tolerance from 1 to 0, witnesses from 3 to 2" in page


def test_undo_changes_to_another_apps_rule_and_back(change, admin_client):  # noqa: F811
    play_out(game := make_game())
    address = url("change_rule", game)
    assert "nothing would change" in admin_client.post(address, rule_data(game), follow=True).text
    change(game, address, rule_data(game, rule_name="strict", witnesses=1))
    game.refresh_from_db()
    assert set(game.tasks.filter(truth="").values_list("answers", flat=True)) == {1}
    change(game, address, rule_data(game, rule_name="paper"))


def test_undo_works_on_settings_that_were_restored_from_postgresql(game, change):  # noqa: F811
    play_round(game, choose=one_too_many)
    spelled = Value('{"least": 0.00001, "tolerance": 1, "witnesses": 3}')  # Python writes 1e-05.
    Game.objects.update(extra_settings=Cast(spelled, JSONField()))
    change(game, url("change_rule", game), rule_data(game, tolerance=1, witnesses=2))
    game.refresh_from_db()
    assert game.rule.witnesses == 2


def test_a_rule_can_build_on_the_papers(edit):  # noqa: F811
    @register
    @dataclass(frozen=True)
    class Polite(PaperRule):
        name = "polite"
        greets: bool = setting(True, affects_scoring=False)

    play_out(game := make_game(rule_name="polite"))
    assert task_history(game.tasks.filter(truth="").first()).replayed
    edit(game)  # A browser posts nothing for a box that is not ticked.
    assert game.rule.greets is False


def register_rule(name, value_type, declared):
    """A strict rule called "own", with one more setting."""
    own = {"name": "own", "__annotations__": {name: value_type}, name: declared}
    register(dataclass(frozen=True)(type("Own", (RULES["strict"],), own)))


@pytest.mark.parametrize("name", ["delta", "tolerance", "slug", "agreeing", "answers", "meaning"])
def test_a_settings_name_must_be_free(name):
    with pytest.raises(ValueError, match="which is in use"):
        register_rule(name, int, setting(7))
    assert "own" not in RULES


def test_every_name_beside_the_settings_is_reserved(game, admin_client):
    names = set(NewGame().fields)
    for command in ("replay", "simulate"):
        parser = load_command_class("gwap", command).create_parser("gwap", command)
        names |= {action.dest for action in parser._actions}
    for address in (f"{GAMES}add/", f"{GAMES}{game.pk}/change/"):
        page = admin_client.get(address).context["adminform"]
        names |= {*page.form.fields, *page.readonly_fields}
    assert names - SETTINGS.keys() - RESERVED_NAMES == set()


def test_a_default_must_be_within_its_limits():
    with pytest.raises(ValueError, match="Use 1 to 2,000,000"):
        register_rule("most", int, setting(0, limits=(1, 2_000_000)))


def test_a_whole_number_may_have_no_upper_limit(game):
    register_rule("most", int, setting(1, limits=(1, math.inf)))
    assert "most" in Api().send("GET", "schema/").text
    with pytest.raises(ValidationError, match="Use 1 or more"):
        load_settings(game, read_settings(b"most = 0"))


def test_a_page_does_not_trim_text_that_was_not_edited(game, edit):  # noqa: F811
    register_rule("joiner", str, setting(", "))
    edit(game, rule_name="own", witnesses=3, joiner=", ")
    assert game.rule.joiner == ", "


def test_a_change_to_an_unused_rules_setting_is_told():
    assert load_settings(GameFactory(), read_settings(b"witnesses = 4")) == ["witnesses"]


def test_a_fixed_setting_has_its_help_and_is_named_in_an_error(game, edit):  # noqa: F811
    play_round(game, choose=one_too_many)
    Game.objects.update(extra_settings={"witnesses": 30})  # An earlier release allowed it.
    page = edit(game)
    assert "witnesses: Use 1 to 20." in page
    assert "So many players must give the same answer." in page


def test_jobs_and_downloads_say_which_app_is_gone(game):
    player = play_round(game, choose=one_too_many).player
    export = request_export(game, "labels")
    del QUESTIONS["count"]
    run_jobs()
    export.refresh_from_db()
    assert "needs the kind of question “count”" in export.error
    with pytest.raises(NotInstalled):
        data_of(player)


@pytest.mark.parametrize(("registry", "name"), [(QUESTIONS, "count"), (RULES, "strict")])
def test_a_game_whose_app_is_gone_stops_and_says_why(game, admin_client, client, registry, name):
    play_round(game, choose=one_too_many)
    api, other = member(game), make_game()
    with patch.dict(registry):
        del registry[name]
        assert client.post(game.get_absolute_url(), {"play": 1}).status_code == 503
        assert name in api("GET", f"games/{game.slug}/results/", status=503)["detail"]
        page = admin_client.get(f"{GAMES}{game.pk}/change/")
        assert (page.status_code, f"“{name}”" in page.text) == (503, True)
        assert client.post(other.get_absolute_url(), {"play": 1}, follow=True).status_code == 200
        admin_client.post(GAMES, {"action": "pause_games", "_selected_action": game.pk})
        assert Game.objects.get(pk=game.pk).state == "paused"
    verify(game)

    del registry[name]
    admin_client.post(reverse("admin:catalog_game_delete", args=[game.pk]), {"post": "yes"})
    run_jobs()
    assert list(Game.objects.all()) == [other]


def test_the_form_shows_only_the_chosen_settings(browser, live_server, admin_user, tmp_path):
    game = GameFactory(state="draft")
    with browser.new_context(base_url=live_server.url) as context:
        sign_in(context, live_server.url, admin_user)
        page = context.new_page()
        page.goto(f"{GAMES}{game.pk}/change/")

        def shown():
            names = ["max_length", "tolerance", "agreeing", "delta", "certainty", "witnesses"]
            return [name for name in names if page.locator(f"[name={name}]").is_visible()]

        assert shown() == ["agreeing", "delta"]
        page.select_option("[name=kind_name]", "count")
        page.select_option("[name=rule_name]", "strict")
        page.fill("[name=witnesses]", "4")
        assert shown() == ["tolerance", "witnesses"]
        page.locator("#meaning", has_text="when 4 players agree").wait_for()
        screenshot(page, tmp_path / "settings.png", full_page=True)
