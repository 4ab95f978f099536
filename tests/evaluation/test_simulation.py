from collections import Counter
from io import StringIO
from random import Random
from statistics import fmean, median

import pytest
from django.core.management import CommandError, call_command

from games.evaluation.crowd import Person, SimulatedCrowd, SimulatedTask
from games.evaluation.simulation import simulate
from games.inference.rules import RULES

LABELS = tuple("abcde")


def run(flags):
    call_command("simulate", *flags.split(), stdout=(out := StringIO()))
    return out.getvalue()


def test_the_crowd_has_its_shares_and_a_long_tail():
    rng = Random(0)
    people = [SimulatedCrowd(LABELS, 0.4, 0.2).person(rng) for _ in range(5000)]
    assert fmean(not person.skill for person in people) == pytest.approx(0.4, abs=0.03)
    assert fmean(person.habit == "a" for person in people) == pytest.approx(0.2, abs=0.03)
    rounds = sorted(person.rounds for person in people)
    assert median(rounds) <= 2
    assert sum(rounds[-500:]) > 0.6 * sum(rounds)


def test_errors_on_a_hard_task_agree_and_attention_varies():
    rng, person = Random(0), Person(0.9)
    given = Counter(person.answer(SimulatedTask("a", "d", 0.4), LABELS, rng) for _ in range(1000))
    assert given["a"] > given["d"] > 5 * given["b"]
    assert 20 < sum(person.in_round(rng).skill < 0.5 for _ in range(1000)) < 80


@pytest.mark.parametrize("shares", [(0.4, 0), (0, 0.4)], ids=["random", "commonest"])
@pytest.mark.slow
def test_adaptive_is_as_accurate_as_paper_when_two_in_five_players_do_not_look(shares):
    def accuracy(rule, seed):
        rule = RULES[rule](labels=LABELS)
        results, truth = simulate(rule, SimulatedCrowd(LABELS, *shares), 1000, 100, seed)
        return fmean(row.label == truth[row.task] for row in results.labels[100:])

    paper, adaptive = (fmean(accuracy(rule, seed) for seed in range(5)) for rule in RULES)
    assert adaptive >= paper


@pytest.mark.parametrize("rule", RULES)
def test_a_seed_gives_one_game_played_to_its_end(rule):
    text = run(f"--tasks 100 --rule {rule}")
    assert " 0 still open" in text
    assert "N = 100 tasks, L = 5 labels, p = 3" in text
    assert text == run(f"--tasks 100 --rule {rule}") != run(f"--tasks 100 --rule {rule} --seed 1")


def test_it_ends_when_no_round_can_count():
    assert "50 still open" in run("--tasks 50 --controls 0 --controls-per-round 2 --alpha 9999")


@pytest.mark.parametrize(
    "flags", ["--tasks 0", "--labels 1", "--random-share 40", "--random-share 0.99"]
)
def test_an_impossible_game_is_refused(flags):
    with pytest.raises(CommandError, match=flags.split()[0]):
        run(flags)
