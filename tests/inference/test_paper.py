import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.inference.rules.paper import PaperRule
from games.inference.solving import settle_round
from games.inference.state import (
    PASSES,
    Knowledge,
    Outcome,
    PlayedCard,
    PlayedRound,
    PlayerState,
    Review,
    TaskState,
)

RULE = PaperRule()


def control(outcome=Outcome.ANSWERED, label="a", task=None):
    label = label if outcome == Outcome.ANSWERED else ""
    return PlayedCard(task or TaskState.imported("a"), True, outcome, label, 2)


def settle(cards, rule=RULE, player=None, due=2, unreached=0):
    known = Knowledge({0: player or PlayerState()})
    return settle_round(rule, PlayedRound(1, 0, cards, due, unreached), known)


def vote(task, label, errors=0, rule=RULE, outcome=Outcome.ANSWERED):
    controls = [control(label="b" if i < errors else "a") for i in range(2)]
    return settle([*controls, PlayedCard(task, False, outcome, label, 2)], rule)


def answers_to_solve(errors, rule=RULE):
    task = TaskState()
    while task.status == "open":
        vote(task, "a", errors, rule)
    assert task.status == "solved"
    return task.answers


@pytest.mark.parametrize(("errors", "answers"), [(0, 4), (1, 8), (2, 15)])
def test_careless_rounds_need_more_answers(errors, answers):
    assert answers_to_solve(errors) == answers


def test_the_worked_example_of_the_docs():
    task, seen = TaskState(), []
    for label, errors in [("cat", 0), ("dog", 2), ("cat", 0), ("cat", 1), ("cat", 0), ("cat", 0)]:
        assert task.status == "open"
        vote(task, label, errors)
        seen.append(round(task.scores[label], 3))
    assert seen == [0.25, 0.062, 0.5, 0.624, 0.874, 1.0]
    assert (task.status, task.label, task.answers, task.pool) == ("solved", "cat", 6, "")


@pytest.mark.parametrize("errors", [0, 1, 2])
def test_both_reliability_functions(errors):
    assert vote(TaskState(), "a", errors).reliability == math.exp(-0.7 * errors)
    linear = PaperRule(reliability="linear")
    assert vote(TaskState(), "a", errors, linear).reliability == 1 - errors / 2


@pytest.mark.parametrize("reliability", ["exponential", "linear"])
def test_with_no_controls_every_round_weighs_one(reliability):
    assert settle([], PaperRule(reliability=reliability), due=0).reliability == 1


def test_rounding_does_not_pass_the_threshold():
    rule = PaperRule(delta=0.1, threshold=0.3)
    assert answers_to_solve(0, rule) == rule.agreeing == 4


@pytest.mark.parametrize("p", range(1, 13))
def test_the_recipe_for_p_agreeing_answers(p):
    rule = PaperRule(delta=1 / p, threshold=1 - 0.5 / p)
    assert answers_to_solve(0, rule) == rule.agreeing == p


def test_the_decrement_lowers_the_other_labels_but_not_below_zero():
    task, rule = TaskState(), PaperRule(decrement=0.2)
    vote(task, "a", rule=rule)
    vote(task, "b", rule=rule)
    assert task.scores == pytest.approx({"a": 0.05, "b": 0.25})
    vote(task, "b", rule=rule)
    assert task.scores == {"a": 0, "b": 0.5}


@pytest.mark.parametrize(
    "bad",
    [
        {"threshold": 1},
        {"threshold": math.nan},
        {"delta": 0},
        {"alpha": -1},
        {"decrement": -0.1},
        {"answer_cap": 3},
    ],
)
def test_settings_that_cannot_work_are_named(bad):
    assert not RULE.problems()
    assert PaperRule(**bad).problems().keys() == bad.keys()


@pytest.mark.parametrize(
    ("promotion", "labels", "pool"),
    [
        ("unanimous", "aaaa", "promoted:a"),
        ("unanimous", "baaaa", ""),
        ("all", "baaaa", "promoted:a"),
        ("none", "aaaa", ""),
    ],
)
def test_promotion(promotion, labels, pool):
    task = TaskState()
    for label in labels:
        vote(task, label, rule=PaperRule(promotion=promotion))
    assert (task.status, task.pool) == ("solved", pool)


def test_a_task_without_agreement_is_disputed_at_the_cap_with_its_best_guess():
    task = TaskState()
    for label in "abcdefg" * 3:
        vote(task, label, errors=int(label != "c"))
    assert (task.status, task.label, task.answers, task.pool) == ("disputed", "c", 20, "")
    assert task.review == Review.ANSWER_CAP


def test_answers_without_weight_do_not_lead_to_a_dispute():
    task = TaskState()
    for _ in range(30):
        vote(task, "a", 2, PaperRule(reliability="linear"))
    assert task == TaskState()


def test_three_passes_send_a_task_to_review():
    task = TaskState()
    for outcome in (Outcome.SKIPPED, Outcome.FLAGGED, Outcome.BROKEN):
        assert task.status == "open"
        vote(task, "", outcome=outcome)
    assert (task.status, task.review, task.pool) == ("disputed", Review.UNANSWERABLE, "")


@pytest.mark.parametrize("outcome", [Outcome.UNANSWERED, *PASSES])
def test_a_new_player_gains_nothing_by_avoiding_controls(outcome):
    assert settle([control(outcome), control(outcome)]).errors == 2


def test_an_unreached_control_costs_the_players_error_rate_and_a_newcomer_a_whole_error():
    assert settle([], player=PlayerState(9, 18, 0.1), unreached=2).errors == pytest.approx(0.2)
    assert settle([], player=PlayerState(), unreached=2).errors == 2


def test_a_control_that_the_game_lacks_costs_the_players_error_rate():
    player = PlayerState()
    settle([control(), control(label="b")], player=player)
    assert [settle([], player=player).errors for _ in range(12)] == [1] * 12
    assert settle([control()], player=PlayerState(9, 18, 0.0)).errors == 0


def test_trust_fades_while_a_player_reports_their_controls_as_broken():
    player, broken = PlayerState(), [control(Outcome.BROKEN)] * 2
    settle([control(), control(label="b")], player=player)
    errors = [settle(broken, player=player).errors for _ in range(12)]
    assert errors[:3] == pytest.approx([1, 1.1, 1.2])
    assert errors[-2:] == [2, 2]
    assert settle([control(), control()], player=player).errors == 0
    assert settle([control(), control(Outcome.BROKEN)], player=player).errors == 0.25


def test_a_hasty_round_changes_no_task():
    task = TaskState()
    cards = [card._replace(seconds=0.05) for card in (control(), control())]
    weighing = settle([*cards, PlayedCard(task, False, Outcome.ANSWERED, "a", 30)])
    assert (weighing.hasty, weighing.reliability, task) == (True, 0, TaskState())


@pytest.mark.parametrize(
    ("pool", "labels", "dealt"),
    [("promoted:a", "babab", False), ("promoted:a", "bbaaab", True), ("expert:a", "bbbbb", True)],
)
def test_a_promoted_control_missed_three_times_in_five_is_retired(pool, labels, dealt):
    task = TaskState("solved", "a", pool)
    for label in labels:
        settle([control(label=label, task=task)])
    assert (task.status, task.label, bool(task.pool)) == ("solved", "a", dealt)
    assert task.review == ("" if dealt else Review.DOUBTFUL_CONTROL)


def test_an_outage_retires_nothing():
    tasks = [TaskState.imported("a"), TaskState()]
    for _ in range(5):
        settle([PlayedCard(task, bool(task.label), Outcome.BROKEN) for task in tasks])
    assert tasks == [TaskState.imported("a"), TaskState()]


def test_a_flag_counts_even_if_its_player_then_leaves():
    task = TaskState()
    settle([PlayedCard(task, False, Outcome.FLAGGED, "", 2), control(Outcome.UNANSWERED)])
    assert task == TaskState(flags=1)


@pytest.mark.parametrize(("seconds", "flags"), [(3, 1), (0.1, 0)])
def test_in_a_hasty_round_a_flag_counts_if_its_card_was_looked_at(seconds, flags):
    task, rushed = TaskState(), [control()._replace(seconds=0.1)] * 2
    assert settle([PlayedCard(task, False, Outcome.FLAGGED, "", seconds), *rushed]).hasty
    assert task == TaskState(flags=flags)


def test_a_control_is_retired_only_by_passes_in_a_row():
    task = TaskState.imported("a")
    for outcome in [Outcome.BROKEN, Outcome.BROKEN, Outcome.ANSWERED] * 2 + [Outcome.BROKEN] * 3:
        assert task.pool
        settle([control(outcome, task=task), control()])
    assert (task.label, task.pool, task.review) == ("a", "", Review.UNANSWERABLE)


@given(
    st.builds(
        PaperRule,
        alpha=st.floats(0, 5),
        delta=st.floats(0.01, 1),
        threshold=st.floats(0, 0.999),
        decrement=st.floats(0, 1),
        reliability=st.sampled_from(["exponential", "linear"]),
    ),
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2)), max_size=40),
)
def test_scores_stay_in_range_and_a_solved_label_never_changes(rule, answers):
    task, settled = TaskState(), None
    for label, errors in answers:
        vote(task, label, errors, rule)
        assert all(0 <= score <= 1 for score in task.scores.values())
        if task.status != "open":
            settled = settled or (task.status, task.label, dict(task.scores))
            assert (task.status, task.label, task.scores) == settled
        elif task.answers:
            assert task.needs >= 1
