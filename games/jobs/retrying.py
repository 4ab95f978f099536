"""When a job is tried, when it is tried again, and when it is given up."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import capfirst

from games.db.outages import is_database_outage, is_outage
from games.inference.settings import NotInstalled
from games.jobs.models import Job
from games.jobs.queue import UPKEEP, Work, subjects_of

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
LONGEST_WAIT = timedelta(minutes=10)


def due_jobs() -> QuerySet[Job]:
    """The jobs whose time has come, oldest first."""
    gets_a_try = ~Q(state=Job.State.FAILED) | Q(name__in=UPKEEP)
    return Job.objects.filter(gets_a_try, due_at__lte=timezone.now()).order_by("pk")


def correct_due_times() -> None:
    """After the clock has stepped back, bring forward the jobs that are now due far ahead."""
    now = timezone.now()
    too_late = Job.objects.filter(due_at__gt=now + LONGEST_WAIT + LEASE)
    if too_late.exists():  # On SQLite, even an empty update takes the write lock.
        too_late.update(due_at=now + LEASE)


def after_failure(job: Job, error: Exception) -> dict[str, Any]:
    """The changes to the job's row. An outage never uses up a try."""
    changes: dict[str, Any] = {"error": describe(error)}
    if is_outage(error) and job.attempts <= MAX_ATTEMPTS:
        wait = min(LEASE * 2 ** min(job.outages, 10), LONGEST_WAIT)
        changes |= {"attempts": job.attempts - 1, "outages": job.outages + 1}
        return changes | {"due_at": timezone.now() + wait}
    if job.attempts < MAX_ATTEMPTS:
        return changes | {"attempts": job.attempts, "due_at": timezone.now() + LEASE}
    return changes | giving_up()


def giving_up() -> dict[str, Any]:
    """The changes to the row of a job that is given up. Its due time matters only to upkeep."""
    due_at = timezone.now() + LONGEST_WAIT
    return {"state": Job.State.FAILED, "attempts": MAX_ATTEMPTS, "due_at": due_at}


def describe(error: Exception) -> str:
    """A sentence for the pages that say why work stopped. The traceback goes to the log."""
    if is_database_outage(error):
        return "The database was busy, full or out of reach."
    if isinstance(error, ValidationError):
        return " ".join(error.messages)
    if isinstance(error, NotInstalled):
        return str(error)
    if isinstance(error, OSError) and (cause := error.strerror or str(error)):
        return f"{capfirst(cause.rstrip('.'))}."
    return "Something unexpected went wrong. The site's log has the details."


def try_each(work: Work, subjects: Iterable[int]) -> None:
    """Do this upkeep for each subject at once. If it fails for one, a job takes that one over."""
    left_to_jobs = set(subjects_of(work))
    for subject in list(subjects):
        if subject not in left_to_jobs:
            with retried_as_job(work, subject):
                work(subject)


@contextmanager
def retried_as_job(work: Work, subject: int) -> Iterator[None]:
    """If the block fails, store that as the first try of the job `work(subject)`, and go on.

    The operator then finds it among the jobs, and it is retried with pauses, not at every sweep.
    """
    try:
        yield
    except Exception as error:
        job = Job(name=work.__name__, subject=subject, state=Job.State.RUNNING, attempts=1)
        for field, value in after_failure(job, error).items():
            setattr(job, field, value)
        job.save()
        logger.exception("Job %s failed", job)
