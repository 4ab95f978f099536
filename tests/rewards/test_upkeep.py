import json
from datetime import date

import pytest

from games.datasets.player_data import data_of
from games.jobs.models import Job
from games.jobs.sweeping import run_upkeep, sweep
from games.rewards.leaderboards import standings
from tests.factories import make_game
from tests.jobs.clock import let_waits_end
from tests.playing import play_round

pytestmark = pytest.mark.django_db


def test_a_leaderboard_that_fails_holds_up_no_other_and_is_listed_once():
    broken, sound = make_game(), make_game()
    for game in broken, sound:
        play_round(game)
    broken.participants.update(unranked=False)
    broken.events.create(name="No day follows", first_day=date.max, last_day=date.max)
    for _ in range(6):
        sweep()
        run_upkeep()
        let_waits_end()
    assert len(standings(sound, None)) == 1
    assert list(Job.objects.values_list("subject", "state")) == [(broken.pk, "failed")]


def test_a_players_data_has_every_answer_and_no_negative_time():
    round = play_round(make_game())
    round.cards.filter(position=0).update(seconds=None)
    round.cards.filter(position=1).update(seconds=-3600)
    answers = json.loads("".join(data_of(round.player)))["answers"]
    assert [answer["seconds"] is None for answer in answers] == [True] * 2 + [False] * 4
