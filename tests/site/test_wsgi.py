"""gwap under a WSGI server, in place of `gwap serve`."""

import socket
import sys

from gwap.replies import SMALL_BODY
from tests.services import (
    free_port,
    listening,
    running,
    wait_for,
)
from tests.site.clients import (
    GAME,
    GAME_API,
    answers_of,
    at_a_card,
    chunk,
    filled_site,
    length,
    reply_to,
    sending,
)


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
