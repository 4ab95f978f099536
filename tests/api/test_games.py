import base64
import io

import pytest
from django.contrib.admin.models import LogEntry
from PIL import Image

from games.catalog.models import Game
from games.design.labels import search_for, why_kept
from tests.api.calling import member, with_key
from tests.factories import GameFactory, make_game
from tests.playing import key, play_out, play_round, run_jobs

pytestmark = pytest.mark.django_db


def test_a_game_is_made_from_a_preset_and_listed_page_by_page(admin_user):
    api = with_key(admin_user)
    for slug in "abc":
        api("POST", "games/", {"slug": slug, "name": "N", "preset": "night-knights", "delta": 0.5})
    assert Game.objects.get(slug="a").memberships.get().role == "owner"
    assert api("GET", "games/a/settings/")["delta"] == 0.5
    assert len(api("GET", "games/a/labels/")) > 2
    first = api("GET", "games/?limit=2")
    second = api("GET", f"games/?limit=2&cursor={first['cursor']}")
    assert [game["slug"] for game in first["results"] + second["results"]] == ["a", "b", "c"]
    assert (first["has_more"], second["has_more"]) == (True, False)
    assert "slug" in api("POST", "games/", {"slug": "a", "name": "N"}, 400)["fields"]
    twins = {"slug": "d", "name": "N", "labels": ["x", "X"]}
    assert "labels" in api("POST", "games/", twins, 400)["fields"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"threshold": 0.5}, "threshold"),
        ({"agreeing": 2}, "delta"),
        ({"rule": "adaptive"}, "rule"),
        ({"kind": "open"}, "kind"),
        ({"round_size": 0}, "round_size"),
        ({"controls_per_round": 5}, "controls_per_round"),
        ({"shown_columns": ["truth"]}, "shown_columns"),
        ({"nmae": "x"}, "nmae"),
    ],
)
def test_a_refused_change_names_its_field_and_saves_nothing(change, field):
    play_round(game := make_game())
    api, path = member(game), f"games/{game.slug}/settings/"
    before = api("GET", path)
    assert field in api("PATCH", path, {"name": "New", **change}, 400)["fields"]
    assert api("PATCH", path, before) == before


def test_a_game_opens_only_when_ready():
    game = GameFactory(state="draft")
    api, path = member(game), f"games/{game.slug}/settings/"
    wanted = {"state": "open", "controls_per_round": 0}
    assert "no task" in api("PATCH", path, wanted, 400)["fields"]["state"][0]
    assert api("GET", path)["controls_per_round"] == 2
    api("POST", f"games/{game.slug}/tasks/", {"tasks": [{"id": 1, "text": "x"}]})
    assert api("PATCH", path, wanted)["state"] == "open"
    assert "controls_per_round, state" in LogEntry.objects.latest("pk").change_message


def test_labels_change_as_in_the_studio():
    play_round(game := make_game())
    api, path = member(game), f"games/{game.slug}/labels/"
    assert "name" in api("POST", path, {"name": " CAT"}, 400)["fields"]
    bird = api("POST", path, {"name": "bird"})
    assert [label["name"] for label in api("GET", path)] == ["cat", "dog", "bird"]
    assert "some tasks" in api("DELETE", f"{path}{key(game, 'cat')}/", status=409)["detail"]
    api("DELETE", f"{path}{bird['key']}/")
    api("DELETE", f"{path}{make_game().labels.first().pk}/", status=404)
    assert len(api("GET", path)) == 2


def test_a_label_given_after_it_was_found_unused_is_kept():
    game = make_game()
    bird = game.labels.create(name="bird")
    search = search_for(bird)
    assert not why_kept(bird.pk, search)
    play_round(game, choose=lambda card: bird.key)
    for each in (search, search_for(bird)):
        assert "players have given it" in why_kept(bird.pk, each)[0]


def test_one_of_several_labels_cannot_hold_a_separator():
    game = GameFactory(kind_name="several")
    api, path = member(game), f"games/{game.slug}/labels/"
    for method, where in (("POST", path), ("PATCH", f"{path}{key(game, 'cat')}/")):
        assert "Rename it" in api(method, where, {"name": "a | b"}, 400)["fields"]["name"][0]
    assert [label["name"] for label in api("GET", path)] == ["cat", "dog"]


def test_labels_of_a_played_adaptive_game_come_and_go_only_once_confirmed():
    game = make_game(rule_name="adaptive")
    api, path = member(game), f"games/{game.slug}/labels/"
    fox = f"{path}{api('POST', path, {'name': 'fox'})['key']}/"
    play_round(game)
    assert api("POST", path, {"name": "owl"}, 409)["code"] == "rescore"
    assert api("DELETE", fox, status=409)["code"] == "rescore"
    api("PATCH", fox, {"name": "wolf"})
    assert [label["name"] for label in api("GET", path)] == ["cat", "dog", "wolf"]
    api("POST", f"{path}?rescore=true", {"name": "owl"})
    api("DELETE", f"{fox}?rescore=true")
    assert [label["name"] for label in api("GET", path)] == ["cat", "dog", "owl"]


def test_adding_tasks_is_safe_to_repeat_and_names_each_bad_field():
    game = GameFactory()
    api, path = member(game), f"games/{game.slug}/tasks/"
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    good = [
        {"id": "007", "text": "=1+1", "Source": "x"},
        {"id": 2, "text": "b", "truth": "Cat"},
        {"id": 3, "lat": 45.5, "lon": 9},
        {"id": 4, "image": "a.png"},
        {"id": 5, "image": "https://photos.test/linked.png"},
    ]
    bad = [
        ("id", {"text": "no id"}),
        ("id", {"id": 2, "text": "twice"}),
        ("text", {"id": 6}),
        ("text", {"id": 7, "text": "a\0"}),
        ("truth", {"id": 8, "text": "c", "truth": "cow"}),
        ("lon", {"id": 9, "lat": 1, "lon": 999}),
        ("image", {"id": 10, "image": "../tasks.json"}),
        ("image", {"id": 11, "image": "junk.png"}),
        ("audio", {"id": 12, "audio": "junk.png"}),
    ]
    files = {"a.png": base64.b64encode(picture.getvalue()).decode(), "junk.png": "AAAA"}
    body = {"tasks": good + [row for _, row in bad], "files": files, "link": True}
    assert api("POST", path, body | {"dry_run": True})["added"] == 5
    assert not game.tasks.exists()
    for counts in ((5, 1, 0), (0, 0, 5)):
        done = api("POST", path, body)
        assert (done["added"], done["controls"], done["skipped"]) == counts
        faults = [(row["index"], row["field"]) for row in done["rejected"]]
        assert faults == list(enumerate((field for field, _ in bad), 5))
    assert game.tasks.get(name="007").data["source"] == "x"
    changed = api("POST", path, {"tasks": [{"id": "007", "text": "other"}]})
    assert "different text" in changed["rejected"][0]["detail"]


def test_a_batch_has_limits():
    game = GameFactory()
    api, path, rows = member(game), f"games/{game.slug}/tasks/", [{"id": 1, "text": "x"}]
    assert "1,000" in api("POST", path, {"tasks": rows * 1001}, 400)["fields"]["tasks"][0]
    assert (
        "files.a/b" in api("POST", path, {"tasks": rows, "files": {"a/b": "AAAA"}}, 400)["fields"]
    )
    assert [*api("POST", path, {"tasks": rows, "labels": [None] * 1001}, 400)["fields"]] == [
        "labels"
    ]
    api("POST", path, {"tasks": [{"text": "x" * 20_000_000}]}, 413)


def test_a_body_of_countless_values_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr("games.api.endpoints.MAX_JSON_PARTS", 100)
    game = GameFactory()
    api, path = member(game), f"games/{game.slug}/tasks/"
    for value in ({}, [], 0, ""):
        assert "too many" in api("POST", path, {"tasks": [value] * 100}, 413)["detail"]
    assert api("POST", path, {"tasks": [{"id": 1, "text": '{[",\\' * 100}]})["added"] == 1


def test_statistics_and_exports_come_from_jobs():
    play_out(game := make_game())
    api, path = member(game), f"games/{game.slug}/"
    assert api("GET", f"{path}statistics/")["working"]
    assert (
        "format" in api("POST", f"{path}exports/", {"what": "labels", "format": "x"}, 400)["fields"]
    )
    export = f"{path}exports/{api('POST', f'{path}exports/', {'what': 'labels'}, 202)['id']}/"
    assert api("GET", f"{export}file/", status=409)["code"] == "waiting"
    run_jobs()
    assert api("GET", f"{path}statistics/")["figures"]["tasks"]["solved"] == 4
    assert [api("GET", export)[name] for name in ("state", "done", "total")] == ["done", 8, 8]
    assert len(api.send("GET", f"{export}file/").getvalue().splitlines()) == 9
