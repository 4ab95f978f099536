import pytest
from django.contrib.auth.models import User

from games.aggregation import recompute as recomputing
from games.aggregation.jobs import confirm, preview_proposal, propose, recompute_game
from games.inference.rules import RULES
from games.jobs.models import Job
from games.jobs.queue import jobs_of
from games.jobs.running import run_job
from games.players.accounts import claim_guest
from games.players.models import Player
from games.rewards.jobs import refresh_leaderboard
from games.rounds.closing import close_round
from games.rounds.dealing import deal_round
from games.rounds.models import Card, Round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, play_round, run_jobs, verify, wrong

pytestmark = pytest.mark.django_db


@pytest.fixture
def account():
    return PlayerFactory(user=User.objects.create_user("account"))


def test_of_two_cards_for_one_task_only_the_earlier_counts(account):
    game = make_game(tasks=1, controls=2)
    first, second, third = PlayerFactory.create_batch(3)
    rounds = [play_round(game, player) for player in (first, account, second, third)]
    assert game.tasks.get(truth="").status == "solved"

    for guest in (first, second):
        assert claim_guest(account.user, guest) == account
    run_jobs()

    task = game.tasks.get(truth="")
    assert (task.status, task.answers, task.cards.count()) == ("open", 2, 4)
    assert {card.round for card in Card.objects.filter(repeat=0, player=account)} == {rounds[0]}
    assert account.participants.get().points == 20
    verify(game)


def test_a_guests_other_games_and_open_round_move_to_the_account(account):
    shared, other, guest = make_game(tasks=12, controls=12), make_game(), PlayerFactory()
    play_round(other, guest)
    answer(deal_round(shared, account), cards=2)
    round = answer(deal_round(shared, guest), cards=1)

    claim_guest(account.user, guest)
    run_jobs()

    assert list(Player.objects.all()) == [account]
    assert account.participants.get(game=other).points == 20
    assert answer(deal_round(shared, account)) == round
    verify(shared)
    verify(other)


def test_a_card_never_shown_does_not_displace_an_answer(account):
    game, guest = make_game(), PlayerFactory()
    round = deal_round(game, guest)
    play_round(game, account)
    claim_guest(account.user, guest)
    close_round(Round.objects.get(pk=round.pk))
    run_jobs()
    assert game.tasks.filter(answers=1).count() == 4
    verify(game)


def exclude(game, player):
    proposal = propose(game, "player", game.participants.get(player=player).pk, excluded=True)
    preview_proposal(proposal.pk)
    assert confirm(proposal, None)


def recomputes():
    return Job.objects.filter(name__startswith="recompute")


@pytest.mark.parametrize("account_has", ["no player", "no round", "a round"])
def test_an_excluded_guest_neither_excludes_the_account_nor_counts_again(account_has):
    game, other, guest = make_game(12, 12), make_game(), PlayerFactory(credit="Ada")
    user = User.objects.create_user("account")
    if account_has != "no player":
        PlayerFactory(user=user)
    if account_has == "a round":
        play_round(game, user.player)
    play_round(game, guest, wrong)
    play_round(other, guest)
    exclude(game, guest)
    run_jobs()
    labels = list(game.tasks.order_by("pk").values_list("scores", "answers"))

    account = claim_guest(user, guest)

    assert not recomputes()
    assert list(game.tasks.order_by("pk").values_list("scores", "answers")) == labels
    assert game.participants.get(excluded=True).player == guest != account
    assert account.participants.get(game=other).points == 20
    assert not Player.objects.filter(credit="Ada")
    assert play_round(game, account).reliability == 1
    verify(game)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "guest_has", ["pressed Play", "walked away", "answered a card", "played where it has not"]
)
def test_a_merge_that_changes_no_score_neither_queues_nor_restarts_a_recompute(
    account, guest_has, rule
):
    game, guest = make_game(rule_name=rule), PlayerFactory()
    round = deal_round(game, guest)
    if guest_has == "played where it has not":
        answer(round)
        deal_round(game, account)
    else:
        play_round(game, account)
    if guest_has == "walked away":
        close_round(round)
    if guest_has == "answered a card":
        answer(round, cards=1)
    game.refresh_from_db()
    changed_at, points = game.changed_at, sum(p.points for p in game.participants.all())

    claim_guest(account.user, guest)

    game.refresh_from_db()
    assert (list(recomputes()), game.changed_at) == ([], changed_at)
    assert account.participants.get().points == points > 0
    verify(game)


def test_an_open_rounds_answer_displaces_a_card_that_was_left_on_the_screen(account):
    game, guest = make_game(), PlayerFactory()
    close_round(left := deal_round(game, account))
    round = deal_round(game, guest)
    round.cards.all().delete()
    answered = round.cards.create(
        position=0, task=left.cards.get().task, player=guest, control=False, outcome="answered"
    )
    claim_guest(account.user, guest)
    assert list(Card.objects.filter(repeat=0)) == [answered]
    assert recomputes()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("account_played", [True, False])
def test_a_stream_of_sign_ins_lets_a_recompute_finish(rule, account_played, monkeypatch):
    game = make_game(tasks=20, controls=8, rule_name=rule, delta=0.5, threshold=0.7)
    vandal, *guests = PlayerFactory.create_batch(6)
    users = [User.objects.create_user(f"user{guest.pk}") for guest in guests]
    accounts = [PlayerFactory(user=user) for user in users]
    for player in [vandal, *guests, *(accounts if account_played else [])]:
        play_round(game, player)
    refresh_leaderboard(game.pk)
    exclude(game, vandal)
    game.participants.update(rounds=99)  # So the recompute has every standing to store.
    steps, passes = recomputing.steps, []

    def with_sign_ins(game):
        passes.append(plan := steps(game))
        for step in plan:
            if guests:
                claim_guest(users.pop(), guests.pop())
                for follow_up in recomputes().filter(state=Job.State.WAITING):
                    run_job(follow_up.pk)
            yield step

    monkeypatch.setattr(recomputing, "TASKS_AT_ONCE", 3)
    monkeypatch.setattr(recomputing, "steps", with_sign_ins)
    run_job(jobs_of(recompute_game).get().pk)
    assert (len(passes), guests) == (1, [])
    assert not jobs_of(recompute_game)

    run_jobs()  # The follow-up queues one recompute for all the merges that changed scores.
    run_jobs()
    assert (len(passes), list(recomputes())) == (2 if account_played else 1, [])
    refresh_leaderboard(game.pk)
    verify(game)


def test_rechecks_stay_rechecks_and_never_take_a_first_cards_place(account):
    game, guest = make_game(tasks=12, controls=2), PlayerFactory()
    control, cards = game.tasks.exclude(truth="").first(), []
    for player in (guest, account):
        round = play_round(game, player)
        first = round.cards.get(task=control)
        again = {"position": 99, "control": True, "outcome": "answered", "recheck": True}
        cards += [first, round.cards.create(task=control, player=player, repeat=1, **again)]
    # An answer goes before a card that was left on the screen, but not if it is a recheck.
    control.cards.filter(recheck=False).update(outcome="unanswered")

    claim_guest(account.user, guest)

    assert list(control.cards.filter(repeat=0)) == cards[:1]
    assert set(control.cards.filter(recheck=True, player=account)) == {cards[1], cards[3]}


def test_the_account_gets_what_closing_its_open_round_pays_to_the_guest(account):
    game, guest = make_game(tasks=12, controls_per_round=0), PlayerFactory()
    for player in (guest, *PlayerFactory.create_batch(2)):
        play_round(game, player)
    answer(deal_round(game, account), cards=5)  # Its close will solve the guest's tasks.
    deal_round(game, guest)

    claim_guest(account.user, guest)
    assert game.tasks.filter(truth="", status="solved").exists()
    run_jobs()

    assert account.participants.get().confirmed == 0
    verify(game)
