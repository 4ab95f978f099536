import pytest
from django.core.management import CommandError, call_command

from games.reports.evaluation import evaluate_game
from games.rounds.dealing import deal_round
from games.rounds.models import Card
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import answer, play_out, play_round

pytestmark = pytest.mark.django_db


def test_a_finished_game_gives_both_tables(capsys):
    play_out(game := make_game(labels=["cat", "dog", "owl"]))
    found = evaluate_game(game)
    assert (found.tasks, found.labels, found.agreeing, found.redundancy) == (4, 3, 4, 40)
    assert (found.answers, found.controls, found.unfinished) == (16, 8, 0)
    assert set(found.agreements.values()) == {(1, 1, 1)}
    call_command("evaluate", game.slug, "--agreeing", "3")
    assert "N = 4 tasks, L = 3 labels, p = 3 agreeing" in capsys.readouterr().out


def test_unfinished_tasks_are_counted_apart_and_open_rounds_not_at_all():
    play_out(game := make_game())
    fill(game, 4)
    play_round(game)
    answer(deal_round(game, PlayerFactory()), cards=5)
    found = evaluate_game(game)
    assert (found.tasks, found.answers, found.controls, found.unfinished) == (4, 16, 10, 4)


def test_an_adaptive_game_is_compared_with_its_paper_settings():
    play_out(game := make_game(rule_name="adaptive", delta=0.2, threshold=0.9))
    found = evaluate_game(game)
    assert (found.tasks, found.agreeing) == (4, 5)
    assert found.answers == Card.objects.filter(control=False).count()


def test_a_game_that_nobody_played_says_so(capsys):
    call_command("evaluate", make_game().slug)
    assert "nothing to evaluate" in capsys.readouterr().out


def test_p_must_be_positive():
    with pytest.raises(CommandError, match="1 or more"):
        call_command("evaluate", make_game().slug, "--agreeing", "0")
