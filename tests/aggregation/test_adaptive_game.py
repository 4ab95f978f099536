import pytest
from django.contrib.auth.models import User

from games.catalog.models import Label
from games.players.accounts import claim_guest
from games.rounds.models import Card
from tests.factories import PlayerFactory, make_game
from tests.playing import play_out, play_round, right, run_jobs, verify

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_the_same_players_finish_with_under_half_the_answers():
    answers = {}
    for rule in ("paper", "adaptive"):
        play_out(game := make_game(tasks=60, controls=40, rule_name=rule))
        cards = Card.objects.filter(round__game=game)
        assert all(card.task.label == right(card) for card in cards)
        answers[rule] = cards.count()
    assert answers["adaptive"] < answers["paper"] / 2


def test_a_new_label_rescores_the_game():
    play_round(game := make_game(rule_name="adaptive"))
    Label.objects.create(game=game, name="fox")
    run_jobs()
    assert len(game.tasks.filter(answers=1).first().scores) == 3
    verify(game)


@pytest.mark.parametrize("has_played", [False, True])
def test_play_goes_on_with_the_ballots_of_a_guest_who_signed_in(has_played):
    game, guest = make_game(tasks=12, rule_name="adaptive"), PlayerFactory()
    account = PlayerFactory(user=User.objects.create_user("account"))
    for player in [guest, account][: 1 + has_played]:
        play_round(game, player)
    claim_guest(account.user, guest)
    play_out(game)
    run_jobs()
    verify(game)
