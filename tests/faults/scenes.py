"""Faults that every way of running must survive."""

import json
from collections import Counter
from contextlib import closing

import requests
from redis import Redis

from benchmarks.browser import Browser
from tests.faults.crowd import playing
from tests.faults.rig import Jobs
from tests.services import wait_for

NOT_ON_THE_LEADERBOARD = "SELECT id FROM players_participant WHERE game_id = 2 AND unranked"


def kill_during_play(rig):
    """Inside a round's close, then after an answer is stored but before its reply."""
    with playing(rig) as crowd:
        for gate in "close", "answer":
            rig.shut(gate)
            rig.held(gate)
            crowd.failures.clear()
            for name in rig.names:
                rig.kill(name)
            wait_for(lambda: crowd.failures)
            rig.open_gates()
            for name in rig.names:
                rig.start(name)
            crowd.goes_on()


def kill_during_jobs(rig):
    jobs = Jobs(rig)
    rig.kill(rig.worker)
    rig.open_gates()
    rig.start(rig.worker)
    assert jobs.download().status_code == 409
    jobs.end_leases()
    jobs.finish()


def abandon_round_until_closed(rig):
    with closing(Browser(rig.port)) as browser:
        browser.open("/games/live/")
        browser.press("play")
        browser.press("label", "cat")
    rig.sql("UPDATE rounds_round SET active_at = '2000-01-01 00:00:00' WHERE number IS NULL")
    wait_for(lambda: not rig.sql("SELECT id FROM rounds_round WHERE number IS NULL"))


def sweep_during_long_jobs(rig):
    """Three jobs hold every worker, and a fourth waits."""
    jobs = Jobs(rig)
    export = rig.api("POST", "games/live/exports/", what="labels").json()["id"]
    for _ in range(6):  # a sweep each, which is more than the messages that a worker takes ahead
        abandon_round_until_closed(rig)
        wait_for(lambda: not rig.sql(NOT_ON_THE_LEADERBOARD))
    assert rig.api("GET", f"games/live/exports/{export}/").json()["state"] == "waiting"
    if rig.redis:
        messages = Redis.from_url(rig.redis).lrange("celery", 0, -1)
        copies = Counter(json.loads(message)["body"] for message in messages)
        # A sweep may see a job just before the request sends its own message. No more pile up.
        assert max(copies.values(), default=0) <= 2, copies
    assert requests.get(f"{rig.url}/health/", timeout=60).json()["jobs"] == "ok"
    rig.open_gates()
    jobs.finish()
    wait_for(lambda: rig.api("GET", f"games/live/exports/{export}/file/").ok)


def cut_connections_during_jobs(rig):
    jobs = Jobs(rig)
    rig.cut_connections()
    rig.open_gates()
    wait_for(lambda: len(jobs.errors()) == 3)
    assert jobs.download().status_code == 409
    jobs.end_leases()
    jobs.finish()
