from random import Random

import pytest
from django.urls import reverse

from games.aggregation.decisions import decide
from games.aggregation.jobs import confirm, propose
from games.inference.decisions import Verb
from games.rounds.models import Card
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import key, play_round, right, run_jobs, verify, wrong

pytestmark = pytest.mark.django_db


def dashboard(client, game):
    address = reverse("admin:game_dashboard", args=[game.pk])
    client.get(address)
    run_jobs()
    return client.get(address)


def play(game, rounds, choose=right):
    player = PlayerFactory()
    for _ in range(rounds):
        play_round(game, player, choose)
    return player


def test_the_busiest_player_is_named_for_giving_one_of_two_labels(admin_client):
    game = make_game(tasks=40, controls=10)
    lazy = play(game, 8, lambda card: key(game, "cat"))
    play(game, 4)
    page = dashboard(admin_client, game)
    assert [row["player"] for row in page.context["suspects"]] == [lazy.pk]
    answers = Card.objects.filter(player=lazy, repeat=0).count()
    assert f"Gave “cat” in {answers} of {answers} answers" in page.text


def test_nobody_is_named_for_a_label_that_nearly_every_task_has(admin_client):
    game = make_game(tasks=40, controls=2)
    game.tasks.filter(truth="").update(text="cat")
    for _ in range(2):
        play(game, 8)
    assert not dashboard(admin_client, game).context["suspects"]


def test_a_control_that_most_players_miss_is_named_until_it_is_dealt_with(admin_client):
    game = make_game(tasks=40, controls=2)
    control = game.tasks.exclude(truth="").first()
    play(game, 1)
    for _ in range(5):
        play(game, 1, lambda card: wrong(card) if card.task == control else right(card))
    page = dashboard(admin_client, game)
    assert [row["task"] for row in page.context["missed_controls"]] == [control]
    assert "5 of 6 players" in page.text
    decide(control, Verb.WITHDRAW)
    assert not dashboard(admin_client, game).context["missed_controls"]


@pytest.mark.slow
def test_labels_planted_from_four_browsers_are_found_and_undone(admin_client, admin_user):
    game = make_game(tasks=12)

    def plant(card):
        return right(card) if card.task.truth else wrong(card)

    def solved_rightly():
        solved = game.tasks.filter(truth="", status="solved")
        return [task.label == key(game, task.text.split()[0]) for task in solved]

    browsers = [play(game, 3, plant) for _ in range(4)]
    assert solved_rightly() == [False] * 12
    fill(game, tasks=40)
    for _ in range(3):
        play(game, 10)

    assert game.tasks.filter(review="doubtful control").count() == 12
    page = dashboard(admin_client, game)
    assert {row["player"] for row in page.context["suspects"]} == {p.pk for p in browsers}
    assert "Careful later players rejected 12 of 12 labels" in page.text

    for participant in game.participants.filter(player__in=browsers):
        proposal = propose(game, "player", participant.pk, excluded=True)
        run_jobs()
        confirm(proposal, admin_user)
        run_jobs()
    assert all(solved_rightly())
    assert not game.rounds.exclude(player__in=browsers).filter(reliability__lt=0.9).exists()
    verify(game)


def test_guessers_who_miss_right_labels_do_not_get_their_solvers_named(admin_client):
    game, rng = make_game(tasks=24, controls=6, labels=list("abcdef")), Random(0)
    careful = {play(game, 6).pk for _ in range(4)}
    fill(game, tasks=100)
    for _ in range(4):
        play(game, 15, lambda card: rng.choice(sorted(game.label_names)))
    assert game.tasks.filter(review="doubtful control").count() >= 10
    named = {row["player"] for row in dashboard(admin_client, game).context["suspects"]}
    assert not named & careful
