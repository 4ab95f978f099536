"""The compose file's commands and variables, without Docker. Each has a folder of its own."""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from random import Random
from types import SimpleNamespace
from zipfile import ZipFile

import boto3
import pytest
import requests
import yaml
from django.db import OperationalError, connection
from django.utils import timezone
from moto.server import ThreadedMotoServer
from PIL import Image

from games.jobs.models import Job
from tests.services import (
    Site,
    free_port,
    listening,
    postgres_server,
    redis_server,
    running,
    wait_for,
)

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
HOST = "games.example.org"
BIN = Path(sys.executable).parent


@pytest.fixture
def bucket():
    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    url = f"http://127.0.0.1:{port}"
    session = boto3.Session("test", "test", region_name="us-east-1")
    made = session.resource("s3", endpoint_url=url).create_bucket(Bucket=f"files{port}")
    env = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_ENDPOINT_URL": url}
    env |= {"GWAP_S3_BUCKET": f"{made.name}/site", "GWAP_SECRET_KEY": "0123456789" * 5}
    env |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    yield SimpleNamespace(env=env, made=made, stored=lambda: [o.key for o in made.objects.all()])
    server.stop()


@pytest.fixture
def deployed(bucket, tmp_path):
    with ExitStack() as stack:
        port = free_port()
        servers = {
            "DATABASE_URL": stack.enter_context(postgres_server()),
            "REDIS_URL": stack.enter_context(redis_server()),
        }

        def machine(name):
            env = SERVICES[name]["environment"]
            assert env.keys() >= servers.keys()
            return Site(tmp_path / name, **env | servers | bucket.env, GWAP_ALLOWED_HOSTS=HOST)

        def here(program, *args):
            local = (a.replace("8000", str(port)).replace("0.0.0.0", "127.0.0.1") for a in args)
            return [BIN / program, *local]

        commands = {
            name: here(*shlex.split(service["command"]))
            for name, service in SERVICES.items()
            if "build" in service
        }
        subprocess.run(commands.pop("migrate"), env=machine("migrate").env, check=True)
        for name, command in commands.items():
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            stack.enter_context(running(*command, env=machine(name).env, stdout=log, stderr=log))
        probe = here(*SERVICES["web"]["healthcheck"]["test"][1:])
        wait_for(lambda: listening(port))
        wait_for(lambda: subprocess.run(probe, capture_output=True).returncode == 0)
        yield Proxied(port), machine("migrate")


class Proxied:
    """A browser's requests, as a proxy passes them on."""

    def __init__(self, port):
        self.url, self.cookies = f"http://127.0.0.1:{port}", {}

    def __call__(self, path, data=None, headers=(), **options):
        sent = {"Host": HOST, "Origin": f"https://{HOST}", "X-Forwarded-Proto": "https"}
        sent |= {"X-Forwarded-For": "192.0.2.7", "X-CSRFToken": self.cookies.get("csrftoken")}
        options |= {"headers": sent | dict(headers), "cookies": self.cookies, "data": data}
        method = "GET" if data is None else "POST"
        reply = requests.request(method, self.url + path, allow_redirects=False, **options)
        assert reply.status_code < 400, reply.text
        assert all(cookie.secure for cookie in reply.cookies)
        self.cookies |= reply.cookies.get_dict()
        return reply


def pictures():
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for n in range(12):
            with archive.open(f"{('cat', 'dog', 'unlabelled')[n % 3]}/{n}.png", "w") as file:
                Image.new("RGB", (8 + n, 8)).save(file, "PNG")
        archive.writestr("unlabelled/broken.png", "no picture")
    return content.getvalue()


def test_machines_that_share_no_folder_import_play_export_and_delete(deployed, bucket, tmp_path):
    ask, operator = deployed
    assert "no issues" in operator.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert ask("/", headers={"X-Forwarded-Proto": "http"}).headers["Location"] == f"https://{HOST}/"
    assert "max-age" in ask("/static/play/play.css").headers["Strict-Transport-Security"]
    link = re.search(rf"account at https://{HOST}(\S+)", (tmp_path / "web.log").read_text())[1]
    ask(link)
    ask(link, {"username": "admin", "password1": "a long phrase", "password2": "a long phrase"})

    operator.python("from tests.factories import *; GameFactory(slug='pets').labels.all().delete()")
    upload = ask("/admin/games/1/imports/", {}, files={"file": ("pets.zip", pictures())})
    page = upload.headers["Location"]
    wait_for(lambda: "would add 12 tasks" in ask(page).text)
    operator.python(
        "from games.imports.jobs import *\n"
        "advance(Upload.objects.get(), Upload.State.IMPORTING, {})"
    )
    wait_for(lambda: "Added 12 tasks" in ask(page).text)
    assert "broken.png" in ask(f"{page}rejected/").text

    bearer = {"Authorization": f"Bearer {ask('/api/v1/guests/', {}).json()['token']}"}
    round = ask("/api/v1/play/pets/rounds/", {}, bearer, json={}).json()
    while round["card"]:
        image = ask(path := round["card"]["item"]["image"])
        assert re.fullmatch(r"/media/\w\w/\w{32}\.jpg", path)
        assert Image.open(io.BytesIO(image.content)).height == 8
        assert not {"etag", "last-modified"} & set(map(str.lower, image.headers))
        assert ask(path, headers={"Range": "bytes=5-9"}).content == image.content[5:10]
        answer = {"position": round["position"], "answer": [3]}
        round = ask(f"/api/v1/play/pets/rounds/{round['id']}/answers/", {}, bearer, json=answer)
        round = round.json()

    operator.python(
        "from games.datasets.jobs import *; request_export(Game.objects.get(), 'labels')"
    )
    wait_for(lambda: "exports/1/" in ask("/admin/games/1/exports/").text)
    assert len(ask("/admin/games/1/exports/1/").text.splitlines()) == 13
    folders = sorted(key.split("/")[1] for key in bucket.stored())
    assert folders == ["media"] * 12 + ["private"] * 2

    operator.python("from games.design.jobs import *; request_deletion(Game.objects.get())")
    wait_for(lambda: not bucket.stored())
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert re.search(r"Job write_export\(1\) done in \d", logs)
    assert "192.0.2.7" not in logs
    assert "Traceback" not in logs


VANDALISED_GAME = """
from tests.factories import *
from tests.playing import *
game = make_game(slug="pets", delta=0.5, threshold=0.75)
play_round(game, choose=lambda card: right(card) if card.control else wrong(card))
play_out(game)
User.objects.create_superuser("ada", password="a long phrase")
"""


def test_undo_export_and_publish_run_on_workers_and_a_bucket(deployed):
    ask, operator = deployed
    operator.python(VANDALISED_GAME)
    ask("/admin/login/")
    ask("/admin/login/", {"username": "ada", "password": "a long phrase"})

    proposal = ask("/admin/games/1/undo/player/1/", {}).headers["Location"]
    wait_for(lambda: "Confirm and recompute" in ask(proposal).text)
    ask(proposal, {"confirm": ""})
    wait_for(lambda: "Scoring every task again" not in ask("/admin/games/1/undo/").text)
    operator.run("verify")

    operator.python(
        "from games.datasets.jobs import request_export\n"
        "Publication.objects.create(game=Game.objects.get(), licence='CC-BY-4.0')\n"
        "request_export(Game.objects.get(), 'bundle')"
    )
    wait_for(lambda: "exports/1/" in ask("/admin/games/1/exports/").text)
    operator.python("from games.datasets.publishing import publish; publish(Export.objects.get())")

    with ZipFile(io.BytesIO(ask("/games/pets/bundle.zip").content)) as bundle:
        labels = list(csv.DictReader(bundle.read("labels.csv").decode("utf-8-sig").splitlines()))
    assert all(row["label"] == row["text"].split()[0] for row in labels)
    # Each task had three answers until the vandal's were taken out.
    assert [row["answers"] for row in labels if row["decided_by"] == "players"] == ["2"] * 4


def test_a_large_file_comes_whole_from_the_bucket(bucket, tmp_path):
    name, content = f"{'0' * 32}.mp4", Random(0).randbytes(3_000_000)
    bucket.made.put_object(Key=f"site/media/{name}", Body=content)
    site = Site(tmp_path / "site", **bucket.env)
    with site.serving():
        url = f"{site.url}/media/{name}"
        assert requests.get(url).content == content
        assert requests.get(url, headers={"Range": "bytes=7-900000"}).content == content[7:900_001]


def test_a_public_or_missing_bucket_is_refused(bucket, tmp_path):
    anyone = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    anyone["Resource"] = f"arn:aws:s3:::{bucket.made.name}/*"
    bucket.made.Policy().put(Policy=json.dumps({"Version": "2012-10-17", "Statement": [anyone]}))
    site = Site(tmp_path / "site", **bucket.env)
    assert "Anyone can read" in site.run("serve", "--port", free_port(), check=False).stderr
    assert not bucket.stored()
    site.env["GWAP_S3_BUCKET"] = "mistyped"
    assert "Cannot use mistyped" in site.run("serve", "--port", free_port(), check=False).stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("GWAP_S3_BUCKET", "set GWAP_SECRET_KEY"),
        ("GWAP_PROXIES", "set GWAP_ALLOWED_HOSTS"),
        ("GWAP_LOG_LEVEL", "info, warning or error"),
    ],
)
def test_half_a_set_up_is_refused(site, name, advice):
    site.env[name] = "1"
    (line,) = site.run("check", check=False).stderr.splitlines()
    assert advice in line


def test_the_docs_list_every_variable():
    names = r"\b(GWAP_[A-Z0-9_]*[A-Z]|DATABASE_URL|REDIS_URL)"
    read = set(re.findall(f'"{names}"', (ROOT / "gwap/settings.py").read_text()))
    listed = set(re.findall(f"`{names}`", (ROOT / "docs/running.md").read_text()))
    assert listed == read - {"GWAP_DEMO"}  # which `gwap demo` sets


def test_late_jobs_show_in_health_but_only_the_database_fails_it(client, db):
    def health():
        reply = client.get("/health/", headers={"Host": "any.example.org"})
        return reply.status_code, *reply.json().values()

    def fail(*_):
        raise OperationalError

    late = timezone.now() - timedelta(minutes=3)
    Job.objects.create(name="x", subject=1, due_at=timezone.now())
    assert health() == (200, "ok", "ok")
    Job.objects.create(name="x", subject=3, due_at=late)
    assert health() == (200, "ok", "stuck")
    with connection.execute_wrapper(fail):
        assert health() == (503, "down", "unknown")


def test_an_error_is_logged_without_the_secret_in_its_path(site):
    code = """
from django.db import connection
from django.test import Client
with connection.execute_wrapper(lambda *_: 1 / 0):
    Client(raise_request_exception=False, SERVER_NAME="localhost").get("/setup/hush/")
"""
    log = site.run("shell", "--command", code).stderr
    assert "GET /setup/<str:token>/" in log
    assert "hush" not in log
