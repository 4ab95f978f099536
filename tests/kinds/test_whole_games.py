import csv
import re
import unicodedata

import pytest
from django.core.management import call_command
from django.test import Client

from games.aggregation.decisions import decide
from games.aggregation.jobs import recompute_game
from games.inference.decisions import Verb
from games.inference.questions import QUESTIONS
from games.inference.rules.paper import steps_for
from games.rounds.models import Card
from tests.kinds.crowd import another, make_kind, play, truth_of
from tests.playing import verify

pytestmark = pytest.mark.django_db


def export(game, folder, what):
    call_command("export", game.slug, what=what, out=folder / "out.csv")
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def play_out(game):
    while play(client := Client(), game):
        while play(client, game):
            pass
    game.refresh_from_db()


@pytest.mark.parametrize("kind", QUESTIONS)
def test_simulated_players_finish_a_game_of_each_kind(kind, tmp_path):
    game = make_kind(kind, **steps_for(2))
    play(Client(), game, lambda card: another(game, card.task))
    careless = game.rounds.get()
    assert careless.reliability == pytest.approx(0.2466, abs=1e-4)  # two wrong controls
    play_out(game)
    assert game.tasks_solved == 6
    verify(game)

    overruled = game.tasks.get(name="t0")
    verdict = another(game, overruled)
    decide(overruled, Verb.LABEL, game.kind.read(verdict, overruled.candidates))
    vars(game).update(steps_for(3))
    game.save()
    recompute_game(game.pk)
    game.refresh_from_db()
    assert game.tasks_open == 5
    verify(game)
    play_out(game)
    verify(game)

    wanted = {task.name: truth_of(task) for task in game.tasks.filter(truth="")} | {"t0": verdict}
    labels = {row["task"]: row["label"] for row in export(game, tmp_path, "labels")}
    assert {name: labels[name] for name in wanted} == wanted
    answers = export(game, tmp_path, "answers")
    assert len(answers) == Card.objects.count()
    given = {(task.name, truth_of(task)) for task in game.tasks.all()}
    assert sum((row["task"], row["label"]) not in given for row in answers) == careless.size


def test_words_agree_whatever_their_case_spacing_and_form():
    game = make_kind("open", tasks=3, controls=0, controls_per_round=0, **steps_for(2))
    play(Client(), game)

    def retyped(card):
        return unicodedata.normalize("NFD", f" {truth_of(card.task).upper().replace(' ', '  ')}")

    play(Client(), game, retyped)
    assert {game.kind.name(task.label) for task in game.tasks.all()} == {
        "crème brûlée",
        "ice cream",
        "strasse",
    }


@pytest.mark.slow
def test_no_page_shows_another_players_word_before_it_is_agreed():
    game = make_kind("open", tasks=1, controls=0, controls_per_round=0, **steps_for(2))
    words = ["zebrafish", "quokka", "axolotl", "quokka"]
    clients, seen = [Client() for _ in words], [""] * len(words)

    def look_around(client):
        """Every page of the site that links lead to."""
        rounds = [f"/games/{game.slug}/rounds/{round.pk}/" for round in game.rounds.all()]
        found, waiting = {}, ["/", *rounds]
        while waiting:
            if (path := waiting.pop()) not in found:
                found[path] = client.get(path, follow=True).getvalue().decode(errors="replace")
                waiting += re.findall(r'<a [^>]*href="(/[^"#]*)"', found[path])
        return "".join(found.values())

    for turn, word in enumerate(words):
        seen[turn] += "".join(play(clients[turn], game, lambda _, word=word: word))
        agreed = {"quokka"} if turn == 3 else set()
        for player in range(turn + 1):
            seen[player] += look_around(clients[player])
            shown = {word for word in words if word in seen[player].casefold()}
            assert words[player] in shown
            assert shown <= {words[player]} | agreed
    assert "quokka" in seen[0]
