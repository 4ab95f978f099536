"""Clients and other servers that are slow or go away must not hold up play."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import IncompleteRead
from pathlib import Path
from select import select
from threading import Event
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
from django.http import HttpResponse

from benchmarks.browser import Browser
from benchmarks.cpu import family
from gwap import gateway
from tests.services import (
    wait_for,
)
from tests.site.clients import (
    GAME_API,
    VIDEO,
    VIDEO_SIZE,
    VIDEO_START,
    answers_of,
    at_a_card,
    filled_site,
    form_headers,
    length,
    on_linux,
    open_files,
    play_a_round,
    reply_to,
    sending,
)


def memory_of(site):
    pages = (Path(f"/proc/{pid}/statm").read_text().split()[1] for pid in family(site.server.pid))
    return sum(map(int, pages)) * os.sysconf("SC_PAGE_SIZE")


def test_stalled_requests_and_downloads_leave_play_as_it_was(served):
    waiting = [at_a_card(served) for _ in range(30)]
    with ExitStack() as stack:
        posts = [
            stack.enter_context(sending(served, line, headers | length(len(body)), body[:-1]))
            for _, line, headers, body in waiting
        ]
        downloads = [
            reply_to(stack.enter_context(sending(served, f"GET {VIDEO}"))) for _ in range(5)
        ]

        assert requests.get(f"{served.url}/health/", timeout=20).status_code == 200
        assert len(answers_of(play_a_round(Browser(served.port)))) > 1
        assert len(requests.get(served.url + VIDEO, timeout=20).content) == VIDEO_SIZE

        for client, (player, *_, body) in zip(posts, waiting, strict=True):
            client.sendall(body[-1:])
            assert reply_to(client).status < 400
            assert [answer["label"] for answer in answers_of(player)] == ["cat"]
        for download in downloads:
            assert download.read() == VIDEO_START.ljust(VIDEO_SIZE, b"\0")


@on_linux
def test_a_stalled_download_holds_little_memory_and_ends_when_its_client_goes(served):
    before = memory_of(served)
    with ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(sending(served, f"GET {VIDEO}")).recv(1)
        requests.get(served.url + VIDEO)  # meanwhile the others are read as far as they will be
        assert memory_of(served) - before < VIDEO_SIZE
        assert open_files(served).count(VIDEO) == 10
    wait_for(lambda: VIDEO not in open_files(served))


@on_linux
def test_stalled_downloads_do_not_use_up_a_low_limit_on_open_files(tmp_path):
    at_start = "from resource import *; setrlimit(RLIMIT_NOFILE, (64, 1024))"
    site = filled_site(tmp_path, at_start)
    with site.serving(), ExitStack() as stack:
        for _ in range(40):
            assert b" 200 " in stack.enter_context(sending(site, f"GET {VIDEO}")).recv(20)
        assert requests.get(f"{site.url}/health/", timeout=20).ok


def test_tasks_that_wait_for_a_slow_image_server_hold_up_no_page(served, silent_server):
    with ExitStack() as stack:
        image = f"http://127.0.0.1:{silent_server.getsockname()[1]}/cat.png"
        body = json.dumps({"tasks": [{"id": "slow", "image": image}]}).encode()
        headers = served.key | length(len(body)) | {"Content-Type": "application/json"}
        for _ in range(gateway.PAGE_THREADS):
            stack.enter_context(sending(served, f"POST {GAME_API}tasks/", headers, body))
            stack.enter_context(silent_server.accept()[0])
        assert requests.get(served.url, timeout=20).ok


def test_pages_that_wait_for_a_slow_mail_server_leave_play_as_it_was(served, silent_server):
    visitor = Browser(served.port)
    reset, bodies = "/accounts/password/reset/", []
    for _ in range(gateway.PAGE_THREADS):  # A form that is sent twice would wait for its twin.
        visitor.open(reset)
        token = visitor.page.forms[0].fields["csrfmiddlewaretoken"]
        bodies.append(urlencode({"csrfmiddlewaretoken": token, "email": "admin@example.org"}))
    with ExitStack() as stack:
        for body in map(str.encode, bodies):
            headers = form_headers(visitor) | length(len(body))
            waiting = stack.enter_context(sending(served, f"POST {reset}", headers, body))
            stack.enter_context(silent_server.accept()[0])
        play_a_round(Browser(served.port))
        assert requests.get(f"{served.url}/health/").ok
        assert requests.get(f"{served.url}/api/v1/play/").ok
        assert select([waiting], [], [], 0) == ([], [], [])  # it has no reply yet


@on_linux
def test_a_stalled_upload_waits_in_the_data_folder_and_goes_with_its_client(served):
    scratch = str(served.folder / "writing")
    headers = {"Cookie": f"sessionid={served.session}"} | length(10**9)
    with sending(served, "POST /admin/games/1/imports/", headers, bytes(1_000_000)):
        wait_for(lambda: scratch in open_files(served))
    wait_for(lambda: scratch not in open_files(served))


def test_a_stalled_request_ends(impatient):
    player, line, headers, body = at_a_card(impatient)
    with sending(impatient, line, headers | length(len(body) + 1), body) as client:
        reply = reply_to(client)
        assert (reply.status, b"did not arrive" in reply.read()) == (408, True)
        assert client.recv(1) == b""
    assert answers_of(player) == []


@on_linux
def test_a_stalled_download_is_broken_off(impatient):
    with sending(impatient, f"GET {VIDEO}") as client:
        reply = reply_to(client)
        wait_for(lambda: VIDEO not in open_files(impatient))
        with pytest.raises(IncompleteRead):
            reply.read()


def test_requests_queue_only_up_to_a_limit(db, monkeypatch):
    monkeypatch.setattr(gateway, "MAX_CONNECTIONS", 5)
    refused, statuses = Event(), []
    django = SimpleNamespace(get_response=lambda _: refused.wait(10) and HttpResponse())
    application = gateway.Gateway(django)

    async def receive():
        return {"type": "http.disconnect"}

    async def send(message):
        if "status" in message:
            statuses.append(message["status"])
            refused.set()

    async def flood():
        scope = {"method": "GET", "path": "/", "headers": []}
        await asyncio.gather(*(application(scope, receive, send) for _ in range(11)))
        await application(scope, receive, send)

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, flood()).result()
    assert statuses == [503] + [200] * 11


def test_a_stop_lets_requests_and_downloads_finish(tmp_path):
    site = filled_site(tmp_path)
    with site.serving() as server:
        _, line, headers, body = at_a_card(site)
        with sending(site, line, headers | length(len(body)), body[:-1]) as client:
            download = requests.get(site.url + VIDEO, stream=True)
            server.terminate()
            assert len(download.content) == VIDEO_SIZE
            client.sendall(body[-1:])
            assert reply_to(client).status < 400
        assert server.wait() == 0
    assert "Requests in flight have up to 20 s" in site.log.read_text()
    assert site.python("print(Card.objects.exclude(label='').count())") == "1"
