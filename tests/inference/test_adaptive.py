import json
from collections import Counter
from dataclasses import asdict
from itertools import count
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.inference.dealing import PoolEntry
from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.skill import CrowdModel
from games.inference.solving import settle_round
from games.inference.state import CrowdState, Knowledge, Outcome, PlayedCard, PlayedRound, TaskState

RULE = AdaptiveRule(labels=("a", "b", "c"))


def card(label, task=None, truth=""):
    outcome = Outcome.ANSWERED if label else Outcome.SKIPPED
    return PlayedCard(task or TaskState.imported(truth), bool(truth), outcome, label)


def play(known, player, *cards):
    due = sum(card.control for card in cards)
    return settle_round(RULE, PlayedRound(1, player, list(cards), due), known).reliability


def train(known, player, gives="abc", rounds=10):
    """The player answers controls of a, b and c with the labels in `gives`."""
    for _ in range(rounds):
        play(known, player, *(card(g, truth=t) for g, t in zip(gives, "abc", strict=True)))


@pytest.fixture
def known():
    """Players 1 to 3 are never wrong. Player 4 always says a."""
    known = Knowledge()
    for player, gives in enumerate(["abc", "abc", "abc", "aaa"], 1):
        train(known, player, gives)
    return known


def test_two_known_players_solve_a_task_and_one_never_does(known):
    train(known, 1, rounds=500)
    task = TaskState()
    play(known, 1, card("b", task))
    play(known, 4, card("a", task))
    assert (task.status, task.top > RULE.certainty) == ("open", True)
    play(known, 2, card("b", task))
    assert (task.status, task.label, task.pool) == ("solved", "b", "")


def test_an_answer_that_a_player_always_gives_says_little(known):
    careful, constant = TaskState(), TaskState()
    play(known, 1, card("a", careful))
    play(known, 4, card("a", constant))
    assert constant.top < 0.5 < 0.9 < careful.top


@pytest.mark.parametrize("evidence", ["controls", "skips", "other players"])
def test_a_careless_round_from_a_good_player_is_noticed(known, evidence):
    others = [TaskState() for _ in range(3)]
    play(known, 2, *(card("a", task) for task in others))
    checks = {
        "controls": [card("b", truth="a"), card("c", truth="a")],
        "skips": [card("", truth="a"), card("", truth="a")],
        "other players": [card("b", task) for task in others],
    }
    assert play(known, 1, card("a", truth="a")) > 0.95
    assert play(known, 1, card("a", task := TaskState()), *checks[evidence]) < 0.4
    assert task.top < 0.6


def test_one_dissent_does_not_discredit_itself(known):
    task = TaskState()
    play(known, 1, card("a", task))
    play(known, 2, card("b", task))
    assert task.scores["b"] >= task.scores["a"] > 0.25


def test_an_earlier_ballot_is_weighed_by_what_is_known_now(known):
    tasks = TaskState(), TaskState()
    play(known, 9, *(card("a", task) for task in tasks))
    play(known, 1, card("b", tasks[0]))
    train(known, 9, "aaa")
    play(known, 1, card("b", tasks[1]))
    assert tasks[1].scores["a"] < tasks[0].scores["a"] / 2


def test_confidence_falls_where_controls_mislead_the_players():
    def confidence(misleading):
        known, players = Knowledge(), count()
        for n in range(100):
            control = TaskState.imported("a")
            for _ in range(2):
                train(known, player := next(players))
                play(known, player, card("b" if n % 10 < misleading else "a", control, "a"))
        return RULE.confidence(TaskState(top=0.99, votes={"a": 2}, answers=2), known.crowd)

    assert confidence(0) > 0.96
    assert confidence(3) == pytest.approx(0.7, abs=0.06)


class Plenty:
    """Pools that never run out. Open task 0 has a confident answer, and 1 a conflict."""

    def open_tasks(self, count):
        return [PoolEntry(n, n, top={0: 0.93, 1: 0.45}.get(n, 0)) for n in reversed(range(24))]

    def controls(self, count, kinds):
        assert [kind("a") for kind in kinds] == ["expert:a"]
        return [-1] * count


def hands(known, player):
    rng = Random(0)
    return [RULE.choose(Plenty(), player, known, rng) for _ in range(200)]


def test_a_known_player_gets_fewer_controls_and_every_round_has_a_check(known):
    train(known, 1, rounds=50)
    assert min(len(hand.controls) for hand in hands(known, 9)) >= 1
    counts = Counter(len(hand.controls) for hand in hands(known, 1))
    assert counts[0] > 2 * counts[1] > 0
    for hand in hands(known, 1):
        assert len(hand.tasks + hand.controls) == RULE.round_size
        assert hand.controls or 0 in hand.tasks


def test_a_weak_player_is_given_the_task_that_is_nearly_solved(known):
    assert all(hand.tasks[0] == 0 for hand in hands(known, 4))


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("abc"), st.sampled_from("abc"))))
def test_chances_add_up_whatever_is_played_and_however_it_is_stored(plays):
    known, tasks = Knowledge(), [TaskState() for _ in range(8)]
    for n, (player, label, truth) in enumerate(plays):
        task = tasks[n % 8]
        settled = task.status != "open" and task.label
        assert 0 < play(known, player, card(label, task), card(label, truth=truth)) <= 1
        assert sum(task.scores.values()) == pytest.approx(1)
        assert settled in (False, task.label)
        assert 1 / 3 <= RULE.confidence(task, known.crowd) < 1

    reordered = CrowdState(**json.loads(json.dumps(asdict(known.crowd), sort_keys=True)))
    models = [CrowdModel(RULE.labels, crowd) for crowd in (known.crowd, reordered)]
    by_label = [models[0].likelihoods(known.players[0].confusion, label) for label in "abc"]
    assert [sum(chances) for chances in zip(*by_label, strict=True)] == pytest.approx([1] * 3)
    assert models[1].likelihoods(known.players[0].confusion, "a") == by_label[0]
