"""A web process, PostgreSQL, Redis, and a Celery worker and beat as compose.yaml runs them."""

import psycopg
import requests

from tests.faults import scenes
from tests.faults.crowd import playing
from tests.services import wait_for

SERVERS = ["postgres", "redis"]


def test_a_kill_during_play_loses_no_answer(rig):
    scenes.kill_during_play(rig)


def test_jobs_finish_after_a_kill(rig):
    scenes.kill_during_jobs(rig)


def test_long_jobs_do_not_hold_up_the_sweep(rig):
    scenes.sweep_during_long_jobs(rig)


def test_the_worker_recovers_from_cut_connections(rig):
    scenes.cut_connections_during_jobs(rig)


def test_play_goes_on_without_redis_and_jobs_catch_up(rig):
    with playing(rig) as crowd:
        rig.stop_redis()
        try:
            export = rig.api("POST", "games/live/exports/", what="labels").json()["id"]
            crowd.goes_on()
            assert rig.api("GET", f"games/live/exports/{export}/").json()["state"] == "waiting"
        finally:
            rig.start_redis()
        wait_for(lambda: rig.api("GET", f"games/live/exports/{export}/file/").ok)
    assert not crowd.failures


def test_the_sweep_goes_on_without_redis_and_says_so_once(rig):
    def complaints():
        return rig.log.read_text().count("Waking workers failed")

    before = complaints()
    rig.stop_redis()
    try:
        export = rig.api("POST", "games/live/exports/", what="labels").json()["id"]
        for _ in range(3):
            scenes.abandon_round_until_closed(rig)
        assert complaints() == before + 1
    finally:
        rig.start_redis()
    wait_for(lambda: rig.api("GET", f"games/live/exports/{export}/file/").ok)


def test_play_recovers_from_a_database_that_was_away(rig):
    with (
        playing(rig) as crowd,
        psycopg.connect(rig.database, dbname="template1", autocommit=True) as operator,
    ):
        rig.shut("close")
        rig.held("close")
        operator.execute("ALTER DATABASE postgres ALLOW_CONNECTIONS false")
        try:
            operator.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                "WHERE datname = 'postgres'"
            )
            rig.open_gates()
            page, reply = requests.get(rig.url, timeout=60), rig.api("GET", "games/")
            wait_for(lambda: crowd.failures)
        finally:
            operator.execute("ALTER DATABASE postgres ALLOW_CONNECTIONS true")
        assert (page.status_code, 'href="">Try again' in page.text) == (503, True)
        assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")


def test_a_connection_cut_while_idle_fails_no_request(rig):
    for _ in range(2):
        assert [requests.get(rig.url, timeout=60).status_code for _ in range(8)] == [200] * 8
        rig.cut_connections()
