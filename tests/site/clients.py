"""A site to serve, and clients that control each byte that they send to it."""

import json
import os
import socket
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPResponse
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import pytest
import requests

from benchmarks.browser import Browser
from benchmarks.cpu import family
from tests.services import (
    Site,
)

GAME, GAME_API = "/games/game-0/", "/api/v1/games/game-0/"
VIDEO, VIDEO_SIZE = f"/media/{'0' * 32}.mp4", 50_000_000
VIDEO_START = Random(0).randbytes(1_000_000)
FILL = """
from django.test import Client
from tests.factories import *
make_game(tasks=200, controls=200)
admin = User.objects.create_superuser("admin", "admin@example.org")
admin.emailaddress_set.create(email=admin.email, verified=True, primary=True)
(client := Client()).force_login(admin)
print(Key.issue(user=admin, name="tests")[1], client.cookies["sessionid"].value)
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def filled_site(folder, at_start="", **variables):
    """A game, an admin and a large video. Each of its processes first runs `at_start`."""
    (folder / "sitecustomize.py").write_text(at_start)
    site = Site(folder / "site", PYTHONPATH=f"{folder}{os.pathsep}{Path.cwd()}", **variables)
    key, site.session = site.python(FILL).split()
    site.key = {"Authorization": f"Bearer {key}"}
    (site.folder / "media").mkdir(exist_ok=True)
    with Path(f"{site.folder}{VIDEO}").open("wb") as file:
        file.write(VIDEO_START)
        file.truncate(VIDEO_SIZE)
    return site


@contextmanager
def sending(site, line, headers=(), body=b""):
    """A connection that has sent this much of a request, and has read nothing."""
    lines = [f"{line} HTTP/1.1", "Host: localhost", *map(": ".join, dict(headers).items())]
    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as client:
        client.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        yield client


def reply_to(client):
    (reply := HTTPResponse(client)).begin()
    return reply


def at_a_card(site):
    """A new player, with the first line, the headers and the body of their first answer."""
    player = Browser(site.port)
    player.open(GAME)
    player.press("play")
    form = next(form for form in player.page.forms if "position" in form.fields)
    body = urlencode(form.fields | {"label": form.buttons["label", "cat"]}).encode()
    return player, f"POST {form.action}", form_headers(player), body


def form_headers(browser):
    return {
        "Cookie": "; ".join(map("=".join, browser.cookies.items())),
        "Content-Type": "application/x-www-form-urlencoded",
    }


def length(size):
    return {"Content-Length": str(size)}


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def answers_of(player):
    return json.loads(player.request("GET", "/privacy/my-data.json"))["answers"]


def play_a_round(player):
    player.open(GAME)
    player.press("play")
    while player.page.has("label"):
        player.press("label")
    return player


def open_files(site):
    paths = []
    for pid in family(site.server.pid):
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                paths.append(str(link.readlink()))
    return "\n".join(paths)


def upload(site, content):
    with requests.Session() as admin:
        admin.cookies["sessionid"] = site.session
        admin.get(url := f"{site.url}/admin/games/1/imports/")
        form = {"csrfmiddlewaretoken": admin.cookies["csrftoken"]}
        return admin.post(url, form, files={"file": ("large.zip", content)}, allow_redirects=False)
