"""Whether some work is waiting, running or failed, why, and how far it has come."""

from collections.abc import Callable
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from django.db.models import Q
from django.utils import timezone

from games.jobs.models import Job
from games.jobs.queue import Work, jobs_of
from games.jobs.retrying import MAX_ATTEMPTS

STUCK_AFTER = timedelta(minutes=2)
LONG_OUTAGE = 3  # This many tries in a row take 90 seconds.

Progress = Callable[[str, int, int], None]  # It takes the step, how many are done, and the total.

# The progress of the job that this thread runs, until `run_job` stores it.
latest_progress: ContextVar[dict[str, Any]] = ContextVar("latest_progress")


class JobStatus(NamedTuple):
    state: str = ""  # This is empty if the work has succeeded, or was never asked for.
    error: str = ""  # Work that is `working` and has an error will be tried again.
    step: str = ""
    done: int = 0
    total: int = 0  # This is 0 until it is known.

    @property
    def working(self) -> bool:
        return self.state in (Job.State.WAITING, Job.State.RUNNING)

    @property
    def failed(self) -> bool:
        return self.state == Job.State.FAILED

    @property
    def unfinished(self) -> bool:
        return self.working or self.failed


def status_of(work: Work, subject: int) -> JobStatus:
    """The status of `work(subject)`. Of several requests, a running one comes first."""
    rows = jobs_of(work).filter(subject=subject).order_by("-pk").values_list(*JobStatus._fields)
    order: list[str] = [Job.State.RUNNING, Job.State.WAITING, Job.State.FAILED]
    return min(map(JobStatus._make, rows), key=lambda s: order.index(s.state), default=JobStatus())


def report_progress(step: str, done: int, total: int) -> None:
    """Say how far the running job has come. This makes no query, so it is safe in a snapshot."""
    latest_progress.get({}).update(step=step, done=done, total=total)


def health_of_jobs() -> Literal["ok", "stuck", "failing"]:
    """`stuck` if nothing takes a job that is due; `failing` if one is given up or keeps failing."""
    late = Job.objects.filter(due_at__lt=timezone.now() - STUCK_AFTER)
    if late.exclude(state=Job.State.FAILED).exists():
        return "stuck"
    # Upkeep is tried even after it is given up. While it runs, only its attempts show that.
    given_up = Q(state=Job.State.FAILED) | Q(attempts__gt=MAX_ATTEMPTS)
    failing = Job.objects.filter(given_up | Q(outages__gte=LONG_OUTAGE))
    return "failing" if failing.exists() else "ok"
