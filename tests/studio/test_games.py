import re
from html import unescape
from io import BytesIO
from itertools import zip_longest

import pytest
from django.core.files.storage import default_storage, storages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.forms import model_to_dict
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from PIL import Image

from games.catalog.models import Game, Membership
from games.datasets.jobs import request_export
from games.jobs.models import Job
from games.rounds.dealing import deal_round
from games.rounds.models import Card
from games.tasks.images import store_image
from games.tasks.models import Task
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import answer, key, play_out, play_round, run_jobs, verify

GAMES = "/admin/catalog/game/"


def form_data(game, labels, **changes):
    settings = {name: value for name, value in model_to_dict(game).items() if value is not None}
    del settings["cover"]
    rows = {f"labels-{n}-{k}": v for n, row in enumerate(labels) for k, v in row.items()}
    counts = {"TOTAL": len(labels), "INITIAL": sum("id" in row for row in labels)}
    return settings | rows | {f"labels-{k}_FORMS": n for k, n in counts.items()} | changes


@pytest.fixture
def edit(admin_client):
    """Save a game's page. `labels` gives the changes to each row; the page is returned."""

    def save(game, labels=(), **changes):
        saved = game.labels.values("id", "name", "position")
        rows = [row | change for row, change in zip_longest(saved, labels, fillvalue={})]
        data = form_data(game, rows, **changes)
        page = admin_client.post(f"{GAMES}{game.pk}/change/", data, follow=True).text
        game.refresh_from_db()
        return page

    return save


def names(game):
    return list(game.label_names.values())


def add(client, **changes):
    data = {"name": "Birds", "question": "Which?", "label_lines": "wren\nowl", "agreeing": 3}
    return client.post(f"{GAMES}add/", data | changes, follow=True).text


def test_a_new_game_is_a_draft_that_lands_on_its_checklist(admin_client):
    assert "4 careful players" in admin_client.get(f"{GAMES}add/").text
    page = add(admin_client, label_lines=" wren \r\n\r\nowl, barn\r\n", state="open")
    game = Game.objects.get()
    assert (game.state, names(game), game.rule.agreeing) == ("draft", ["wren", "owl, barn"], 3)
    assert "Upload a ZIP" in page
    assert "It has no task to solve" in page


def test_every_name_gets_a_slug_of_its_own(admin_client):
    for name in ("Birds", "birds!", "鳥", "鳥"):
        add(admin_client, name=name)
    slugs = Game.objects.order_by("pk").values_list("slug", flat=True)
    assert list(slugs) == ["birds", "birds-2", "game", "game-2"]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("wren, owl", "a line of its own"),
        ("wren\nWren", "are the same label"),
        ("wren\n" + "o" * 101, "at most 100 characters"),
        ("\n".join(map(str, range(201))), "up to 200 labels"),
    ],
    ids=["one line", "twins", "long", "many"],
)
def test_unusable_labels_make_no_game(admin_client, lines, reason):
    assert reason in add(admin_client, label_lines=lines)
    assert not Game.objects.exists()


def test_the_agreeing_answers_and_delta_stay_in_step(edit):
    game = make_game()
    edit(game, agreeing=5)
    assert (game.delta, game.threshold) == (0.2, 0.9)
    edit(game, agreeing=5, delta=0.5)
    assert (game.delta, game.threshold, game.rule.agreeing) == (0.5, 0.9, 2)
    assert "This delta and threshold mean 10" in edit(game, agreeing=3, delta=0.1)
    assert game.delta == 0.5


@pytest.mark.parametrize(
    ("query", "words", "fields"),
    [
        ({"agreeing": 2}, "2 careful players", {"delta": 0.5, "threshold": 0.75}),
        ({"delta": 0.1, "alpha": 0}, "100% of their weight", {"agreeing": 9}),
        ({"decrement": 0.1, "agreeing": ""}, "takes 0.1 from", {}),
        ({"delta": 0}, "Delta: An answer must raise a score", {}),
        ({"rule_name": "other"}, "Select a valid choice", {}),
    ],
)
def test_the_server_says_what_unsaved_settings_mean(admin_client, query, words, fields):
    answer = admin_client.get(f"{GAMES}meaning/", query).json()
    assert words in answer["words"]
    assert answer["fields"] == fields


@pytest.mark.parametrize("role", Membership.Role.values)
@pytest.mark.slow
def test_the_list_links_only_to_what_the_role_may_open(client, django_user_model, role):
    client.force_login(user := django_user_model.objects.create(username="member"))

    def join():
        game = make_game()
        game.memberships.create(user=user, role=role)
        Game.objects.update(tasks_open=3)  # one is disputed
        with CaptureQueriesContext(connection) as queries:
            return client.get(GAMES).text, len(queries)

    (page, queries), _ = join(), join()
    assert join()[1] == queries
    links = re.findall(r'href="([^"]+)"', page[page.index("<tbody>") : page.index("</tbody>")])
    assert len(links) > 2
    assert {client.get(unescape(link), follow=True).status_code for link in links} == {200}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"threshold": 1}, "must pass the threshold"),
        ({"delta": 0}, "must raise a score"),
        ({"alpha": -1}, "mistakes would add weight"),
        ({"answer_cap": 3}, "every task would be disputed"),
        ({"controls_per_round": 6}, "no card left"),
        ({"controls_per_round": 3}, "worth of controls, which is 6, and has 4"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(edit, changes, reason):
    game = make_game()
    before = model_to_dict(game)
    assert reason in edit(game, name="Changed", **changes)
    assert model_to_dict(game) == before


def test_a_setting_that_is_no_number_is_a_form_error(edit):
    game = make_game()
    fields = ["alpha", "delta", "threshold", "decrement", "min_seconds", "round_size"]
    for value in ("", "nan", "inf", "-inf", "1e999", "x"):
        page = edit(game, **dict.fromkeys([*fields, "controls_per_round"], value))
        assert page.count('class="errorlist"') == 7


def test_a_game_opens_only_when_ready(edit):
    game = make_game(controls=0, labels=["cat"], state="draft")
    assert "at least two labels" in edit(game, state="open")
    assert game.state == "draft"
    edit(game, [{}, {"name": "dog"}], state="open", controls_per_round=0)
    assert (game.state, names(game)) == ("open", ["cat", "dog"])


def test_an_open_game_keeps_two_labels(edit):
    game = make_game(controls=0, controls_per_round=0)
    assert "at least two labels" in edit(game, [{"DELETE": "on"}])
    assert names(game) == ["cat", "dog"]


def test_a_game_that_ran_short_of_controls_can_still_be_edited(edit):
    game = make_game(controls=1)
    edit(game, name="Fixed")
    assert game.name == "Fixed"


def test_list_actions_open_what_is_ready_and_pause_what_is_not_a_draft(admin_client):
    games = [make_game(state="draft"), GameFactory(state="draft")]

    def act(action):
        data = {"action": action, "_selected_action": [game.pk for game in games]}
        page = admin_client.post(GAMES, data, follow=True).text
        return page, [game.state for game in Game.objects.order_by("pk")]

    page, states = act("open_games")
    assert states == ["open", "draft"]
    assert "no task to solve" in page
    assert act("pause_games")[1] == ["paused", "draft"]


@pytest.mark.parametrize("twin", ["CAFÉ au lait", "café  au lait", "cafe\u0301 au lait"])
def test_labels_that_differ_only_in_form_are_refused(edit, twin):
    game = make_game(labels=["café au lait", "tea"])
    assert "are the same label" in edit(game, [{}, {}, {"name": twin}])
    assert len(names(game)) == 2


def test_labels_can_swap_names_and_places_and_answers_follow(edit):
    game = make_game()
    play_out(game)
    cat = key(game, "cat")
    edit(game, [{"name": "dog", "position": 5}, {"name": "cat"}, {"name": "fox"}])
    assert names(game) == ["cat", "dog", "fox"]
    assert game.label_names[cat] == "dog"
    verify(game)


def test_only_an_unused_label_can_be_deleted(edit):
    game = make_game(controls=2, controls_per_round=1, labels=["cat", "dog", "fox", "owl"])
    play_round(game, choose=lambda card: key(game, "fox"))
    delete = {"DELETE": "on"}
    assert "some tasks have that label" in edit(game, [delete])
    assert "given it as an answer" in edit(game, [{}, {}, delete])
    round = deal_round(game, PlayerFactory())
    assert "a round that offers it is open" in edit(game, [{}, {}, {}, delete])
    answer(round, lambda card: key(game, "fox"))
    edit(game, [{}, {}, {}, delete])
    assert names(game) == ["cat", "dog", "fox"]


def test_a_rule_that_has_scored_answers_does_not_change_on_save(edit, admin_client):
    game = make_game()
    edit(game, alpha=0.8)
    play_round(game)
    page = admin_client.get(f"{GAMES}{game.pk}/change/").text
    assert reverse("admin:game_change_rule", args=[game.pk]) in page
    assert 'name="alpha"' not in page
    page = edit(game, question="Which?", alpha=2, agreeing=2, rule_name="adaptive", round_size=5)
    assert "the rule stays as it was" in page
    assert (game.question, game.round_size) == ("Which?", 5)
    assert (game.alpha, game.rule.agreeing, game.rule_name) == (0.8, 4, "paper")
    verify(game)


@pytest.mark.parametrize("from_list", [False, True])
def test_deleting_a_game_removes_its_rows_and_files_and_no_others(
    admin_client, monkeypatch, from_list
):
    monkeypatch.setattr("games.design.jobs.ROWS_AT_ONCE", 3)
    game, other = games = make_game(), make_game()
    for each in games:
        each.tasks.update(image=store_image(Image.new("RGB", (8, 8))))
        play_round(each)
        deal_round(each, PlayerFactory())
    images = [each.tasks.first().image.name for each in games]
    exports = [request_export(each, "labels") for each in games]
    run_jobs()
    files = [export.game.exports.get().file for export in exports]

    url, data = f"{GAMES}{game.pk}/delete/", {}
    if from_list:
        url, data = GAMES, {"action": "delete_selected", "_selected_action": game.pk}
    page = admin_client.post(url, data).text
    assert "8 tasks" in page
    assert "Card 1" not in page
    admin_client.post(url, data | {"post": "yes"})
    assert list(admin_client.get(GAMES).context["cl"].result_list) == [other]
    assert not Game.objects.filter(slug=game.slug)

    run_jobs()
    assert list(Game.objects.all()) == [other]
    assert (Task.objects.count(), Card.objects.count(), Job.objects.count()) == (8, 12, 0)
    assert [default_storage.exists(name) for name in images] == [False, True]
    assert [storages["private"].exists(name) for name in files] == [False, True]


def picture():
    Image.new("RGB", (3200, 800), "teal").save(file := BytesIO(), "PNG")
    return SimpleUploadedFile("my garden.png", file.getvalue())


def stored(settings):
    return [path.name for path in settings.MEDIA_ROOT.glob("**/*.*")]


def test_looks_access_and_descriptions_are_saved(edit):
    game = make_game()
    changes = {"accent": "#00aa77", "listed": False, "sign_in_required": True, "round_seconds": 30}
    edit(game, [{"description": "Purrs."}], **changes)
    assert {name: getattr(game, name) for name in changes} == changes
    assert game.labels.first().description == "Purrs."
    assert 'type="color"' in edit(game, accent="red")
    assert game.accent == "#00aa77"


def test_a_cover_is_encoded_again_and_no_file_is_left_behind(edit, admin_client, settings):
    game = make_game()
    edit(game, cover=picture())
    first = stored(settings)
    edit(game, cover=picture())
    edit(game, name="Renamed")
    assert stored(settings) == [game.cover.name[3:]] != first
    served = Image.open(BytesIO(admin_client.get(game.cover.url).getvalue()))
    assert (served.format, served.size) == ("JPEG", (1600, 400))
    edit(game, **{"cover-clear": "on"})
    assert not (game.cover)
    assert not (stored(settings))
    edit(game, cover=picture())
    admin_client.post(f"{GAMES}{game.pk}/delete/", {"post": "yes"})
    run_jobs()
    assert not stored(settings)


def test_a_refused_save_keeps_the_old_cover(edit, settings):
    game = make_game()
    edit(game, cover=picture())
    kept = stored(settings)
    page = edit(game, cover=SimpleUploadedFile("notes.png", b"some words"))
    assert "“notes.png” cannot be the cover: not an image" in page
    page = edit(game, cover=picture(), controls_per_round=5)
    assert "set controls per round to 2" in page
    assert "Choose the cover again" in page
    assert stored(settings) == kept == [game.cover.name[3:]]
