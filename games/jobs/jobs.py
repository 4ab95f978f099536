"""Loaded at start-up, so that Celery knows the task and beat starts the sweep."""

from games.jobs.running import run_job
from games.jobs.sweeping import sweep

__all__ = ["run_job", "sweep"]
