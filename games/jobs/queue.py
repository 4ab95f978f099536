"""Asking for background work. Apps register theirs in a module named `jobs`."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu import Queue

from games.jobs.models import Job

logger = logging.getLogger(__name__)

Work = Callable[[int], None]
JOBS: dict[str, Work] = {}
UPKEEP: set[str] = set()
PERIODIC: list[Work] = []
NO_SUBJECT = 0  # A periodic job works on no row in particular.


def job(work: Work) -> Work:
    """Register a function of one row's id. It must be safe to run twice, even at once."""
    JOBS[work.__name__] = work
    return work


def upkeep(work: Work) -> Work:
    """Register a short job that the site asks for by itself, such as a leaderboard's refresh.

    It runs beside the sweep, so it never waits for a worker. After its last attempt it is still
    tried every ten minutes, because no person is waiting to start it again.
    """
    UPKEEP.add(work.__name__)
    return job(work)


def periodic(work: Callable[[], None]) -> Callable[[], None]:
    """Register a quick function for every sweep to call. If it fails, it is retried as upkeep."""
    PERIODIC.append(upkeep(wraps(work)(lambda _subject: work())))
    return work


def enqueue(work: Work, subject: int, delay: float = 0) -> Job:
    """Have `work(subject)` run. Requests made before it starts share one run."""
    row, created = Job.objects.get_or_create(
        name=work.__name__,
        subject=subject,
        state=Job.State.WAITING,
        defaults={"due_at": timezone.now() + timedelta(seconds=delay)},
    )
    if created and row.name not in UPKEEP:
        transaction.on_commit(lambda: wake_worker(row.pk, delay))
    return row


def start_again(work: Work, subject: int) -> None:
    """Have `work(subject)` run, in place of any run of it that was given up."""
    enqueue(work, subject)
    forget_failure(work, subject)


def forget_failure(work: Work, subject: int) -> None:
    jobs_of(work).filter(subject=subject, state=Job.State.FAILED).delete()


def jobs_of(work: Work) -> QuerySet[Job]:
    return Job.objects.filter(name=work.__name__)


def subjects_of(work: Work) -> QuerySet[Job, int]:
    """The ids for which this job is waiting, running or given up."""
    return jobs_of(work).values_list("subject", flat=True)


def wake_worker(job_id: int, delay: float = 0) -> None:
    try:
        current_app.send_task("run_job", [job_id], countdown=delay or None, retry=False)
    except Exception as error:  # The job is stored, so a sweep will find it.
        logger.warning("Job %s waits, because the broker is down: %s", job_id, error)


def count_messages() -> int:
    """How many messages the broker holds that no worker has taken yet."""
    with current_app.connection_for_write() as broker:
        queue = Queue(current_app.conf.task_default_queue, channel=broker.default_channel)
        declared: Any = queue.queue_declare()  # kombu's type stubs take this for a string.
        return int(declared.message_count)
