from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

import pytest
from django.db import connection
from django.db.models import Count

from games.aggregation.jobs import recompute_game
from games.aggregation.signals import task_solved
from games.inference.rules import RULES
from games.players.accounts import claim_guest
from games.rounds.dealing import deal_round
from games.rounds.models import Card, Round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, play_round, right, verify, wrong

pytestmark = pytest.mark.django_db


def together(*works):
    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(works)) as pool:
        return list(pool.map(run, works))


def player_of(game, seed):
    player, rng = PlayerFactory(), Random(seed)

    def play():
        while play_round(game, player, lambda c: (wrong if rng.random() < 0.1 else right)(c)):
            pass

    return play


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.slow
def test_twenty_players_finish_a_game_together(rule):
    game, solved = make_game(tasks=100, controls=60, rule_name=rule), []

    def note(task, **_):
        solved.append(task.pk)

    task_solved.connect(note)
    together(*(player_of(game, seed) for seed in range(20)))

    game.refresh_from_db()
    assert (game.tasks_open, len(solved), len(set(solved))) == (0, 100, 100)
    assert not Card.objects.values("player", "task").annotate(n=Count("pk")).filter(n__gt=1)
    assert sorted(game.rounds.values_list("number", flat=True)) == [
        *range(1, game.rounds_closed + 1)
    ]
    verify(game)


def test_twin_requests_make_one_round_and_close_it_once():
    game, player = make_game(), PlayerFactory()
    twins = together(*[lambda: deal_round(game, player)] * 6)
    together(*(lambda round=round: answer(round) for round in twins))
    assert (Round.objects.get().number, player.participants.get().points) == (1, 20)
    verify(game)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.slow
def test_a_recompute_during_play_loses_no_answer(rule):
    game = make_game(tasks=160, controls=40, rule_name=rule)
    for _ in range(30):
        play_round(game)
    game.delta, game.threshold, game.certainty = 0.2, 0.9, 0.99
    game.save()
    recompute = lambda: recompute_game(game.pk)  # noqa: E731
    together(*(player_of(game, seed) for seed in range(4)), recompute, recompute)
    verify(game)


def test_guests_who_sign_in_to_one_account_at_once_become_one_player(django_user_model):
    game, user = make_game(tasks=40), django_user_model.objects.create(username="shared")
    guests = PlayerFactory.create_batch(4)
    for guest in guests:
        play_round(game, guest)
    players = together(*(partial(claim_guest, user, guest) for guest in guests))
    assert {player.pk for player in players} == set(game.rounds.values_list("player", flat=True))
    assert game.participants.count() == 1
