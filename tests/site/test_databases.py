"""The databases that the docs name, on default settings."""

import csv
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from benchmarks.browser import Browser
from tests.services import Site, pgbouncer, postgres_server, wait_for

SESSION = """
from games.catalog.models import Game, locked_game
from games.db.sql import fetch
from games.db.transactions import snapshot

def jit():
    return fetch("SELECT current_setting('jit')")[0][0]

with locked_game(Game.objects.get_or_create(slug="any")[0].pk):
    in_lock = jit()
with snapshot():
    in_snapshot = jit()
elsewhere = {jit() for _ in range(5)}
prepared = bool(fetch("SELECT name FROM pg_prepared_statements"))
next(games := Game.objects.iterator())
holds_cursor = bool(fetch("SELECT name FROM pg_cursors WHERE is_holdable"))
list(games)
print(in_lock, in_snapshot, *elsewhere, prepared, holds_cursor)
"""


@pytest.fixture(scope="module")
def direct():
    """A server whose time zone is not the UTC that gwap asks of a session."""
    with postgres_server() as url:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("ALTER ROLE gwap SET timezone = 'Asia/Tokyo'")
            connection.execute("CREATE DATABASE restored")
        yield url


@pytest.fixture(scope="module")
def pooled(direct):
    with pgbouncer(direct) as url:
        with ExitStack() as stack:  # transactions at once make it open several sessions
            for _ in range(3):
                stack.enter_context(psycopg.connect(url)).execute("SELECT 1")
        yield url


def play(port):
    browser = Browser(port)
    browser.open("/games/pets/")
    for _ in range(2):
        browser.press("play")
        while browser.page.has("label"):
            browser.press("label", "cat" if "cat number" in browser.page.html else "dog")
    browser.close()


def test_play_jobs_exports_backup_and_restore_work_behind_pgbouncer(pooled, tmp_path):
    def answers(site):
        site.run("export", "pets", "--what", "answers", "--out", path := tmp_path / "answers.csv")
        return list(csv.DictReader(path.read_text().splitlines()))

    site = Site(tmp_path / "site", DATABASE_URL=pooled)
    site.python("from tests.factories import *; make_game(20, controls=20, slug='pets')")
    with site.serving("--workers", 2), ThreadPoolExecutor(5) as players:
        list(players.map(play, [site.port] * 5))
        site.python(
            "from games.datasets.jobs import *;"
            "request_export(Game.objects.get(slug='pets'), 'bundle')"
        )
        with psycopg.connect(pooled, autocommit=True, prepare_threshold=None) as connection:
            wait_for(lambda: not connection.execute("SELECT FROM jobs_job").fetchall())
        site.run("backup", tmp_path / "site.tar")
    assert "Traceback" not in site.log.read_text()
    assert list(site.folder.glob("private/**/*.zip"))
    played = answers(site)
    assert len(played) == 60
    for answer in played:
        age = datetime.now(UTC) - datetime.fromisoformat(answer["answered_at"])
        assert timedelta(0) < age < timedelta(hours=1)

    restored = Site(tmp_path / "restored", DATABASE_URL=f"{pooled.rpartition('/')[0]}/restored")
    restored.run("restore", tmp_path / "site.tar")
    assert "no difference" in restored.run("verify").stdout
    assert answers(restored) == played


def test_only_a_direct_connection_prepares_statements_and_changes_its_session(
    direct, pooled, tmp_path
):
    site = Site(tmp_path / "site", DATABASE_URL=direct)
    assert site.python(SESSION) == "off off off True True"
    site.env["DATABASE_URL"] = pooled
    assert site.python(SESSION) == "off off on False False"


def test_an_old_sqlite_is_refused_unless_postgresql_is_used(site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sqlite3; sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 34, 1), '3.34.1'"
    )
    site.env["PYTHONPATH"] = f"{tmp_path}{os.pathsep}{site.env.get('PYTHONPATH', '')}"
    (line,) = site.run("check", check=False).stderr.splitlines()
    assert "needs SQLite 3.35 or later, and this Python has 3.34.1" in line
    site.env["DATABASE_URL"] = "postgres://127.0.0.1:1/unused"
    site.run("diffsettings")
