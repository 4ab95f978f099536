import os
import re
import stat
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from benchmarks.browser import Browser
from gwap.management.commands.serve import allow_host
from tests.services import (
    Site,
    free_port,
    listening,
    postgres_server,
    redis_server,
    running,
    wait_for,
)

PLAY = "from tests.factories import *; from tests.playing import *; play_round(make_game())"
EXPORT = "from games.datasets.jobs import *; request_export(Game.objects.first(), 'labels')"
WAIT_FOR_JOBS = "from tests.services import wait_for; wait_for(lambda: not Job.objects.exists())"
READ_EXPORT = "print(Export.objects.get().open().read().decode())"


def test_an_empty_folder_gives_a_private_site_and_a_link_to_the_first_admin(new_site):
    with new_site.serving():
        link = re.search(r"first admin account at (\S+)", new_site.log.read_text())[1]
        assert link.startswith("http://127.0.0.1:")
        assert b"password" in urlopen(link).read()
        assert urlopen(f"{new_site.url}/static/play/play.css").status == 200
        with pytest.raises(HTTPError) as error:
            urlopen(f"{new_site.url}/missing/")
        assert b"Nothing here" in error.value.read()  # not the debug page
        with pytest.raises(HTTPError, match="400"):
            urlopen(Request(new_site.url, headers={"Host": "example.org"}))
        busy = new_site.run("serve", "--port", new_site.port, check=False)
        assert (busy.returncode, "Cannot listen" in busy.stderr) == (1, True)
    assert stat.S_IMODE((new_site.folder / "secret").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("command", "start_method"), [("serve", "spawn"), ("serve", "forkserver"), ("demo", "spawn")]
)
def test_a_round_is_played_where_processes_are_not_forked(command, start_method, tmp_path):
    """macOS and Windows spawn them, and Python 3.14 on Linux has a fork server."""
    choose = f"import multiprocessing; multiprocessing.set_start_method({start_method!r})"
    without_uvloop = "import sys; sys.modules['uvloop'] = None"  # as on Windows
    (tmp_path / "sitecustomize.py").write_text(f"{choose}\n{without_uvloop}")
    site = Site(tmp_path / "site", PYTHONPATH=f"{tmp_path}{os.pathsep}{Path.cwd()}")
    if command == "serve":
        site.python("from tests.factories import *; make_game(tasks=40, controls=40)")
    else:
        Site(site.folder / "demo")  # The demo's own tests start it on an empty folder.
    port = free_port()
    with running(*site.command, command, "--port", port, env=site.env) as server:
        wait_for(lambda: listening(port) or server.poll() is not None, seconds=200)
        player = Browser(port)
        player.open(re.search(r"/games/[\w-]+/", player.request("GET", "/"))[0])
        player.press("play")
        assert player.page.has("label")
        while player.page.has("label"):
            player.press("label")
        assert player.page.has("play")


def test_the_worker_goes_with_a_killed_server(site):
    with site.serving() as server:
        urlopen(site.url)
        server.kill()
        wait_for(lambda: not listening(site.port), seconds=10)


@pytest.mark.parametrize("way", ["default", "production"])
def test_celery_refreshes_leaderboards_and_writes_exports(way, tmp_path):
    with ExitStack() as stack:
        site = Site(tmp_path / "site", PYTHONPATH=str(Path.cwd()))
        if way == "production":
            site.env["DATABASE_URL"] = stack.enter_context(postgres_server(migrated=False))
            site.env["REDIS_URL"] = stack.enter_context(redis_server())
            assert "gwap migrate" in site.run("verify", check=False).stderr
            site.run("migrate")
            celery = [sys.executable, "-m", "celery", "-A", "gwap", "worker", "--beat", "-c", 1]
            stack.enter_context(running(*celery, env=site.env))
        stack.enter_context(site.serving())

        exported = site.python(f"{PLAY}\n{EXPORT}\n{WAIT_FOR_JOBS}\n{READ_EXPORT}")
        assert exported.startswith("task,label")
        wait_for(lambda: b"<td>20</td>" in urlopen(f"{site.url}/games/game-0/").read())


def test_play_goes_on_while_redis_is_down(tmp_path):
    site = Site(tmp_path / "site", PYTHONPATH=str(Path.cwd()))
    with redis_server() as site.env["REDIS_URL"]:
        site.run("verify")
    report = "print(Round.objects.get().number, Job.objects.get(name='write_export').state)"
    done = site.run("shell", "--verbosity=0", "--command", f"{PLAY}\n{EXPORT}\n{report}")
    assert done.stdout.split() == ["1", "waiting"]
    assert "the broker is down" in done.stderr


def test_an_empty_list_of_host_names_counts_as_none(settings, monkeypatch):
    monkeypatch.setenv("GWAP_ALLOWED_HOSTS", "")
    settings.ALLOWED_HOSTS = ["localhost"]
    allow_host("laptop.local")
    assert "laptop.local" in settings.ALLOWED_HOSTS
