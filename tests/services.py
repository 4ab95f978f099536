"""Real servers for the tests, each on a free port and in a scratch folder of its own."""

import atexit
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from subprocess import DEVNULL
from urllib.parse import urlsplit

import pytest

# PostgreSQL and PgBouncer refuse to run as root.
SERVER_USER = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

until_exit = ExitStack()
atexit.register(until_exit.close)


def missing(what):
    """Skip for want of a program. CI must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=60):
    """It asks ever less often, since asking takes time from the work that it waits for."""
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "gave up waiting"
        time.sleep(0.05 + min(waited / 10, 0.5))
    return result


@contextmanager
def running(*command, port=None, **options):
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            wait_for(lambda: not port or listening(port) or process.poll() is not None)
            assert process.poll() is None, f"{command} stopped at once"
            yield process
        finally:
            process.terminate()


@contextmanager
def redis_server(port=None):
    program, port = shutil.which("redis-server") or missing("Redis"), port or free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(program, *options, port=port, stdout=DEVNULL):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def server_folder(parent=None):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        if SERVER_USER:
            shutil.chown(folder, SERVER_USER)
        yield folder


def run_postgres(program, folder, *args):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = Path(shutil.which("initdb") or (debian[-1] if debian else missing("PostgreSQL")))
    command = [initdb.with_name(program), "-D", f"{folder}/data", *args]
    subprocess.run(command, check=True, user=SERVER_USER, cwd=folder, stdout=DEVNULL)


@contextmanager
def serving_cluster(folder, stop="immediate"):
    port = free_port()
    options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
    run_postgres("pg_ctl", folder, "start", "-l", "log", "-o", options)
    try:
        yield f"postgres://gwap@127.0.0.1:{port}/postgres"
    finally:
        run_postgres("pg_ctl", folder, "stop", "-m", stop)


@cache
def cluster(migrated):
    """The folder of a stopped PostgreSQL server, to be copied."""
    folder = until_exit.enter_context(server_folder())
    options = ["-U", "gwap", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
    run_postgres("initdb", folder, *options)
    if migrated:
        with serving_cluster(folder, stop="fast") as url:
            Site(Path(folder, "site"), DATABASE_URL=url).run("migrate", "--skip-checks")
    return folder


@contextmanager
def postgres_server(parent=None, migrated=True):
    original = f"{cluster(migrated)}/data"
    with server_folder(parent) as folder:
        subprocess.run(["cp", "-Rp", original, folder], check=True, user=SERVER_USER, cwd=folder)
        with serving_cluster(folder) as url:
            yield url


@contextmanager
def pgbouncer(database_url):
    """In transaction mode. It takes its sessions in turn, so a client seldom meets one twice."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    program, server, port = program or missing("PgBouncer"), urlsplit(database_url), free_port()
    with server_folder() as folder:
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port} user={server.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        with running(program, "--quiet", "pgbouncer.ini", port=port, user=SERVER_USER, cwd=folder):
            yield database_url.replace(f":{server.port}/", f":{port}/")


@cache
def migrated_sqlite():
    """The bytes of a database that `gwap migrate` made."""
    with tempfile.TemporaryDirectory() as folder:
        Site(Path(folder), migrated=False).run("migrate", "--skip-checks")
        with closing(sqlite3.connect(path := Path(folder, "gwap.sqlite3"))) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return path.read_bytes()


class Site:
    """The `gwap` command, in other processes, on one data folder.

    On SQLite it starts with a copy of a migrated database. With `migrated=False` it has no folder.
    """

    def __init__(self, folder, migrated=True, **variables):
        self.folder = folder
        self.env = os.environ | {"GWAP_DATA_DIR": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # The shared browser sets it.
        self.env |= {"DJANGO_SETTINGS_MODULE": "gwap.settings", **variables}
        self.command = [Path(sys.executable).with_name("gwap")]
        if migrated and not self.env["DATABASE_URL"]:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / "gwap.sqlite3").write_bytes(migrated_sqlite())

    def run(self, *args, check=True):
        command = [str(part) for part in (*self.command, *args)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=200)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def python(self, code):
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    @contextmanager
    def serving(self, *args):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder.with_suffix(".log")
        command = [*self.command, "serve", "--port", self.port, *args]
        with (
            self.log.open("w") as log,
            running(*command, port=self.port, env=self.env, stdout=log, stderr=log) as process,
        ):
            yield process
