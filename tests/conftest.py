import gc
import itertools
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import WSGIRequestHandler
from django.core.signals import request_finished
from django.db import connection
from django.dispatch import receiver
from django.utils import translation
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from gwap.celery import app as celery_app
from tests.services import Site, missing

ROOT = Path(__file__).parent.parent
FOLDERS_OF_LONG_TESTS = {"backups", "demo", "faults", "site"}

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# Or `live_server` would wait 40 ms between a reply's headers and its body.
WSGIRequestHandler.disable_nagle_algorithm = True


def driver():
    connection.ensure_connection()
    return connection.connection


@pytest.fixture(scope="session")
def reset_database(django_db_setup, django_db_blocker):
    """A function that takes the database back to what the migrations left, in milliseconds."""
    with django_db_blocker.unblock():
        if connection.vendor == "sqlite":
            driver().backup(migrated := sqlite3.connect(":memory:"))
            return lambda: migrated.backup(driver())
        tables = connection.introspection.table_names()
        empty = [name for name in tables if not driver().execute(f'TABLE "{name}"').fetchone()]
    # TRUNCATE would make a new file for each table. Foreign keys are checked only at the commit.
    deletions = "; ".join(f'DELETE FROM "{name}"' for name in empty)
    return lambda: driver().execute(deletions, prepare=False)


@pytest.fixture
def _django_db_helper(reset_database, django_db_blocker):
    """Replaces what pytest-django puts behind `db` and `django_db`, so that commits are real.

    Inside its transaction, `snapshot()` and `on_commit` hooks would do nothing.
    """
    with django_db_blocker.unblock():
        yield
        connection.close()  # The test may have changed its session's settings.
        reset_database()
    with celery_app.connection_for_write() as broker:  # No worker took the test's messages.
        broker.default_channel.queue_purge(celery_app.conf.task_default_queue)


@pytest.fixture(scope="session", autouse=True)
def no_processes_when_quick(pytestconfig):
    """With --quick, a test is skipped as soon as it tries to start a process."""

    def skip(*_, **__):
        pytest.skip("starts a process")

    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("--quick"):
            patch.setattr(subprocess.Popen, "__init__", skip)
        yield


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def default_language():
    translation.deactivate()  # The test client leaves its last request's language active.


@pytest.fixture(autouse=True)
def fresh_count_of_sweeps(monkeypatch):
    """Or whichever test ran the process's hundredth sweep would find a job it did not ask for."""
    monkeypatch.setattr("games.rounds.jobs.sweeps", itertools.count(1))


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def new_site(tmp_path):
    """A site whose data folder does not exist yet."""
    return Site(tmp_path / "site", migrated=False)


@pytest.fixture(scope="session")
def chromium():
    # The headless shell has no windows to draw, and opens a page in half the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    no_gpu = ["--disable-gpu", "--disable-software-rasterizer"]  # Emulating one takes long.
    # Playwright keeps an event loop running. Django takes that for async code, and gives it another
    # connection.
    connection.close()
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=program, args=quiet + no_gpu)
        connection.close()


@pytest.fixture(scope="session")
def kept_tabs():
    """The tabs that `reuse_tab` has opened, by their options."""
    return {}


@receiver(request_finished, sender=WSGIHandler)
def close_after_a_live_request(**_):
    """Or each socket that a kept tab leaves open would hold a connection to the database."""
    connection.close()


@pytest.fixture
def browser(chromium, kept_tabs):
    """This process's one Chromium. The pages that a test leaves open are closed after it."""
    yield chromium
    for context in set(chromium.contexts) - {tab.context for tab in kept_tabs.values()}:
        context.close()


@pytest.fixture
def reuse_tab(db, browser, live_server, kept_tabs):
    """Gives the tab that has these options. A new one would start a process, with empty caches.

    After the test it loses its cookies, routes, size and colour scheme. A fake clock would stay.
    """
    sizes = {}

    def reuse_tab(**options):
        if (key := repr(options)) not in kept_tabs:
            kept_tabs[key] = browser.new_page(base_url=live_server.url, **options)
        tab = kept_tabs[key]
        assert tab not in sizes, "for a second visitor, open a new page"
        sizes[tab] = tab.viewport_size
        return tab

    yield reuse_tab
    for tab, size in sizes.items():
        tab.unroute_all()
        tab.goto("/privacy/")  # A blank page, or a static file, would end the tab's process.
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme="light")
        tab.context.clear_cookies()


def pytest_addoption(parser):
    parser.addoption("--database-tests", action="store_true", help="only tests that use a database")
    parser.addoption("--quick", action="store_true", help="see docs/developing.md")


def pytest_collection_modifyitems(config, items):
    def uses_database(item):
        return item.get_closest_marker("django_db") or "_django_db_helper" in item.fixturenames

    def is_quick(item):
        needs_server = {"chromium", "live_server"} & set(item.fixturenames)
        return not needs_server and not item.get_closest_marker("slow")

    collected = set(items)
    if config.getoption("--database-tests"):
        items[:] = filter(uses_database, items)
    if config.getoption("--quick"):
        first_cases = {}
        for item in filter(is_quick, items):
            first_cases.setdefault(item.nodeid.partition("[")[0], item)
        items[:] = first_cases.values()
    config.hook.pytest_deselected(items=list(collected.difference(items)))

    # The long files go first, so that no worker is left alone with one at the end.
    with_browser = {item.path for item in items if "chromium" in item.fixturenames}
    long = {item.path for item in items if item.path.parent.name in FOLDERS_OF_LONG_TESTS}
    items.sort(key=lambda item: (item.path not in long, item.path not in with_browser, item.path))


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk every library that the tests import.
