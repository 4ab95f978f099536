"""Loaded at start-up, so that Celery knows the task and beat starts the sweep."""

from celery import shared_task

from games.jobs.running import run_job
from games.jobs.sweeping import sweep

__all__ = ["run_job", "sweep"]


@shared_task(name="sweep")
def ignore_scheduled_sweep() -> None:
    """Takes the messages of CELERY_BEAT_SCHEDULE."""
