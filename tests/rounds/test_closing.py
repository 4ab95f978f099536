from datetime import timedelta

import pytest
from django.utils import timezone

from games.aggregation.signals import task_solved
from games.catalog.models import Game
from games.inference.questions.base import NotAnAnswer
from games.inference.state import Outcome
from games.jobs.sweeping import sweep
from games.rounds.answering import record_answer
from games.rounds.closing import close_round
from games.rounds.dealing import deal_round
from games.rounds.models import Round
from tests.factories import PlayerFactory, make_game
from tests.playing import (
    answer,
    cards_of,
    careless,
    key,
    play_out,
    play_round,
    right,
    verify,
    wrong,
)

pytestmark = pytest.mark.django_db

DAY = 24 * 60


def leave(round, minutes):
    Round.objects.filter(pk=round.pk).update(active_at=timezone.now() - timedelta(minutes=minutes))


@pytest.mark.parametrize(("choose", "needed"), [({}, 4), ({"choose": careless}, 15)])
def test_answers_needed_in_the_live_game(choose, needed):
    game = make_game(tasks=1)
    for _ in range(needed):
        assert game.tasks.get(truth="").status == "open"
        play_round(game, **choose)
    task = game.tasks.get(truth="")
    assert (task.status, task.label, task.answers) == ("solved", key(game, "cat"), needed)


def test_a_card_takes_one_answer_even_from_a_stale_twin():
    game = make_game()
    round = deal_round(game, PlayerFactory())
    twin = Round.objects.get()
    record_answer(round, 0, Outcome.ANSWERED, key(game, "cat"))
    for copy in (round, twin):
        record_answer(copy, 0, Outcome.ANSWERED, key(game, "dog"))
        record_answer(copy, 3, Outcome.ANSWERED, key(game, "dog"))
        assert copy.position == 1
    assert [card.label for card in cards_of(round)] == [key(game, "cat")] + [""] * 5


@pytest.mark.parametrize("given", [("answered", "0"), ("unanswered", ""), ("answered", [])])
def test_an_answer_that_makes_no_sense_is_refused(given):
    round = deal_round(make_game(), PlayerFactory())
    with pytest.raises(NotAnAnswer):
        record_answer(round, 0, *given)
    assert Round.objects.get().position == 0


@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize("minutes", [11, DAY - 1])
def test_a_player_who_comes_back_goes_on_at_no_cost(minutes, swept):
    game, player = make_game(), PlayerFactory()
    round = answer(deal_round(game, player), cards=1)
    leave(round, minutes)
    resumed = deal_round(game, player)
    if swept:
        sweep()
        sweep()
        assert not game.tasks.exclude(out=0)
    verify(game)

    answer(resumed)
    assert (resumed, resumed.errors, resumed.reliability) == (round, 0, 1)
    assert game.tasks.filter(answers=1).count() == 4
    verify(game)


@pytest.mark.parametrize(("state", "minutes"), [("open", DAY), ("paused", 10)])
def test_an_abandoned_round_counts_and_releases_the_cards_never_shown(state, minutes):
    game, player = make_game(), PlayerFactory()
    round = deal_round(game, player)
    hand = cards_of(round)
    answer(round, cards=3)
    Game.objects.update(state=state)
    leave(round, minutes - 1)
    sweep()
    assert Round.objects.get().is_open
    leave(round, minutes)
    sweep()

    assert Round.objects.get().errors == sum(card.control for card in hand[3:])
    assert cards_of(round) == hand[:4]
    counted = {card.task for card in hand[:3] if not card.control}
    assert set(game.tasks.filter(answers=1)) == counted
    assert not game.tasks.exclude(out=0)
    verify(game)


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
def test_leaving_costs_a_careful_player_little_at_first_and_more_as_a_habit(rule):
    game, player = make_game(tasks=80, controls=40, rule_name=rule), PlayerFactory()
    play_round(game, player)
    errors = []
    for _ in range(40):
        round = deal_round(game, player)
        close_round(round)
        if round.controls_due:
            errors.append(round.errors / round.controls_due)
        if round.number == 2:
            assert round.reliability > 0.9
    assert errors == sorted(errors)
    assert errors[-1] == 1
    verify(game)


def test_a_flag_reaches_review_ten_minutes_after_its_player_leaves():
    game = make_game()
    left = answer(deal_round(game, PlayerFactory()), lambda card: Outcome.FLAGGED, cards=1)
    leave(left, minutes=9)
    sweep()
    assert Round.objects.get().is_open
    leave(left, minutes=10)
    sweep()
    assert game.tasks.get(flags=1) == cards_of(left)[0].task
    verify(game)


def test_an_idle_round_closes_once_the_game_is_finished():
    game = make_game(tasks=1)
    idle = answer(deal_round(game, PlayerFactory()), cards=1)
    leave(idle, minutes=11)
    sweep()
    play_out(game)
    assert game.rounds.filter(number=None).exists()
    sweep()
    assert not game.rounds.filter(number=None).exists()
    verify(game)


def test_a_returning_player_gets_a_new_round_with_the_released_tasks():
    game, player = make_game(), PlayerFactory()
    round = deal_round(game, player)
    released = {card.task for card in cards_of(round)[1:] if not card.control}
    leave(round, minutes=DAY)
    assert {c.task for c in cards_of(deal_round(game, player)) if not c.control} == released


def test_a_sweep_does_not_close_a_round_that_was_answered_meanwhile():
    round = deal_round(make_game(), PlayerFactory())
    as_swept = Round.objects.get()
    answer(round, cards=1)
    close_round(as_swept)
    assert Round.objects.get().is_open


def test_a_late_answer_is_kept_and_changes_nothing():
    game = make_game(tasks=1)
    late = deal_round(game, PlayerFactory())
    for _ in range(4):
        play_round(game)
    before = game.tasks.get(truth="").state
    answer(late, wrong)
    task = game.tasks.get(truth="")
    assert (task.state, task.cards.exclude(label="").count()) == (before, 5)


def test_a_failing_receiver_undoes_the_close_and_keeps_the_answers():
    def fail(**_):
        raise RuntimeError

    game = make_game(tasks=1, delta=1, threshold=0.5)
    task_solved.connect(fail)
    with pytest.raises(RuntimeError):
        play_round(game)
    task_solved.disconnect(fail)

    round = Round.objects.get()
    assert (round.is_open, round.position, game.tasks.get(truth="").answers) == (True, 3, 0)
    close_round(round)
    assert game.tasks.get(truth="").status == "solved"
    verify(game)


def test_the_timer_refuses_a_late_answer_and_closes_the_round():
    game = make_game(round_seconds=30)
    round = deal_round(game, PlayerFactory())
    for position, seconds in enumerate([10, 30.5, 32]):
        now = round.dealt_at + timedelta(seconds=seconds)
        record_answer(round, position, Outcome.ANSWERED, key(game, "cat"), now)
    assert not round.is_open
    assert [card.outcome for card in cards_of(round)] == ["answered", "answered", "unanswered"]
    verify(game)


def test_the_sweep_closes_a_round_whose_timer_ran_out():
    deal_round(make_game(round_seconds=5), PlayerFactory(), timezone.now() - timedelta(seconds=9))
    sweep()
    assert not Round.objects.get().is_open


@pytest.mark.parametrize("outcome", [Outcome.SKIPPED, Outcome.BROKEN])
@pytest.mark.parametrize("rule", ["paper", "adaptive"])
def test_a_new_player_who_avoids_every_control_weighs_as_if_wrong(outcome, rule):
    avoiding = play_round(
        make_game(rule_name=rule, controls_per_round=1),
        choose=lambda c: outcome if c.control else right(c),
    )
    assert avoiding.errors == avoiding.controls_due > 0
    erring = play_round(make_game(rule_name=rule, controls_per_round=1), choose=careless)
    assert avoiding.reliability == pytest.approx(erring.reliability)
