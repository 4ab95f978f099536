from collections import Counter
from random import Random

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from games.inference import dealing
from games.inference.state import Outcome
from games.players.accounts import next_player
from games.rounds.dealing import deal_round
from games.rounds.models import Card, Round
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import answer, cards_of, key, play_out, play_round, verify

pytestmark = pytest.mark.django_db


def open_tasks(round):
    return {card.task_id for card in cards_of(round) if not card.control}


def test_controls_come_at_any_position():
    game, rng = make_game(tasks=40), Random(0)
    hands = [cards_of(deal_round(game, PlayerFactory(), rng=rng)) for _ in range(20)]
    assert {(len(hand), sum(card.control for card in hand)) for hand in hands} == {(6, 2)}
    assert {card.position for hand in hands for card in hand if card.control} == set(range(6))


def test_a_second_deal_resumes_the_open_round():
    game, player = make_game(), PlayerFactory()
    assert deal_round(game, player) == deal_round(game, player)


def test_the_database_refuses_a_second_open_round_and_a_second_meeting():
    round = deal_round(make_game(), PlayerFactory())
    card = Card.objects.first()
    round.pk, card.pk, card.position = None, None, 9
    for copy in (round, card):
        with pytest.raises(IntegrityError), transaction.atomic():
            copy.save()


@pytest.mark.parametrize("state", ["draft", "paused"])
def test_only_an_open_game_deals(state):
    assert deal_round(make_game(state=state), PlayerFactory()) is None


def test_one_player_sees_every_task_once_across_many_pages(monkeypatch):
    monkeypatch.setattr(dealing, "MOST_IN_PLAY", 7)
    monkeypatch.setattr(dealing, "CONTROL_PAGE", 2)
    game, player = make_game(tasks=90, controls=20), PlayerFactory()
    while play_round(game, player):
        pass
    met = Card.objects.filter(recheck=False).values_list("task", flat=True)
    assert sorted(met) == sorted(task.pk for task in game.tasks.all())
    fill(game, tasks=3)
    assert len(open_tasks(deal_round(game, player))) == 3


def test_the_tasks_that_are_nearest_to_being_solved_go_first():
    game = make_game(tasks=100)
    rounds = [play_round(game) for _ in range(4)]
    assert all(open_tasks(round) == open_tasks(rounds[0]) for round in rounds)
    assert game.tasks.exclude(solved_in=None).count() == 4


@pytest.mark.parametrize(("players", "in_play"), [(1, 24), (12, 60)])
def test_the_crowd_sets_how_many_tasks_are_in_play(players, in_play):
    game, rng = make_game(tasks=200, delta=0.01, threshold=0.995), Random(0)
    for _ in range(players):
        play_round(game, choose=lambda card: Outcome.SKIPPED)
    held = [deal_round(game, PlayerFactory(), rng=rng) for _ in range(20)]
    last = max(card.task.seq for round in held for card in cards_of(round) if not card.control)
    assert in_play - 10 < last <= in_play


def test_controls_are_drawn_by_label_however_skewed():
    game, rng = make_game(tasks=40, controls=0, labels=["empty", "fox", "deer"]), Random(0)
    names = ["empty"] * 80 + ["fox", "deer"] * 10
    add_tasks(game, [Task(name=f"c{i}", truth=key(game, name)) for i, name in enumerate(names)])
    for _ in range(60):
        deal_round(game, PlayerFactory(), rng=rng)
    shares = Counter(Card.objects.filter(control=True).values_list("task__truth", flat=True))
    assert all(30 <= count <= 50 for count in shares.values())


def test_promoted_controls_follow_when_the_experts_are_used_up():
    game = make_game(tasks=8, controls=4)
    play_out(game)
    fill(game, tasks=16)
    player = PlayerFactory()
    rounds = [play_round(game, player) for _ in range(4)]
    kinds = [[c.task.pool.split(":")[0] for c in cards_of(r) if c.control] for r in rounds]
    assert kinds == [["expert"] * 2] * 2 + [["promoted"] * 2] * 2


def test_a_task_promoted_after_its_pool_was_used_up_is_still_dealt():
    game, player = make_game(tasks=20, controls=2), PlayerFactory()
    for _ in range(2):
        play_round(game, player)
    play_out(game)
    fill(game, tasks=4)
    assert sum(card.control for card in cards_of(deal_round(game, player))) == 2


def test_players_who_start_together_spread_over_the_tasks():
    game = make_game(tasks=20)
    for _ in range(19):
        deal_round(game, PlayerFactory())
    assert max(game.tasks.values_list("out", flat=True)) == 4


def test_a_burst_reaches_past_any_number_of_tasks_that_are_out(monkeypatch):
    monkeypatch.setattr(dealing, "MOST_IN_PLAY", 2)
    game = make_game(tasks=100, delta=1, threshold=0.5)
    for _ in range(20):
        deal_round(game, PlayerFactory())
    assert Counter(game.tasks.values_list("out", flat=True))[1] == 80


def test_a_task_is_dealt_beyond_its_need_only_if_nothing_else_is_left():
    game = make_game(tasks=4)
    for _ in range(4):
        deal_round(game, PlayerFactory())
    assert len(open_tasks(deal_round(game, PlayerFactory()))) == 4
    fill(game, tasks=1)
    assert open_tasks(deal_round(game, PlayerFactory())) == {game.tasks.latest("seq").pk}


def test_the_last_task_gets_a_short_round_with_its_controls():
    game = make_game(tasks=1)
    assert play_round(game).size == 3
    play_out(game)
    assert (game.tasks_open, game.tasks_solved, Round.objects.count()) == (0, 1, 4)
    verify(game)


def test_the_next_player_on_a_device_gets_the_earlier_players_tasks_last():
    game, first = make_game(tasks=8), PlayerFactory()
    earlier = play_round(game, first)
    second = next_player(first)
    fresh = answer(deal_round(game, second))
    assert not {c.task for c in cards_of(earlier)} & {c.task for c in cards_of(fresh)}
    assert open_tasks(deal_round(game, second)) == open_tasks(earlier)


def test_a_task_that_is_out_does_not_make_others_rescan_their_history(monkeypatch):
    monkeypatch.setattr(dealing, "MOST_IN_PLAY", 4)
    game, player = make_game(tasks=400, controls=0, controls_per_round=0), PlayerFactory()
    game.tasks.filter(seq=1).update(out=4)
    for _ in range(60):
        with CaptureQueriesContext(connection) as queries:
            round = deal_round(game, player)
        assert len(queries) < 15 + dealing.MAX_PAGES
        answer(round)
