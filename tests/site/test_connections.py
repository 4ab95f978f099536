"""How many connections to PostgreSQL a web process holds."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import requests

from benchmarks.browser import Browser
from gwap import gateway
from tests.services import (
    postgres_server,
    redis_server,
    wait_for,
)
from tests.site.clients import filled_site, play_a_round, upload


def test_idle_spells_and_large_transfers_leave_no_connections_to_postgresql(tmp_path):
    # Granian ends its own idle threads after 30 s, and can be made to after 5.
    at_start = """
import functools, granian
init = functools.partialmethod(granian.Granian.__init__, blocking_threads_idle_timeout=5)
granian.Granian.__init__ = init
"""
    with postgres_server() as url, redis_server() as redis, psycopg.connect(url) as database:
        database.autocommit = True
        site = filled_site(tmp_path, at_start, DATABASE_URL=url, REDIS_URL=redis)
        site.env["PGAPPNAME"] = "web"

        def connected():
            query = "SELECT pid FROM pg_stat_activity WHERE application_name = 'web'"
            return set(database.execute(query))

        def burst():
            with ThreadPoolExecutor(12) as pool:
                list(pool.map(play_a_round, [Browser(site.port) for _ in range(12)]))
                list(pool.map(requests.get, [site.url] * 60))

        with site.serving():
            burst()
            first = connected()
            time.sleep(6)
            burst()
            assert upload(site, bytes(1_000_000)).status_code == 302
            wait_for(lambda: connected() == first, seconds=10)
            assert len(first) == gateway.PLAY_THREADS["postgresql"] + gateway.PAGE_THREADS
