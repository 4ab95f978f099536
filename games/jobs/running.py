"""One try of one job: claiming its row, doing the work, and recording how that ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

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
from games.jobs.status import latest_progress

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.5


@shared_task(name="run_job")
def run_job(job_id: int) -> None:
    if not (job := claim(job_id)):
        return
    row, started = Job.objects.filter(pk=job_id), time.monotonic()
    try:
        with heartbeat(row):
            JOBS[job.name](job.subject)
    except Exception as error:
        seconds, changes = time.monotonic() - started, after_failure(job, error)
        is_new = describe(error) != job.error  # A repeated error needs no second traceback.
        logger.error("Job %s failed after %.2f s: %r", job, seconds, error, exc_info=is_new)
        retry_in_outage(lambda: row.update(**changes))
        if changes.get("state") == Job.State.FAILED:
            retry_in_outage(earlier_failures(job).delete)
    else:
        logger.info("Job %s done in %.2f s", job, time.monotonic() - started)
        retry_in_outage((row | earlier_failures(job)).delete)


def claim(job_id: int) -> Job | None:
    """The job, if it may start and no other worker came first."""
    # A waiting job need not be due, since the broker has held its message for the delay.
    waiting = Job.objects.filter(state=Job.State.WAITING)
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


def earlier_failures(job: Job) -> QuerySet[Job]:
    """Earlier requests for the same work that were given up. This run's result replaces them."""
    same_work = Job.objects.filter(name=job.name, subject=job.subject)
    return same_work.filter(state=Job.State.FAILED, pk__lt=job.pk)


def retry_in_outage(record: Callable[[], object]) -> None:
    """Wait for the database, since a run whose end is not recorded counts as a worker's death."""
    for _ in range(int(LONGEST_WAIT.total_seconds())):
        with suppress_database_outage():
            record()
            return
        connection.close()
        time.sleep(1)


@contextmanager
def heartbeat(row: QuerySet[Job]) -> Iterator[None]:
    """While the block runs, store its progress, and renew its lease so that no worker takes over.

    A thread does the writing, because the block may be in a transaction or a read-only snapshot.
    """
    progress: dict[str, Any] = {}
    ended = threading.Event()

    def beat() -> None:
        stored, renewed = dict[str, Any](), time.monotonic()
        while not ended.wait(REPORT_SECONDS):
            latest = progress.copy()
            if latest != stored or time.monotonic() - renewed > LEASE.total_seconds() / 3:
                with closing(connection), suppress_database_outage():
                    row.update(due_at=timezone.now() + LEASE, **latest)
                    stored, renewed = latest, time.monotonic()

    threading.Thread(target=beat, daemon=True).start()
    token = latest_progress.set(progress)
    try:
        yield
    finally:
        latest_progress.reset(token)
        ended.set()
