"""What the throughput and locking benchmarks ask of a site's database."""

import time
from statistics import mean

from django.db import connection
from django.db.models import F

from games.catalog.models import Game
from games.db.sql import execute
from games.inference.state import Outcome
from games.play.sessions import SessionStore
from games.players.models import Player
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.rounds.models import Card


def new_guests(count: int) -> list[str]:
    """Their sessions, made here because one address may not make so many guests."""
    if connection.vendor == "postgresql":
        execute("VACUUM ANALYZE")  # as autovacuum would have by now
    sessions = [SessionStore() for _ in range(count)]
    for session in sessions:
        session["player"] = Player.objects.create().pk
        session.create()
    return [str(session.session_key) for session in sessions]


def count_answers() -> tuple[int, int, int]:
    """All; those to open tasks in closed rounds; and of those, the ones that came too late."""
    answers = Card.objects.exclude(label="")
    to_open = answers.filter(control=False, round__number__isnull=False)
    late = to_open.filter(task__solved_in__lt=F("round__number"))
    return answers.count(), to_open.count(), late.count()


def time_holds(players: int, turns: int = 15) -> list[float]:
    """The mean seconds of a deal and of a close with its last answer, and the mean of cards."""
    game, rounds = Game.objects.get(), []
    keys = {name: key for key, name in game.label_names.items()}
    for player in [*Player.objects.order_by("-pk")[:players]] * turns:
        start = time.perf_counter()
        round = deal_round(game, player)
        deal = time.perf_counter() - start
        assert round
        texts = round.cards.order_by("position").values_list("task__text", flat=True)
        for position, text in enumerate(texts):
            start = time.perf_counter()
            record_answer(round, position, Outcome.ANSWERED, keys[text.split()[-1]])
        rounds.append((deal, time.perf_counter() - start, round.size))
    return list(map(mean, zip(*rounds, strict=True)))
