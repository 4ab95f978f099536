from random import Random

import pytest

from games.aggregation.decisions import decide
from games.aggregation.recompute import recompute
from games.inference.decisions import Verb
from games.inference.state import Outcome
from games.reports.task_history import task_history
from tests.factories import make_game
from tests.playing import play_round, right, wrong

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("rule", [{}, {"decrement": 0.1, "reliability": "linear"}])
def test_the_steps_end_at_the_stored_scores(rule):
    game, rng = make_game(tasks=8, **rule), Random(1)

    def mixed(card):
        return rng.choices([right(card), wrong(card), Outcome.SKIPPED], [6, 2, 1])[0]

    for number in range(20):
        play_round(game, choose=mixed)
        if number == 8:
            decide(game.tasks.filter(truth="").latest("answers"), Verb.REOPEN)
    game.participants.filter(pk=game.participants.earliest("pk").pk).update(excluded=True)
    recompute(game.pk)
    for task in game.tasks.filter(truth=""):
        end = task_history(task).steps[-1].after
        assert (end.scores, end.status, end.answers) == (task.scores, task.status, task.answers)
