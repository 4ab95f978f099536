"""A real `gwap serve`, and clients that are slow, that go away or that send too much."""

import asyncio
import json
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path
from random import Random
from select import select
from threading import Event
from types import SimpleNamespace
from urllib.parse import urlencode

import psycopg
import pytest
import requests
from django.http import HttpResponse, StreamingHttpResponse
from django.utils import translation

from benchmarks.browser import Browser
from benchmarks.cpu import family
from gwap import gateway
from gwap.management.commands.serve import allow_host
from gwap.replies import PIECE, SMALL_BODY, Reply
from tests.services import (
    Site,
    free_port,
    listening,
    postgres_server,
    redis_server,
    running,
    wait_for,
)

GAME, GAME_API = "/games/game-0/", "/api/v1/games/game-0/"
VIDEO, VIDEO_SIZE = f"/media/{'0' * 32}.mp4", 50_000_000
VIDEO_START = Random(0).randbytes(1_000_000)
FILL = """
from django.test import Client
from tests.factories import *
make_game(tasks=200, controls=200)
admin = User.objects.create_superuser("admin", "admin@example.org", "a long phrase")
admin.emailaddress_set.create(email=admin.email, verified=True, primary=True)
(client := Client()).force_login(admin)
print(Key.issue(user=admin, name="tests")[1], client.cookies["sessionid"].value)
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def filled_site(folder, at_start="", **variables):
    """A game, an admin and a large video. Each of its processes first runs `at_start`."""
    (folder / "sitecustomize.py").write_text(at_start)
    site = Site(folder / "site", PYTHONPATH=f"{folder}{os.pathsep}{Path.cwd()}", **variables)
    site.run("migrate")
    key, site.session = site.python(FILL).split()
    site.key = {"Authorization": f"Bearer {key}"}
    (site.folder / "media").mkdir(exist_ok=True)
    with Path(f"{site.folder}{VIDEO}").open("wb") as file:
        file.write(VIDEO_START)
        file.truncate(VIDEO_SIZE)
    return site


@pytest.fixture(scope="module")
def silent_server():
    """It accepts connections, and never says anything."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        yield server


@pytest.fixture(scope="module")
def served(tmp_path_factory, silent_server):
    site = filled_site(
        tmp_path_factory.mktemp("served"),
        GWAP_EMAIL_URL=f"smtp://127.0.0.1:{silent_server.getsockname()[1]}",
        GWAP_IMPORT_PRIVATE_ADDRESSES="true",
    )
    with site.serving() as site.server:
        yield site
    assert "Traceback" not in site.log.read_text()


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


def test_head_and_ranges(served):
    with requests.Session() as client:
        head = client.head(served.url + VIDEO)
        assert (head.status_code, head.headers["Content-Length"]) == (200, str(VIDEO_SIZE))
        assert int(client.head(served.url + GAME).headers["Content-Length"]) > 0
        for last in 5, 4 + PIECE, 5 + PIECE, 999_999:
            part = client.get(served.url + VIDEO, headers={"Range": f"bytes=5-{last}"})
            assert (part.status_code, part.content) == (206, VIDEO_START[5 : last + 1])


@pytest.mark.parametrize("chunked", [False, True])
def test_an_answer_that_is_cut_short_does_not_count_and_its_retry_does(served, chunked):
    player, line, headers, body = at_a_card(served)
    dog = body.replace(b"label=1", b"label=2")
    if chunked:
        headers |= {"Transfer-Encoding": "chunked"}
        cut, whole = chunk(body), chunk(dog[:9]) + chunk(dog[9:]) + chunk(b"")
    else:
        headers |= length(len(body) + 1)
        cut, whole = body, dog + b"&"
    with sending(served, line, headers, cut) as client:
        client.shutdown(socket.SHUT_WR)
        client.recv(1)  # a refusal, or the end of the connection
    assert answers_of(player) == []

    with sending(served, line, headers, whole) as client:
        assert reply_to(client).status < 400
    assert [answer["label"] for answer in answers_of(player)] == ["dog"]


@pytest.mark.parametrize("padding", [0, 900_000])
def test_a_chunked_patch_is_applied(served, padding):
    pieces = [b'{"name": ', b" " * (1 + padding), b'"Padded by %d"}' % padding]
    headers = served.key | {"Content-Type": "application/json"}
    reply = requests.patch(f"{served.url}{GAME_API}settings/", iter(pieces), headers=headers)
    assert reply.json()["name"] == f"Padded by {padding}"


@pytest.mark.parametrize(
    ("line", "sender", "size", "status", "cause"),
    [
        ("POST /accounts/login/", "stranger", SMALL_BODY + 1, 413, "Sign in"),
        ("POST /admin/games/1/imports/", "stranger", 10**7, 413, "Sign in"),
        ("POST /admin/games/1/imports/", "admin", 10**12, 413, "100 GB"),
        ("POST /missing/", "stranger", 10**7, 404, "Nothing here"),
        ("POST /api/v1/missing/", "key", 10**7, 404, "end with a slash"),
        ("POST /api/v1/guests/", "stranger", SMALL_BODY + 1, 413, '"too_large"'),
        (f"POST {GAME_API}tasks/", "stranger", 10**7, 401, '"not_authenticated"'),
        (f"POST {GAME_API}tasks/", "old key", 10**7, 401, "revoked"),
        (f"POST {GAME_API}tasks/", "key", 20_000_001, 413, "20,000,000 bytes"),
        (f"PATCH {GAME_API}settings/", "key", 1_000_001, 413, "1,000,000 bytes"),
    ],
)
def test_too_large_a_body_is_refused_before_it_is_sent(served, line, sender, size, status, cause):
    senders = {
        "stranger": {},
        "admin": {"Cookie": f"sessionid={served.session}"},
        "key": served.key,
        "old key": {"Authorization": "Bearer gwap_key_old"},
    }
    with sending(served, line, senders[sender] | length(size)) as client:
        reply = reply_to(client)
        assert (reply.status, reply.headers["Connection"]) == (status, "close")
        assert cause in reply.read().decode()


@pytest.mark.parametrize(("has_key", "limit"), [(False, SMALL_BODY), (True, 1_000_000)])
def test_a_chunked_body_is_refused_once_it_passes_the_limit(served, has_key, limit):
    line = f"PATCH {GAME_API}settings/" if has_key else "POST /api/v1/guests/"
    headers = {"Transfer-Encoding": "chunked"} | (served.key if has_key else {})
    with sending(served, line, headers, chunk(b" " * (limit + 1))) as client:
        assert f"up to {limit:,} bytes" in json.load(reply_to(client))["detail"]


def test_two_cookie_headers_keep_the_session(served):
    headers = {"Cookie": "other=1", "cookie": f"sessionid={served.session}"}
    with sending(served, "GET /admin/", headers) as client:
        assert reply_to(client).status == 200


@on_linux
def test_stalled_downloads_do_not_use_up_a_low_limit_on_open_files(tmp_path):
    at_start = "from resource import *; setrlimit(RLIMIT_NOFILE, (64, 1024))"
    site = filled_site(tmp_path, at_start)
    with site.serving(), ExitStack() as stack:
        for _ in range(40):
            assert b" 200 " in stack.enter_context(sending(site, f"GET {VIDEO}")).recv(20)
        assert requests.get(f"{site.url}/health/", timeout=20).ok


def test_an_empty_list_of_host_names_counts_as_none(settings, monkeypatch):
    monkeypatch.setenv("GWAP_ALLOWED_HOSTS", "")
    settings.ALLOWED_HOSTS = ["localhost"]
    allow_host("laptop.local")
    assert "laptop.local" in settings.ALLOWED_HOSTS


def test_a_header_that_django_cannot_read_is_refused(served):
    headers = {"Content-Type": "text/plain; name*=unknown''%41"}
    assert requests.post(served.url, b"x", headers=headers).status_code == 400


def test_a_client_that_reads_only_after_sending_gets_its_refusal(served):
    body = bytes(20_000_000)
    with sending(served, "POST /accounts/login/", length(len(body)), body) as client:
        assert reply_to(client).status == 413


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
    visitor.open(reset := "/accounts/password/reset/")
    token = visitor.page.forms[0].fields["csrfmiddlewaretoken"]
    body = urlencode({"csrfmiddlewaretoken": token, "email": "admin@example.org"}).encode()
    with ExitStack() as stack:
        for _ in range(gateway.PAGE_THREADS):
            headers = form_headers(visitor) | length(len(body))
            waiting = stack.enter_context(sending(served, f"POST {reset}", headers, body))
            stack.enter_context(silent_server.accept()[0])
        play_a_round(Browser(served.port))
        assert requests.get(f"{served.url}/health/").ok
        assert requests.get(f"{served.url}/api/v1/play/").ok
        assert select([waiting], [], [], 0) == ([], [], [])  # it has no reply yet


def upload(site, content):
    with requests.Session() as admin:
        admin.cookies["sessionid"] = site.session
        admin.get(url := f"{site.url}/admin/games/1/imports/")
        form = {"csrfmiddlewaretoken": admin.cookies["csrftoken"]}
        return admin.post(url, form, files={"file": ("large.zip", content)}, allow_redirects=False)


def test_a_large_upload_is_stored_whole(served):
    content = Random(1).randbytes(10_000_000)
    assert upload(served, content).status_code == 302
    (stored,) = (served.folder / "private").rglob("*.zip")
    assert stored.read_bytes() == content


@on_linux
def test_a_stalled_upload_waits_in_the_data_folder_and_goes_with_its_client(served):
    scratch = str(served.folder / "writing")
    headers = {"Cookie": f"sessionid={served.session}"} | length(10**9)
    with sending(served, "POST /admin/games/1/imports/", headers, bytes(1_000_000)):
        wait_for(lambda: scratch in open_files(served))
    wait_for(lambda: scratch not in open_files(served))


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    at_start = """
from gwap import gateway, replies
gateway.BODY_STALL_SECONDS = gateway.REPLY_STALL_SECONDS = 1
replies.PIECE = 1000
"""
    site = filled_site(tmp_path_factory.mktemp("impatient"), at_start)
    with site.serving() as site.server:
        yield site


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


def test_players_own_data_is_whole_though_it_comes_in_many_pieces(impatient):
    players = [Browser(impatient.port) for _ in range(4)]
    for rounds, player in enumerate(players, 3):
        for _ in range(rounds):
            play_a_round(player)
    with ThreadPoolExecutor(4) as pool:
        counts = [len(answers) for answers in pool.map(answers_of, players)]
    assert counts == [18, 24, 30, 36]


def test_an_upload_that_the_disk_does_not_take_is_refused_with_the_cause(impatient):
    (impatient.folder / "writing").rmdir()
    assert upload(impatient, bytes(3_000_000)).status_code == 302  # the folder is made again
    (impatient.folder / "writing").rename(impatient.folder / "moved")
    (impatient.folder / "writing").write_text("a file, where the folder should be")
    reply = upload(impatient, bytes(1_000_000))
    assert (reply.status_code, "could not store" in reply.text) == (507, True)


def test_a_reply_that_fails_midway_does_not_pass_for_whole(tmp_path):
    (tmp_path / "failing_settings.py").write_text(
        "from gwap.settings import *\nROOT_URLCONF = 'failing_urls'"
    )
    (tmp_path / "failing_urls.py").write_text("""
from django.http import StreamingHttpResponse
from gwap.urls import path, urlpatterns
parts = (bytes(100_000 // n) for n in (1, 1, 0))
urlpatterns = [path("failing/", lambda request: StreamingHttpResponse(parts)), *urlpatterns]
""")
    site = Site(tmp_path / "site", DJANGO_SETTINGS_MODULE="failing_settings")
    site.env["PYTHONPATH"] = f"{tmp_path}{os.pathsep}{Path.cwd()}"
    with site.serving():
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            requests.get(f"{site.url}/failing/")
        assert requests.get(site.url).ok
    assert "ZeroDivisionError" in site.log.read_text()


def test_each_piece_of_a_reply_is_in_the_requests_language(db):
    def parts():
        yield bytes(PIECE)
        yield translation.get_language()

    with translation.override("it"):
        reply = Reply(StreamingHttpResponse(parts()))
    with ThreadPoolExecutor() as pool:
        pool.submit(reply.read_piece).result()
    assert (reply.piece, reply.more) == (b"it", False)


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


def test_a_wsgi_server_plays_and_takes_no_incomplete_body(tmp_path):
    site = filled_site(tmp_path)
    site.port = free_port()
    command = [sys.executable, "-m", "granian", "--interface", "wsgi", "--blocking-threads", 1]
    with running(*command, "--port", site.port, "gwap.wsgi:application", env=site.env):
        wait_for(lambda: listening(site.port))
        player, line, headers, body = at_a_card(site)
        with sending(site, line, headers | length(len(body) + 1), body) as client:
            client.shutdown(socket.SHUT_WR)
            client.recv(1)
        rename = b'{"name": "Cut"}'.ljust(2 * SMALL_BODY)
        as_json = site.key | length(len(rename) + 1) | {"Content-Type": "application/json"}
        with sending(site, f"PATCH {GAME_API}settings/", as_json, rename) as client:
            client.shutdown(socket.SHUT_WR)
            client.recv(1)
        assert "Game 0" in player.request("GET", GAME)
        chunked = headers | {"Transfer-Encoding": "chunked"}
        with sending(site, line, chunked, chunk(body) + chunk(b"")) as client:
            assert reply_to(client).status == 411
        assert answers_of(player) == []
        with sending(site, line, headers | length(len(body)), body) as client:
            assert reply_to(client).status < 400
        assert len(answers_of(player)) == 1
