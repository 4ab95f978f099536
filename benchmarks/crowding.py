"""A game with many players, written straight into an empty database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from benchmarks.building import insert, keys_checked_in_bulk
from benchmarks.content import LABELS, SLUG
from games.catalog.models import Game, Label, locked_game
from games.db.sql import execute
from games.inference.state import Outcome
from games.play.sessions import SessionStore
from games.players.models import Participant, Player
from games.rewards import jobs
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.rounds.models import Card, Round
from games.tasks.adding import add_tasks
from games.tasks.models import Task

VIEWERS_ROUNDS = 12


@transaction.atomic
def build_crowd(players: int) -> tuple[str, int]:
    """Everyone has played today, so is on every board. Returns a viewer's session and round.

    The others have one card each, whose points stand for a long-tailed history.
    """
    rng, now = Random(players), timezone.now()
    game = Game.objects.create(name="Night lights", slug=SLUG, state="open", min_seconds=0)
    key = [Label.objects.create(game=game, name=name).key for name in LABELS][-1]
    add_tasks(game, [Task(name=str(n), text="Lights", truth=key * (n < 30)) for n in range(100)])
    task = game.tasks.filter(truth=key)[0].pk

    points = {pk: min(30_000, 5 + 5 * int(rng.lognormvariate(3, 1.6))) for pk in range(1, players)}
    with keys_checked_in_bulk([model._meta.db_table for model in (Participant, Round, Card)]):
        insert(Player(joined_at=now), ["id", "name"], ((pk, f"Simulated {pk}") for pk in points))
        insert(Participant(game=game), ["player_id", "points"], points.items())
        insert(
            Round(game=game, size=1, controls_due=1, dealt_at=now, active_at=now, closed_at=now),
            ["id", "number", "player_id"],
            ((pk, pk, pk) for pk in points),
        )
        insert(
            Card(task_id=task, position=0, control=True, label=key),
            ["round_id", "player_id", "points"],
            ((pk, pk, earned) for pk, earned in points.items()),
        )
    for statement in connection.ops.sequence_reset_sql(no_style(), [Player, Round]):
        execute(statement)
    Game.objects.update(rounds_closed=len(points))

    viewer = Player.objects.create()
    for _ in range(VIEWERS_ROUNDS):
        round = deal_round(game, viewer)
        assert round
        for position in range(round.size):
            record_answer(round, position, Outcome.ANSWERED, key)
    session = SessionStore()
    session["player"] = viewer.pk
    session.create()
    return str(session.session_key), round.pk


def time_refresh(active: int) -> tuple[float, float]:
    """Milliseconds in all, and the longest hold of the game's lock, after some players' play."""
    game, holds = Game.objects.get(), []
    for player in range(1, active):
        game.participants.filter(player=player).update(points=F("points") + 5, unranked=True)
        Card.objects.filter(round=player).update(points=F("points") + 5)

    @contextmanager
    def timed_lock(game_id: int) -> Iterator[Game]:
        start = time.perf_counter()
        with locked_game(game_id) as game:
            yield game
        holds.append(time.perf_counter() - start)

    start = time.perf_counter()
    with patch.object(jobs, "locked_game", timed_lock):
        jobs.refresh(game)
    return 1000 * (time.perf_counter() - start), 1000 * max(holds)
