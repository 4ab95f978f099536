import pytest

from games.aggregation.decisions import decide, take_back
from games.inference.decisions import Verb
from games.inference.state import Outcome
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, right, run_jobs, verify

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("is_control", [False, True])
def test_passing_a_withdrawn_card_does_not_count_against_a_task_that_comes_back(is_control):
    game = make_game(controls=2)
    task = game.tasks.order_by("seq")[5 if is_control else 0]
    before, rounds = task.state, [deal_round(game, PlayerFactory()) for _ in range(3)]
    withdrawal = decide(task, Verb.WITHDRAW)
    for round in rounds:
        answer(round, lambda card: Outcome.BROKEN if card.task == task else right(card))
    take_back(task, withdrawal.pk)
    run_jobs()
    task.refresh_from_db()
    assert task.state == before
    assert set(game.rounds.values_list("reliability", flat=True)) == {1}
    verify(game)
