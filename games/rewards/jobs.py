from contextlib import suppress

from django.db.models import Exists, OuterRef

from games.catalog.models import Game
from games.jobs.queue import enqueue, periodic, subjects_of, upkeep
from games.jobs.retrying import retried_as_job
from games.players.models import Participant
from games.rewards.ranking import refresh, wanted_boards


@upkeep
def refresh_leaderboard(game_id: int) -> None:
    with suppress(Game.DoesNotExist):
        refresh(Game.objects.get(pk=game_id))


@periodic
def refresh_stale_leaderboards() -> None:
    """After play, at midnight, or for a changed event. So a close need not ask for a job."""
    games = (
        Game.objects.filter(rounds_closed__gt=0)
        .exclude(state=Game.State.DRAFT)
        .exclude(pk__in=subjects_of(refresh_leaderboard))
        .annotate(played=Exists(Participant.objects.filter(game=OuterRef("pk"), unranked=True)))
        .prefetch_related("boards", "events")
    )
    for game in games:
        with retried_as_job(refresh_leaderboard, game.pk):
            started = {board.span for board in game.boards.all() if board.started}
            if game.played or started != wanted_boards(game).keys():
                enqueue(refresh_leaderboard, game.pk)
