"""The bodies of requests and replies: their limits, their pieces, and those that are cut short."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest
import requests
from django.http import StreamingHttpResponse
from django.utils import translation

from benchmarks.browser import Browser
from gwap.replies import PIECE, SMALL_BODY, Reply
from tests.services import (
    Site,
)
from tests.site.clients import (
    GAME,
    GAME_API,
    VIDEO,
    VIDEO_SIZE,
    VIDEO_START,
    answers_of,
    at_a_card,
    chunk,
    length,
    play_a_round,
    reply_to,
    sending,
    upload,
)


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


def test_a_header_that_django_cannot_read_is_refused(served):
    headers = {"Content-Type": "text/plain; name*=unknown''%41"}
    assert requests.post(served.url, b"x", headers=headers).status_code == 400


def test_a_client_that_reads_only_after_sending_gets_its_refusal(served):
    body = bytes(20_000_000)
    with sending(served, "POST /accounts/login/", length(len(body)), body) as client:
        assert reply_to(client).status == 413


def test_a_large_upload_is_stored_whole(served):
    content = Random(1).randbytes(10_000_000)
    assert upload(served, content).status_code == 302
    (stored,) = (served.folder / "private").rglob("*.zip")
    assert stored.read_bytes() == content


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
