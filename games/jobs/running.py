"""One try of one job: claiming its row, doing the work, and recording how that ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from celery import shared_task
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from games.db.outages import suppress_database_outage
from games.jobs.models import Job
from games.jobs.queue import JOBS
from games.jobs.retrying import (
    LEASE,
    LONGEST_WAIT,
    MAX_ATTEMPTS,
    after_failure,
    describe,
    due_jobs,
    giving_up,
)

logger = logging.getLogger(__name__)


@shared_task(name="run_job")
def run_job(job_id: int) -> None:
    if not (job := claim(job_id)):
        return
    row, started = Job.objects.filter(pk=job_id), time.monotonic()
    try:
        with repeating(LEASE.total_seconds() / 3, lambda: renew_lease(row)):
            JOBS[job.name](job.subject)
    except Exception as error:
        seconds, changes = time.monotonic() - started, after_failure(job, error)
        is_new = describe(error) != job.error  # one traceback is enough
        logger.error("Job %s failed after %.2f s: %r", job, seconds, error, exc_info=is_new)
        insist(lambda: row.update(**changes))
        if changes.get("state") == Job.State.FAILED:
            insist(earlier_failures(job).delete)
    else:
        logger.info("Job %s done in %.2f s", job, time.monotonic() - started)
        insist((row | earlier_failures(job)).delete)


def claim(job_id: int) -> Job | None:
    """The job, if it may start and no other worker came first."""
    waiting = Job.objects.filter(state=Job.State.WAITING)  # its message has kept any delay
    if not (job := (waiting | due_jobs()).filter(pk=job_id).first()):
        return None
    as_read = Job.objects.filter(pk=job.pk, state=job.state, due_at=job.due_at)
    if job.state == Job.State.RUNNING and job.attempts >= MAX_ATTEMPTS:
        if as_read.update(error=job.error or "Its worker kept dying.", **giving_up()):
            logger.error("Job %s is given up: its worker kept dying", job)
        return None
    job.attempts += 1
    lease = timezone.now() + LEASE
    if as_read.update(state=Job.State.RUNNING, due_at=lease, attempts=job.attempts):
        return job
    return None


def renew_lease(row: QuerySet[Job]) -> None:
    """So that only a dead worker's job is taken over."""
    row.update(due_at=timezone.now() + LEASE)


def earlier_failures(job: Job) -> QuerySet[Job]:
    """Earlier requests for the same work that were given up. This one's end replaces them."""
    same_work = Job.objects.filter(name=job.name, subject=job.subject)
    return same_work.filter(state=Job.State.FAILED, pk__lt=job.pk)


def insist(record: Callable[[], object]) -> None:
    """Wait for the database: a run whose end is not recorded counts as a worker's death."""
    for _ in range(int(LONGEST_WAIT.total_seconds())):
        with suppress_database_outage():
            record()
            return
        connection.close()
        time.sleep(1)


@contextmanager
def repeating(seconds: float, write: Callable[[], object]) -> Iterator[None]:
    """Call `write` from a thread while the block lasts, and so outside the block's transaction."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            with closing(connection), suppress_database_outage():
                write()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
