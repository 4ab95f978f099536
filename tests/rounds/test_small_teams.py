from collections import Counter
from random import Random

import pytest

from games.aggregation.decisions import decide
from games.aggregation.jobs import recompute_game
from games.evaluation.engine import Engine
from games.inference.decisions import Verb
from games.inference.rules import RULES
from games.inference.state import Outcome, Review
from games.players.accounts import erase_player, next_player
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.rounds.models import Card
from games.tasks.adding import add_tasks
from games.tasks.models import NEEDS_REVIEW, Task
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import answer, cards_of, key, play_round, right, verify, wrong

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("rule", RULES)
def test_the_simulator_deals_and_weighs_every_round_as_the_live_game_does(rule):
    game = make_game(tasks=70, rule_name=rule)
    tasks = list(game.tasks.order_by("seq"))
    truth = {task.pk: key(game, task.text.split()[0]) for task in tasks}
    engine = Engine(game.rule, {task.pk: task.truth for task in tasks}, Random(1))
    players, arrivals, dealing = PlayerFactory.create_batch(5), Random(2), Random(1)

    while players:
        player = arrivals.choice(players)
        misses = {pk for pk in truth if arrivals.random() < 0.06}

        def said(pk, misses=misses):
            return next(
                label for label in game.label_names if (label == truth[pk]) != (pk in misses)
            )

        round = deal_round(game, player, rng=dealing)
        assert engine.play(player.pk, said) == bool(round)
        if not round:
            players.remove(player)
            continue
        answer(round, lambda card: said(card.task_id))
        assert [card.task_id for card in cards_of(round)] == engine.rounds[-1].tasks
        assert round.reliability == pytest.approx(engine.rounds[-1].weighing.reliability)

    assert {t.pk: t.label for t in game.tasks.all()} == {
        pk: t.label for pk, t in engine.tasks.items()
    }
    assert game.tasks.exclude(solved_in=None).count() > 60
    verify(game)


def test_a_control_is_not_dealt_again_to_the_player_who_flagged_it():
    game, player = make_game(tasks=40), PlayerFactory()
    unsuitable = game.tasks.exclude(truth="").first()
    for _ in range(7):
        play_round(game, player, lambda c: Outcome.FLAGGED if c.task == unsuitable else right(c))
    assert Card.objects.filter(recheck=True).count() >= 4
    assert unsuitable.cards.count() == 1


def test_a_player_who_has_seen_every_control_gets_one_again_in_a_full_round():
    game, player = make_game(tasks=60), PlayerFactory()
    rounds = [play_round(game, player) for _ in range(10)]
    rechecks = [[card for card in cards_of(round) if card.recheck] for round in rounds]
    assert [len(cards) for cards in rechecks] == [0, 0] + [1] * 8
    assert {(round.size, round.reliability) for round in rounds} == {(6, 1)}
    assert {card.points for cards in rechecks for card in cards} == {10}
    for label in game.label_names:  # Its two controls take turns.
        dealt = [card.task_id for cards in rechecks for card in cards if card.label == label]
        assert len(set(dealt[:2])) == len(dealt[:2])
    verify(game)


def test_an_open_task_and_a_lesson_are_never_dealt_again():
    game, player = make_game(tasks=60, controls=5), PlayerFactory()
    lesson = game.tasks.latest("seq")
    game.tasks.filter(pk=lesson.pk).update(lesson="guide")
    while play_round(game, player):
        pass
    met = Counter(Card.objects.values_list("task", flat=True))
    assert {met[task.pk] for task in game.tasks.filter(truth="")} == {1}
    assert lesson.pk not in met


@pytest.mark.parametrize("outcome", [Outcome.SKIPPED, Outcome.BROKEN])
def test_avoiding_rechecks_loses_trust_and_retires_no_control(outcome):
    game, player = make_game(tasks=100), PlayerFactory()
    for _ in range(2):
        play_round(game, player)
    for _ in range(12):
        round = play_round(game, player, lambda card: outcome if card.recheck else right(card))
    assert round.reliability < 0.5
    assert not game.tasks.exclude(review="")
    verify(game)


def take_turns(game, count, choose=right):
    players = [PlayerFactory()]
    for _ in range(count):
        play_round(game, players[-1], choose)
        players.append(next_player(players[-1]))
    return players


@pytest.mark.parametrize(("rule", "turns"), [("paper", 4), ("adaptive", 3)])
def test_a_task_solved_on_one_device_is_reviewed_and_never_promoted(rule, turns):
    game = make_game(tasks=1, rule_name=rule, promotion="all")
    players = take_turns(game, turns)
    task = game.tasks.get(NEEDS_REVIEW)
    assert (task.status, task.review, task.pool) == ("solved", Review.ONE_DEVICE, "")

    for player in players:  # This forgets their device.
        erase_player(player)
    recompute_game(game.pk)
    assert game.tasks.get(NEEDS_REVIEW) == task
    decide(task, Verb.KEEP)
    assert (task.status, task.review, task.pool, task.decided) == ("solved", "", "", False)
    verify(game)


def test_one_agreeing_answer_from_another_device_is_enough():
    game = make_game(tasks=1)
    play_round(game)
    take_turns(game, 3)
    task = game.tasks.get(truth="")
    assert (task.status, task.review, task.pool[:8]) == ("solved", "", "promoted")


def test_a_dissenting_answer_from_another_device_is_not():
    game = make_game(tasks=1)
    play_round(game, choose=lambda card: right(card) if card.control else wrong(card))
    take_turns(game, 4)
    assert game.tasks.get(truth="").review == Review.ONE_DEVICE


def test_a_team_on_one_tablet_gets_labels_early():
    game, player = make_game(tasks=400), PlayerFactory()
    for _ in range(5):
        for _ in range(5):
            play_round(game, player)
        player = next_player(player)
    assert game.tasks.filter(review=Review.ONE_DEVICE).count() >= 10


def test_ticks_that_differ_but_all_came_from_one_device_are_listed():
    game = GameFactory(kind_name="several", labels="abc", controls_per_round=0)
    add_tasks(game, [Task(name="t", text="a")])
    player, keys = PlayerFactory(), list(game.label_names)
    for ticks in keys[:1], keys[1:2], keys[2:], [""], [""]:
        record_answer(deal_round(game, player), 0, Outcome.ANSWERED, ticks)
        player = next_player(player)
    task = game.tasks.get()
    assert (task.status, task.review) == ("solved", Review.ONE_DEVICE)
