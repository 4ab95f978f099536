"""A running site whose every process and server belongs to the test."""

import csv
import os
import resource
import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg
import requests
import yaml
from PIL import Image

from tests.faults.work import IMAGES
from tests.services import Site, free_port, listening, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


class Rig(Site):
    def __init__(self, folder, database="", redis=""):
        settings = {"DJANGO_SETTINGS_MODULE": "tests.faults.settings", "PYTHONPATH": str(ROOT)}
        super().__init__(folder, DATABASE_URL=database, REDIS_URL=redis, **settings)
        self.database, self.redis, self.processes = database, redis, {}
        self.port, self.gates = free_port(), folder / "gates"
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "log"
        self.worker = "worker" if redis else "web"
        self.names = ["worker", "beat", "web"] if redis else ["web"]
        self.gates.mkdir(parents=True)
        self.key = self.python("from tests.faults.work import seed; seed()")

    def start(self, name):
        if name == "web":
            command = [*self.command, "serve", f"--port={self.port}"]
        else:
            command = [sys.executable, "-m", *shlex.split(SERVICES[name]["command"])]
        with self.log.open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
        if name == "web":
            wait_for(lambda: listening(self.port))

    def kill(self, name):
        """kill -9, with its children."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if name == "web":
            wait_for(lambda: not listening(self.port))

    def sql(self, statement):
        if self.database:
            connection = psycopg.connect(self.database, autocommit=True)
        else:
            connection = sqlite3.connect(self.folder / "gwap.sqlite3", 60, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def one(self, statement):
        return self.sql(statement)[0][0]

    def api(self, method, path, **body):
        headers = {"Authorization": f"Bearer {self.key}"}
        url = f"{self.url}/api/v1/{path}"
        return requests.request(method, url, json=body or None, headers=headers, timeout=60)

    def shut(self, name):
        """gates.py has the names."""
        (self.gates / f"{name}.shut").touch()

    def held(self, name):
        """Wait until a thread stands at the gate, and give its process's id."""
        wait_for((self.gates / f"{name}.held").exists)
        return int((self.gates / f"{name}.held").read_text())

    def open_gates(self):
        for gate in self.gates.iterdir():
            gate.unlink()

    def cut_connections(self):
        others = "backend_type = 'client backend' AND pid != pg_backend_pid()"
        assert self.sql(
            f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}"
        )

    @contextmanager
    def full_disk(self, pid, room=0):
        """No file of that process can be written past `room` bytes."""
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            yield
        finally:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    def verify(self):
        assert "no difference" in self.run("verify").stdout


class Jobs:
    """An import, an export and a recompute, each held part of the way through."""

    NAMES = "name IN ('process_upload', 'write_export', 'recompute_game')"

    def __init__(self, rig):
        self.rig = rig
        tasks = "SELECT id, top, answers, needs FROM tasks_task WHERE game_id = 1 ORDER BY id"
        before = rig.sql(tasks)
        for gate in (gates := ["import", "export", "recompute"]):
            rig.shut(gate)
        asked = rig.python("from tests.faults.work import ask_for_jobs; ask_for_jobs()")
        self.game, self.export = asked.split()
        self.pid, *_ = map(rig.held, gates)
        assert 0 < len(self.images()) < IMAGES
        assert list(rig.folder.glob("writing/*/.*.partial"))
        assert rig.sql(tasks) != before
        self.tasks, self.halfway = tasks, rig.sql(tasks)

    def images(self):
        return self.rig.sql(f"SELECT name, image FROM tasks_task WHERE game_id = {self.game}")

    def download(self):
        return self.rig.api("GET", f"games/played/exports/{self.export}/file/")

    def errors(self):
        """Those that were taken for outages."""
        return dict(
            self.rig.sql(f"SELECT name, error FROM jobs_job WHERE {self.NAMES} AND outages > 0")
        )

    def end_leases(self):
        self.rig.sql("UPDATE jobs_job SET due_at = '2000-01-01 00:00:00'")

    def finish(self):
        rig = self.rig
        wait_for(lambda: not rig.sql(f"SELECT id FROM jobs_job WHERE {self.NAMES}"))
        assert rig.sql(self.tasks) != self.halfway  # the recompute had more to do
        assert rig.one(f"SELECT state FROM tasks_upload WHERE game_id = {self.game}") == "done"
        images = self.images()
        assert len(images) == len(dict(images)) == IMAGES
        for _, name in images:
            with Image.open(rig.folder / "media" / name) as image:
                image.load()
        rows = list(csv.DictReader(self.download().text.splitlines()))
        assert len(rows) == rig.one(
            "SELECT COUNT(*) FROM rounds_card JOIN rounds_round ON rounds_round.id = round_id "
            "WHERE game_id = 3 AND outcome = 'answered' AND repeat = 0"
        )
        rig.verify()
