import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from games.aggregation.decisions import decide
from games.aggregation.recompute import recompute
from games.catalog.models import Game
from games.datasets.exports import export_game
from games.inference.decisions import Verb
from games.tasks.adding import recast_tasks
from tests.api.calling import follow, member
from tests.factories import fill, make_game
from tests.playing import key, play_out, play_round, run_jobs, verify

pytestmark = pytest.mark.django_db


def afresh(api, game):
    follow(api, game, held := {}, limit=1000)
    return held


def without_confidence(held):
    return {name: row | {"confidence": None} for name, row in held.items()}


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
def test_a_follower_misses_no_change_whatever_its_cause(rule):
    game = make_game(rule_name=rule)
    api, held, cursor = member(game), {}, ""
    first, control = game.tasks.filter(truth="").first(), game.tasks.exclude(truth="").first()

    def exclude_everyone():
        game.participants.update(excluded=True)
        recompute(game.pk)

    def rename():
        api("PATCH", f"games/{game.slug}/labels/{control.truth}/", {"name": "kitten"})

    for change in (
        lambda: None,
        lambda: play_round(game),
        lambda: play_out(game),
        lambda: fill(game, 2),
        lambda: recast_tasks(game, {game.tasks.last().name: key(game, "cat")}),
        lambda: decide(first, Verb.REOPEN),
        lambda: decide(first, Verb.LABEL, key(game, "dog")),
        lambda: decide(first, Verb.WITHDRAW),
        exclude_everyone,
        rename,
    ):
        change()
        cursor, came = follow(api, game, held, cursor)
        assert came
        assert without_confidence(held) == without_confidence(afresh(api, game))
        assert follow(api, game, held, cursor) == (cursor, [])
    assert held[control.name]["label"] == "kitten"
    run_jobs()
    verify(game)


def test_only_what_changed_comes_again():
    game = make_game(tasks=20)
    api = member(game)
    cursor, _ = follow(api, game, {})
    answered = play_round(game).cards.filter(control=False).values_list("task__name", flat=True)
    recompute(game.pk)
    assert sorted(follow(api, game, {}, cursor)[1]) == sorted(answered)


def test_rows_are_those_of_the_export(tmp_path):
    play_out(game := make_game())
    export_game(game, "labels", path := tmp_path / "labels.jsonl", "jsonl")
    held, rows = afresh(member(game), game), list(map(json.loads, path.read_text().splitlines()))
    assert len(held) == len(rows) == 8
    for row in rows:
        ours = held[row["task"]]
        assert all(ours[name] == row[name] for name in ("label", "status", "answers", "decided_by"))
        assert (ours["scores"] or {}).get("cat") == row["score_cat"]


def test_a_cursor_from_elsewhere_starts_again():
    game, other = make_game(), make_game()
    api = member(game)
    foreign, _ = follow(member(other), other, {})
    assert len(follow(api, game, {}, foreign)[1]) == 8
    cursor, _ = follow(api, game, {})
    Game.objects.update(edits=0)  # as after restoring a backup
    game.tasks.update(revision=0)
    assert len(follow(api, game, {}, cursor)[1]) == 8
    assert "cursor" in api("GET", f"games/{game.slug}/results/?cursor=x", status=400)["fields"]


def test_a_follower_misses_nothing_during_play():
    game = make_game(tasks=30)
    api, held, cursor = member(game), {}, ""

    def play():
        try:
            for _ in range(8):
                play_round(game)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        players = [pool.submit(play) for _ in range(3)]
        for _ in range(100):  # well within the throttle
            if not all(player.done() for player in players):
                cursor, _ = follow(api, game, held, cursor, limit=10)
    for player in players:
        player.result()
    follow(api, game, held, cursor)
    assert held == afresh(api, game)
    assert any(row["answers"] for row in held.values())
