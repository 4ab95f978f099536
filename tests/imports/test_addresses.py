"""Names are resolved by a mock, and every connection ends at the test's own server."""

import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO, StringIO
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from PIL import Image

from games.api import tasks as api_tasks
from games.files import downloads as addresses
from games.files.downloads import DownloadError, download
from games.imports import storing as importing
from games.tasks.models import LinkingGame, Task
from tests.api.calling import guest, member
from tests.factories import make_game

PUBLIC = "93.184.216.34"
Image.new("RGB", (8, 8)).save(picture := BytesIO(), "PNG")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        moved = {"/moved": "/a.png", "/inward": "http://inner.test/", "/loop": "/loop"}
        self.send_response(302 if self.path in moved else 404 if self.path == "/gone" else 200)
        self.send_header("Location", moved.get(self.path, ""))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(b"<html>" if self.path == "/page" else picture.getvalue())
            while self.path == "/slow":
                self.wfile.write(b".")
                time.sleep(0.02)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def web(monkeypatch):
    web = SimpleNamespace(names={"photos.test": PUBLIC, "inner.test": "10.0.0.5"}, dialled=[])
    real_resolve = socket.getaddrinfo

    def resolve(host, port, **options):
        if host == "127.0.0.1":  # the test database, if it is a server
            return real_resolve(host, port, **options)
        return [(0, 0, 0, "", (web.names[host], port))]

    def connect(address, timeout):
        web.dialled.append(address[0])
        sock = socket.socket()
        sock.connect(server.server_address)
        return sock

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(socket, "create_connection", connect)
        yield web
        server.shutdown()


def test_the_number_that_was_checked_is_the_one_connected_to(web):
    assert download("http://photos.test/moved") == picture.getvalue()
    assert web.dialled == [PUBLIC, PUBLIC]


@pytest.mark.parametrize(
    "number",
    [
        "127.0.0.1",
        "10.0.0.5",
        "169.254.1.1",
        "100.64.0.1",
        "::1",
        "::ffff:10.0.0.5",
        "64:ff9b::a00:5",
    ],
)
def test_a_private_address_needs_the_operators_leave(web, settings, number):
    web.names["inner.test"] = number
    for address in ("http://inner.test/a.png", "http://photos.test/inward"):
        with pytest.raises(DownloadError, match="private address"):
            download(address)
    assert web.dialled == [PUBLIC]
    settings.IMPORT_PRIVATE_ADDRESSES = True
    assert download("http://inner.test/a.png") == picture.getvalue()


@pytest.mark.parametrize(
    ("address", "limits", "cause"),
    [
        ("ftp://photos.test/a.png", {}, "must start with http"),
        ("http://me:secret@photos.test/a.png", {}, "password"),
        ("http://photos.test/gone", {}, "404"),
        ("http://photos.test/loop", {}, "redirects more"),
        ("http://photos.test/slow", {"SECONDS": 0.2}, "took more"),
        ("http://photos.test/a.png", {"MAX_BYTES": 10}, "larger"),
    ],
)
def test_a_failed_download_names_its_cause(monkeypatch, address, limits, cause):
    for name, value in limits.items():
        monkeypatch.setattr(addresses, name, value)
    with pytest.raises(DownloadError, match=cause):
        download(address)


def run(tmp_path, slug, *options):
    (tmp_path / "t.csv").write_text("id,image\nweb,http://photos.test/é 1.png?a=1&b=2\n", "utf-8")
    call_command("import", slug, tmp_path / "t.csv", *options, stdout=StringIO())
    return Task.objects.get(name="web")


def test_an_image_is_downloaded_once_and_stored_like_a_file(db, web, tmp_path):
    run(tmp_path, "pets")
    assert Image.open(run(tmp_path, "pets").image.path).format == "JPEG"
    assert web.dialled == [PUBLIC]


def test_only_a_linking_games_pages_may_load_other_sites_images(db, client, web, tmp_path):
    linking, other = make_game(), make_game()
    run(tmp_path, linking.slug, "--link")
    assert run(tmp_path, linking.slug, "--link").image.url.startswith("http://photos.test/")
    assert not web.dialled
    for game in (linking, other):
        policy = client.get(f"/games/{game.slug}/")["Content-Security-Policy"]
        assert ("https:" in policy) == (game == linking)


def add(game, images, **options):
    rows = [{"id": n, "image": image} for n, image in enumerate(images)]
    return member(game)("POST", f"games/{game.slug}/tasks/", {"tasks": rows, **options})


def test_the_api_downloads_an_image_once_and_players_never_see_its_address(db, web):
    game = make_game(tasks=0, controls=0, controls_per_round=0)
    assert add(game, ["http://photos.test/cats/1.png"])["added"] == 1
    assert add(game, ["http://photos.test/cats/1.png"])["skipped"] == 1
    assert web.dialled == [PUBLIC]
    card = guest()("POST", f"play/{game.slug}/rounds/", {})["card"]
    assert card["item"]["image"].startswith("/media/")
    assert "photos.test" not in str(card)
    assert not LinkingGame.objects.exists()


def test_the_api_links_when_asked_and_leaves_a_linked_task_as_it_is(db, web):
    game, images = make_game(tasks=0, controls=0), ["http://photos.test/1.png"]
    add(game, images, link=True)
    assert add(game, images)["skipped"] == 1
    assert (game.tasks.get().image.url, web.dialled) == (images[0], [])


def test_the_api_names_each_failed_address_and_stores_nothing_of_its_row(db, web, settings):
    causes = {
        "http://photos.test/gone": "photos.test answered with status 404",
        "http://photos.test/page": "not an image",
        "http://photos.test/inward": "inner.test is a private address",
        "http://inner.test/a.png": "inner.test is a private address",
        "ftp://photos.test/a.png": "must start with http",
    }
    game = make_game(tasks=0, controls=0)
    for dry_run in (True, False):
        done = add(game, [*causes, "http://photos.test/a.png"], dry_run=dry_run)
        for row, cause in zip(done["rejected"], causes.values(), strict=True):
            assert (row["field"], row["send_again"]) == ("image", False)
            assert cause in row["detail"]
        files = list(settings.MEDIA_ROOT.rglob("*.jpg"))
        assert (done["added"], game.tasks.count(), len(files)) == (1, not dry_run, not dry_run)
    assert set(web.dialled) == {PUBLIC}


def test_the_api_gives_back_the_rows_that_a_slow_site_left_no_time_for(db, web, monkeypatch):
    game = make_game(tasks=0, controls=0)
    monkeypatch.setattr(importing, "DOWNLOADS", 1)
    monkeypatch.setattr(addresses, "SECONDS", 1)
    monkeypatch.setattr(api_tasks, "DOWNLOAD_SECONDS", 1)
    rejected = add(game, ["http://photos.test/slow"] * 4)["rejected"]
    assert sorted(row["send_again"] for row in rejected) == [False, True, True, True]
    assert (len(web.dialled), game.tasks.count()) == (1, 0)
