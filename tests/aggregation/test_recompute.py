from random import Random

import pytest

from games.aggregation import recompute as recomputing
from games.aggregation.decisions import decide
from games.aggregation.jobs import confirm, preview_proposal, propose, recompute_game
from games.inference.decisions import Verb
from games.inference.rules import RULES
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, play_round, right, verify, wrong

pytestmark = pytest.mark.django_db


def change_of(kind, game):
    if kind == "player":
        return game.participants.first().pk, {"excluded": True}
    if kind == "control":
        control = game.tasks.filter(cards__control=True).exclude(truth="").first()
        return control.pk, {"truth": next(k for k in game.label_names if k != control.truth)}
    return game.pk, {"rule_name": next(name for name in RULES if name != game.rule_name)}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("kind", ["player", "control", "rule"])
def test_play_between_the_steps_of_a_recompute_is_kept_and_mended(rule, kind, monkeypatch):
    game = make_game(tasks=60, controls=8, rule_name=rule, delta=0.5, threshold=0.7)
    rng, players = Random(1), PlayerFactory.create_batch(10)

    def choose(card):
        return (wrong if rng.random() < 0.2 else right)(card)

    for player in players * 2:
        play_round(game, player, choose)
    held = deal_round(game, PlayerFactory())
    subject, values = change_of(kind, game)
    proposal = propose(game, kind, subject, **values)
    preview_proposal(proposal.pk)
    assert confirm(proposal, None)
    answer(held)
    steps, played = recomputing.steps, []

    def with_play(plan):
        for n, step in enumerate(plan):
            played.append(play_round(game, rng.choice(players), choose))
            if n == 1:
                decide(game.tasks.filter(truth="").first(), Verb.REOPEN)
            yield step

    monkeypatch.setattr(recomputing, "TASKS_AT_ONCE", 5)
    monkeypatch.setattr(recomputing, "ROWS_AT_ONCE", 5)
    monkeypatch.setattr(recomputing, "steps", lambda game: with_play(steps(game)))
    recompute_game(game.pk)
    assert sum(map(bool, played)) > 2
    verify(game)


def test_a_recompute_that_died_halfway_is_finished_by_the_next(monkeypatch):
    game = make_game(tasks=8)
    for _ in range(6):
        play_round(game)
    game.threshold = 0.1
    game.save()
    with monkeypatch.context() as patch:
        patch.setattr(
            recomputing, "steps", lambda game: [recomputing.Ids(tasks={game.tasks.first().pk})]
        )
        recompute_game(game.pk)
    play_round(game)
    recompute_game(game.pk)
    verify(game)
