"""On a small file system in memory, which really fills up."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import requests

from tests.services import Site, free_port, postgres_server, wait_for

DISK_BYTES = 128 * 2**20
OK = 200, {"database": "ok", "jobs": "ok"}
FULL = 503, {"database": "full", "jobs": "unknown"}


@pytest.fixture
def disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    with pytest.raises(OSError, match="No space left"):
        (disk / "filler").write_bytes(bytes(DISK_BYTES + 1))
    yield
    (disk / "filler").unlink()


def health(site):
    reply = requests.get(f"{site.url}/health/", timeout=60)
    return reply.status_code, reply.json()


def fails_plainly(site, *command):
    done = site.run(*command, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "No space left" in done.stderr


def test_on_sqlite_health_and_commands_say_so_and_all_works_once_there_is_room(disk, tmp_path):
    site = Site(disk / "site", migrated=False)
    (table := tmp_path / "tasks.csv").write_text("id,text,label\n1,meow,cat\n2,woof,dog\n3,purr,\n")
    with filled(disk):
        fails_plainly(site, "serve", "--port", free_port())
    site.run("import", "pets", table)
    with site.serving(), filled(disk):
        assert health(site) == FULL
        fails_plainly(site, "import", "more", table)
        fails_plainly(site, "backup", disk / "site.tar")
        fails_plainly(site, "export", "pets", "--out", disk / "labels.parquet")
    with filled(disk):
        fails_plainly(site, "import", "more", table)
    site.run("import", "more", table)
    with site.serving():
        assert health(site) == OK


def test_on_postgresql_health_tells_its_disk_from_the_data_folders(disk, tmp_path):
    with postgres_server(parent=disk) as url:
        site = Site(tmp_path / "site", DATABASE_URL=url)
        with site.serving():
            assert health(site) == OK
            with filled(disk):
                assert health(site) == FULL
            assert health(site) == OK

    with postgres_server() as url:
        site = Site(disk / "site", DATABASE_URL=url)
        with site.serving(), filled(disk):
            assert health(site) == (200, {"database": "ok", "jobs": "full"})


def test_health_fails_while_postgresql_takes_no_writes(tmp_path):
    with postgres_server() as url:
        site = Site(tmp_path / "site", DATABASE_URL=url)
        with site.serving(), psycopg.connect(url, autocommit=True) as operator:
            operator.execute("ALTER SYSTEM SET default_transaction_read_only = on")
            operator.execute("SELECT pg_reload_conf()")
            wait_for(lambda: not requests.get(f"{site.url}/health/", timeout=60).ok)
            reply = requests.get(f"{site.url}/health/", timeout=60)
    assert (reply.status_code, reply.json()["database"]) == (503, "read-only")
