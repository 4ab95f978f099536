from datetime import timedelta

import pytest
from django.utils import timezone

from games.inference.state import Outcome
from games.jobs.sweeping import sweep
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.rounds.models import Round
from tests.factories import PlayerFactory, make_game
from tests.playing import cards_of, right, verify

pytestmark = pytest.mark.django_db

HOUR = 3600


@pytest.fixture
def move_clock(monkeypatch):
    times = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return lambda seconds: times.append(times[-1] + timedelta(seconds=seconds))


def answer_next(round):
    round.refresh_from_db()
    record_answer(round, round.position, Outcome.ANSWERED, right(cards_of(round)[round.position]))


@pytest.mark.parametrize("swept", [False, True])
def test_a_card_during_which_the_clock_steps_back_has_no_time(move_clock, swept):
    game = make_game(round_size=2, controls_per_round=1, min_seconds=1)
    round = deal_round(game, PlayerFactory())
    move_clock(-HOUR)
    if swept:
        sweep()
    answer_next(round)
    move_clock(2)
    answer_next(round)
    assert [card.seconds for card in cards_of(round)] == [None, 2]
    assert (round.hasty, round.reliability) == (False, 1)
    verify(game)


def test_the_timer_gains_nothing_from_a_step_back(move_clock):
    round = deal_round(make_game(round_seconds=30), PlayerFactory())
    for seconds in 10, -HOUR, 19:
        move_clock(seconds)
        answer_next(round)
    move_clock(3)
    sweep()
    round.refresh_from_db()
    assert (round.position, round.is_open) == (3, False)


@pytest.mark.parametrize(("timer", "minutes"), [(None, 24 * 60 + 10), (30, 11)])
def test_an_abandoned_round_closes_without_waiting_out_the_step(move_clock, timer, minutes):
    game = make_game(round_seconds=timer)
    deal_round(game, PlayerFactory())
    move_clock(-72 * HOUR)
    sweep()
    assert Round.objects.get().is_open  # its player may still be there
    move_clock(minutes * 60)
    sweep()
    assert not Round.objects.get().is_open
    verify(game)
