"""Recomputes, previews and acceptances, in the background."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from games.aggregation.ending import accept_leading
from games.aggregation.models import Proposal
from games.aggregation.proposals import apply, draft, work_out
from games.aggregation.recompute import recompute
from games.catalog.models import Game, locked_game
from games.jobs.models import Job
from games.jobs.queue import enqueue, forget_failure, job
from games.jobs.status import status_of

WAIT_SECONDS = 2


@job
def recompute_game(game_id: int) -> None:
    while not recompute(game_id):  # It gives up if the game is changed meanwhile.
        pass
    forget_failure(recompute_game, game_id)  # `finish_recompute` runs this outside the queue.


@job
def preview_proposal(proposal_id: int) -> None:
    if proposal := Proposal.objects.filter(pk=proposal_id, confirmed_at=None).first():
        # Otherwise the preview would count an earlier change's effects as its own.
        finish_recompute(proposal.game_id)
        work_out(proposal)


@job
def accept_leading_labels(game_id: int) -> None:
    if game := Game.objects.filter(pk=game_id).first():
        accept_leading(game)


def finish_recompute(game_id: int) -> None:
    """A recompute stores in steps, so until it ends a game has old and new labels."""
    if status_of(recompute_game, game_id).unfinished:
        recompute_game(game_id)


@transaction.atomic
def propose(game: Game, about: str, subject: int, **values: Any) -> Proposal:
    proposal = draft(game, about, subject, **values)
    enqueue(preview_proposal, proposal.pk)
    return proposal


@transaction.atomic
def confirm(proposal: Proposal, user: Any) -> bool:
    """False if it was confirmed already. Raises ValidationError if it has gone stale."""
    if applied := apply(proposal, user):
        enqueue(recompute_game, proposal.game_id)
    return applied


def recompute_in_turn(game: Game) -> None:
    """Recompute after players have merged. Call this under the game's lock.

    A recompute that is running is left to finish first, so that merges cannot keep restarting it.
    """
    if status_of(recompute_game, game.pk).state == Job.State.RUNNING:
        enqueue(recompute_after_merges, game.pk, WAIT_SECONDS)
    else:
        game.touch()  # This restarts a recompute that reads the record before the merge commits.
        enqueue(recompute_game, game.pk)


@job
def recompute_after_merges(game_id: int) -> None:
    with suppress(Game.DoesNotExist), locked_game(game_id) as game:
        recompute_in_turn(game)
