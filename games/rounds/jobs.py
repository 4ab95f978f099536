"""Closing the rounds that players left, and erasing the guests who never came back."""

from datetime import datetime, timedelta
from itertools import count

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from games.jobs.queue import NO_SUBJECT, enqueue, job, periodic, upkeep
from games.jobs.retrying import try_each
from games.players.accounts import erase_player
from games.players.models import Player
from games.rounds.closing import IDLE_LIMIT, abandoned, close_if_over, release_if_idle
from games.rounds.models import Round, timer_end_at

SWEEPS_AN_HOUR = 3600 // settings.SWEEP_SECONDS
SWEEPS_AFTER_START = 100  # The first look for idle guests waits for so many.
sweeps = count(1)


@periodic
def close_abandoned_rounds() -> None:
    now = timezone.now()
    pull_back_open_rounds(now)
    holding_idle = Q(active_at__lte=now - IDLE_LIMIT, holds_tasks=True)
    due = abandoned(now) | Q(ends_at__lt=now) | holding_idle
    rounds = Round.objects.filter(due, number=None)
    try_each(close_abandoned_round, rounds.values_list("pk", flat=True))


@upkeep
def close_abandoned_round(round_id: int) -> None:
    if round := Round.objects.filter(pk=round_id).first():
        close_if_over(round, now := timezone.now())
        if round.is_open:
            release_if_idle(round, now)


@periodic
def look_for_idle_guests() -> None:
    if next(sweeps) % SWEEPS_AN_HOUR == SWEEPS_AFTER_START:
        enqueue(erase_idle_guests, NO_SUBJECT)


@job
def erase_idle_guests(_: int) -> None:
    try_each(erase_idle_guest, idle_guests().values_list("pk", flat=True))
    call_command("clearsessions")


@upkeep
@transaction.atomic
def erase_idle_guest(player_id: int) -> None:
    # The guest is looked up again, since they may just have come back.
    for guest in idle_guests().filter(pk=player_id).select_for_update(no_key=True):
        erase_player(guest)


def idle_guests() -> QuerySet[Player]:
    since = timezone.now() - timedelta(days=settings.GUEST_DAYS)
    recent = Round.objects.filter(player=OuterRef("pk"), active_at__gte=since)
    return Player.objects.filter(~Exists(recent), user=None, erased=False, joined_at__lt=since)


def pull_back_open_rounds(now: datetime) -> None:
    """After the clock steps back, an abandoned round would stay open for that much longer.

    A round is left a little ahead, so that the time of the card on its screen stays unknown.
    """
    latest = now + IDLE_LIMIT
    for round in Round.objects.filter(number=None, active_at__gt=latest):
        as_read = Round.objects.filter(pk=round.pk, number=None, active_at=round.active_at)
        as_read.update(active_at=latest, ends_at=timer_end_at(round, latest))
