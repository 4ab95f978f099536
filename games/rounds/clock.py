"""Keeping rounds right when the server's clock steps back."""

from datetime import datetime, timedelta

from games.rounds.closing import IDLE_LIMIT
from games.rounds.models import Round


def known_seconds(seconds: float | None) -> float | None:
    """A card's time, unless the clock stepped back during it. Release 0.1.0 stored those too."""
    return seconds if seconds is not None and seconds >= 0 else None


def timer_end_at(round: Round, moment: datetime) -> datetime | None:
    """When the timer ends, if `moment` becomes the round's `active_at`. It never gains time."""
    step_back = max(round.active_at - moment, timedelta(0))
    return round.ends_at and round.ends_at - step_back


def pull_back_open_rounds(now: datetime) -> None:
    """Or an abandoned round would stay open for as long as the clock stepped back.

    A round is left a little ahead, so that the time of the card on its screen stays unknown.
    """
    latest = now + IDLE_LIMIT
    for round in Round.objects.filter(number=None, active_at__gt=latest):
        as_read = Round.objects.filter(pk=round.pk, number=None, active_at=round.active_at)
        as_read.update(active_at=latest, ends_at=timer_end_at(round, latest))
