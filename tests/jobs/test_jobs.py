import errno
import logging
import re
import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from games.jobs import running
from games.jobs.models import Job
from games.jobs.queue import enqueue, start_again
from games.jobs.retrying import LEASE
from games.jobs.running import run_job
from games.jobs.status import JobStatus, health_of_jobs, report_progress, status_of
from games.jobs.sweeping import sweep
from tests.jobs.clock import let_waits_end
from tests.services import wait_for

pytestmark = pytest.mark.django_db


def test_a_repeated_message_runs_the_job_once(work):
    job = enqueue(work, 7)
    work.then = lambda: run_job(job.pk)
    run_job(job.pk)
    run_job(job.pk)
    assert (work.calls, Job.objects.count()) == ([7], 0)


def test_a_request_during_the_run_gets_a_run_of_its_own(work):
    work.then = lambda: enqueue(work, 7)
    run_job(enqueue(work, 7).pk)
    assert Job.objects.get().state == "waiting"


def test_the_sweep_takes_over_from_a_dead_worker_only(work):
    enqueue(work, 7)
    Job.objects.update(state="running", due_at=timezone.now() + LEASE)
    sweep()
    assert work.calls == []
    let_waits_end()
    sweep()
    assert work.calls == [7]


def test_a_failing_job_is_tried_three_times_and_keeps_its_error(work, caplog):
    work.then = lambda: 1 / 0
    enqueue(work, 7)
    for _ in range(5):
        sweep()
        let_waits_end()
    job = Job.objects.get()
    assert (work.calls, job.state) == ([7, 7, 7], "failed")
    assert job.error == "Something unexpected went wrong. The site's log has the details."
    assert "ZeroDivisionError" in caplog.text


def test_a_mistake_in_sql_is_given_up_and_shows_in_health(work, client):
    def mistake():
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT misspelt FROM jobs_job")

    work.then = mistake
    enqueue(work, 7)
    for _ in range(5):
        sweep()
        let_waits_end()
    assert (len(work.calls), Job.objects.get().state) == (3, "failed")
    assert client.get("/health/").json()["jobs"] == "failing"


def test_a_job_whose_worker_keeps_dying_is_given_up(work):
    enqueue(work, 7)
    Job.objects.update(state="running", attempts=3)
    sweep()
    assert (work.calls, health_of_jobs()) == ([], "failing")
    assert Job.objects.get().error == "Its worker kept dying."


def test_a_later_request_replaces_a_job_that_was_given_up(work):
    work.then = lambda: 1 / 0
    for _ in range(2):
        last = enqueue(work, 7)
        for _ in range(3):
            sweep()
            let_waits_end()
    assert list(Job.objects.all()) == [last]
    work.then = lambda: None
    run_job(enqueue(work, 7).pk)
    assert (Job.objects.count(), health_of_jobs()) == (0, "ok")


@pytest.mark.parametrize("state", ["waiting", "running"])
def test_a_job_does_not_wait_for_a_clock_that_stepped_back(work, state):
    enqueue(work, 7)
    Job.objects.update(state=state, due_at=timezone.now() + timedelta(hours=1))
    sweep()
    assert not work.calls  # Its worker may be alive.
    Job.objects.update(due_at=F("due_at") - LEASE)
    sweep()
    assert work.calls == [7]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "Full"), OperationalError("Down")])
def test_a_job_outlasts_an_outage_and_waits_longer_each_time(work, error):
    def fail():
        raise error

    work.then, waits, health = fail, [], []
    enqueue(work, 7)
    for _ in range(7):
        start = timezone.now()
        sweep()
        waits.append((Job.objects.get().due_at - start) // LEASE)
        health.append(health_of_jobs())
        let_waits_end()
    assert waits == [1, 2, 4, 8, 16, 20, 20]
    assert health == ["ok"] * 2 + ["failing"] * 5
    work.then = lambda: None
    sweep()
    assert (len(work.calls), Job.objects.count()) == (8, 0)


def test_the_end_of_a_job_is_logged_with_its_time(work, caplog):
    caplog.set_level(logging.INFO, "games.jobs")
    run_job(enqueue(work, 7).pk)
    assert re.search(r"INFO .* Job work\(7\) done in \d+\.\d\d s", caplog.text)


def test_a_long_job_keeps_its_lease(work, monkeypatch):
    monkeypatch.setattr(running, "LEASE", timedelta(seconds=0.3))
    leases = set()

    def until_renewed():
        for _ in range(200):
            leases.add(Job.objects.get().due_at)
            if len(leases) > 1 or threading.Event().wait(0.05):
                return

    work.then = until_renewed
    run_job(enqueue(work, 7).pk)
    assert len(leases) == 2


def test_the_status_of_work_is_that_of_its_most_active_request(work):
    assert status_of(work, 7) == JobStatus()
    enqueue(work, 7)
    Job.objects.update(state="failed", error="Disk full.")
    assert status_of(work, 7) == JobStatus("failed", "Disk full.")
    assert not status_of(work, 8).unfinished

    second = enqueue(work, 7)
    assert status_of(work, 7) == JobStatus("waiting")
    Job.objects.filter(pk=second.pk).update(state="running")
    start_again(work, 7)
    assert status_of(work, 7) == JobStatus("running")
    assert not Job.objects.filter(state="failed")


def test_reported_progress_shows_in_the_status_while_the_job_runs(work, monkeypatch):
    monkeypatch.setattr(running, "REPORT_SECONDS", 0.01)
    seen = []

    def report():
        report_progress("Counting", 2, 5)
        wait_for(lambda: status_of(work, 7).total)
        seen.append(status_of(work, 7))

    work.then = report
    run_job(enqueue(work, 7).pk)
    assert seen == [JobStatus("running", "", "Counting", 2, 5)]
