"""Recomputing after guests sign in, which they may do more often than a recompute can finish."""

from contextlib import suppress

from games.aggregation.jobs import jobs_of, recompute_game
from games.catalog.database import locked_game
from games.catalog.models import Game
from games.jobs.models import Job
from games.jobs.queue import enqueue, job

WAIT_SECONDS = 2


def recompute_in_turn(game: Game) -> None:
    """Call under the game's lock. A running recompute finishes first, as if nobody had merged."""
    if jobs_of(recompute_game, game.pk).filter(state=Job.State.RUNNING).exists():
        enqueue(recompute_after_merges, game.pk, WAIT_SECONDS)
    else:
        game.touch()  # One that starts before this commits has read the old record.
        enqueue(recompute_game, game.pk)


@job
def recompute_after_merges(game_id: int) -> None:
    with suppress(Game.DoesNotExist), locked_game(game_id) as game:
        recompute_in_turn(game)
