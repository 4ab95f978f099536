"""Scripted play through the real game code, for games from `make_game`."""

from django.core.management import call_command

from games.inference.state import Outcome
from games.jobs.models import Job
from games.jobs.running import run_job
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory


def key(game, name):
    return {name: key for key, name in game.label_names.items()}[name]


def right(card):
    return key(card.round.game, card.task.text.split()[0])


def wrong(card):
    return next(label for label in card.round.game.label_names if label != right(card))


def careless(card):
    """Right on open tasks, wrong on controls."""
    return wrong(card) if card.control else right(card)


def cards_of(round):
    return list(round.cards.select_related("task").order_by("position"))


def answer(round, choose=right, cards=None):
    """Answer the first `cards`, or all. `choose` gives a label's key or an Outcome."""
    for card in cards_of(round)[:cards]:
        choice = choose(card)
        given = (choice, "") if isinstance(choice, Outcome) else (Outcome.ANSWERED, choice)
        record_answer(round, card.position, *given)
    return round


def play_round(game, player=None, choose=right):
    round = deal_round(game, player or PlayerFactory())
    return round and answer(round, choose)


def play_out(game, choose=right):
    """New players play until no task is open."""
    while play_round(game, player := PlayerFactory(), choose):
        while play_round(game, player, choose):
            pass
    game.refresh_from_db()


def run_jobs():
    for pk in Job.objects.values_list("pk", flat=True):
        run_job(pk)
    assert not Job.objects.exclude(error="")


def verify(game):
    call_command("verify", game.slug)
