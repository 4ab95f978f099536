import pytest

from games.jobs import sweeping
from games.jobs.queue import JOBS
from games.jobs.running import run_job


@pytest.fixture
def work(monkeypatch):
    """A job that notes its calls, with a worker that is always free."""

    def work(subject):
        work.calls.append(subject)
        work.then()

    work.calls, work.then = [], lambda: None
    monkeypatch.setitem(JOBS, "work", work)
    monkeypatch.setattr(sweeping, "wake_worker", run_job)
    monkeypatch.setattr(sweeping, "count_messages", lambda: 0)
    return work
