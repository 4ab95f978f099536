"""The sweep, which calls the periodic functions and wakes workers for the jobs that are due.

The sweep and the upkeep each run in a thread of Celery's beat process. In a worker, they would
have to wait for long jobs to end.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread
from typing import Any

from celery.signals import beat_init
from django.conf import settings
from django.db import connection

from games.jobs.queue import NO_SUBJECT, PERIODIC, UPKEEP, count_messages, wake_worker
from games.jobs.retrying import correct_due_times, due_jobs, try_each
from games.jobs.running import run_job

logger = logging.getLogger(__name__)

swept = Event()
interrupted: set[str] = set()  # These activities failed at their last try.


@beat_init.connect
def start_sweeping(**_: Any) -> None:
    Thread(target=keep_sweeping, name="sweep", daemon=True).start()
    Thread(target=keep_running_upkeep, name="upkeep", daemon=True).start()


def keep_sweeping() -> None:
    # Beat's own schedule is not used, because it stands still after the clock steps back.
    while True:
        # The connection is closed each time, since it may have been cut.
        with logging_once("The sweep"), closing(connection):
            sweep()
        swept.set()
        time.sleep(settings.SWEEP_SECONDS)


def keep_running_upkeep() -> None:
    while swept.wait():
        swept.clear()
        with logging_once("Upkeep"), closing(connection):
            run_upkeep()


def sweep() -> None:
    with logging_once("Waking workers"):
        correct_due_times()
        wake_workers()
    for work in PERIODIC:
        with logging_once(work.__name__):
            try_each(work, [NO_SUBJECT])


def wake_workers() -> None:
    """Send a message for each due job, since its first may have been lost.

    While the broker holds any message, no worker is free, and more would only pile up.
    """
    due = list(due_jobs().exclude(name__in=UPKEEP).values_list("pk", flat=True))
    if due and not count_messages():
        for job_id in due:
            wake_worker(job_id)


def run_upkeep() -> None:
    for job_id in list(due_jobs().filter(name__in=UPKEEP).values_list("pk", flat=True)):
        run_job(job_id)


@contextmanager
def logging_once(activity: str) -> Iterator[None]:
    """Go on past a database or a broker that is down, and log only when that begins and ends."""
    try:
        yield
    except Exception:
        if activity not in interrupted:
            logger.exception("%s failed, and is tried again at each sweep", activity)
        interrupted.add(activity)
    else:
        if activity in interrupted:
            logger.warning("%s works again", activity)
        interrupted.discard(activity)
