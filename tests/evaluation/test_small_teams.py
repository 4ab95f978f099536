from itertools import islice
from statistics import fmean

import pytest

from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.paper import PaperRule
from tests.evaluation.teams import Team

ORDERS = ["in turns", "at random", "one after another"]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rule", [PaperRule, AdaptiveRule])
@pytest.mark.parametrize(("players", "accuracy", "least"), [(5, 0.97, 950), (4, 1, 1000)])
def test_a_careful_team_finishes_with_four_controls(players, accuracy, least, rule, order):
    team = Team(rule, "abcd")
    list(team.play_out(players, accuracy, order))
    assert team.solved_rightly() >= least


@pytest.mark.parametrize("order", ORDERS[:2])
@pytest.mark.parametrize("rule", [PaperRule, AdaptiveRule])
def test_labels_come_from_the_first_rounds(rule, order):
    team = Team(rule)
    rounds = team.play_out(5, 0.97, order)
    list(islice(rounds, 15))
    assert team.solved_rightly() >= 1
    list(islice(rounds, 85))
    assert team.solved_rightly() >= 60


def test_a_perfect_player_keeps_full_weight_for_ever():
    team = Team()
    assert {team.play(0) for _ in range(150)} == {1}


def test_a_player_in_a_hard_game_weighs_about_as_much_as_with_new_controls():
    def mean_weight(controls):
        team = Team(labels="abcdef", tasks=2000, controls=controls)
        return fmean(team.play(0, 0.7) for _ in range(300))

    assert mean_weight(4) == pytest.approx(mean_weight(600), abs=0.1)


@pytest.mark.parametrize("labels", ["ab", "abcd"])
@pytest.mark.parametrize("colleagues", [0, 3])
def test_a_player_who_turns_to_guessing_soon_weighs_under_half(labels, colleagues):
    def weights_once_guessing(seed):
        team, weights = Team(labels=labels, tasks=400, seed=seed), []
        for accuracy in [1] * 20 + [1 / len(labels)] * 20:
            for colleague in range(1, colleagues + 1):
                team.play(colleague)
            weights.append(team.play(0, accuracy))
        return weights[20:]

    runs = [weights_once_guessing(seed) for seed in range(40)]
    # Between two labels, a guesser now and then has a long run of luck.
    assert fmean(min(weights[:10]) < 0.5 for weights in runs) >= 0.95
    assert fmean(weights[9] for weights in runs) < 0.4
    assert fmean(fmean(weights[10:]) for weights in runs) < 0.4


def test_knowing_the_controls_by_heart_does_not_hide_guessing():
    team, weights = Team(labels="abcd"), []

    def cheat(pk):
        return team.truth[pk] if team.engine.tasks[pk].label else team.rng.choice("abcd")

    for _ in range(20):
        team.play(1), team.play(2)
        weights.append(team.play(0, answer=cheat))
    assert fmean(weights[10:]) < 0.5


def test_always_giving_the_commonest_label_does_not_pass():
    team, weights = Team(labels="abcd"), []
    team.truth |= dict.fromkeys(range(4, 1004), "a")
    for _ in range(40):
        team.play(1), team.play(2)
        weights.append(team.play(0, answer=lambda pk: "a"))
    assert fmean(weights[10:]) < 0.65


def test_trust_comes_back():
    team = Team()
    weights = [team.play(0, accuracy) for accuracy in [1] * 5 + [0.5] * 10 + [1] * 30]
    assert weights[14] < 0.5 < 0.95 < weights[-1]
