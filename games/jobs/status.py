"""Whether an operator has to look at the jobs."""

from datetime import timedelta
from typing import Literal

from django.db.models import Q
from django.utils import timezone

from games.jobs.models import Job
from games.jobs.retrying import MAX_ATTEMPTS

STUCK_AFTER = timedelta(minutes=2)
LONG_OUTAGE = 3  # spoiled tries, which take 90 seconds


def health_of_jobs() -> Literal["ok", "stuck", "failing"]:
    """`stuck` if nothing takes a job that is due; `failing` if one is given up or keeps failing."""
    late = Job.objects.filter(due_at__lt=timezone.now() - STUCK_AFTER)
    if late.exclude(state=Job.State.FAILED).exists():
        return "stuck"
    # Upkeep that was given up is still tried, and has had more than its attempts while it runs.
    given_up = Q(state=Job.State.FAILED) | Q(attempts__gt=MAX_ATTEMPTS)
    failing = Job.objects.filter(given_up | Q(outages__gte=LONG_OUTAGE))
    return "failing" if failing.exists() else "ok"
