from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread

import pytest
from PIL import Image
from playwright.sync_api import expect

from games.catalog.models import Game
from tests.imports.importing import run
from tests.tasks.recordings import record

PLACE = {"lat": "45.4642", "lon": "9.19", "name": "<b>Da Marco</b> e figli"}
ALL = PLACE | {"text": "Seen at dawn", "image": "a.png", "audio": "a.mp3", "video": "a.webm"}


@pytest.fixture
def game_of(db, tmp_path):
    def make(cells, **settings):
        for name in cells.values():
            if name == "a.png":
                Image.new("RGB", (400, 300), "olive").save(tmp_path / name)
            elif name.startswith("a."):
                record(tmp_path / name, seconds=4)
        rows = [[str(n), ("cat", "dog", "")[n % 3], *cells.values()] for n in range(18)]
        table = tmp_path / "table.csv"
        table.write_text("\n".join(map(",".join, [["id", "truth", *cells], *rows])))
        assert not run(table, "--open", "--show", "name" * ("name" in cells)).rejected
        Game.objects.update(**settings)
        return Game.objects.get()

    return make


@pytest.fixture
def page(browser, live_server, monkeypatch):
    """A small phone, which notes its errors and its requests to other sites."""
    # Django's test server would answer for media/ itself, and it knows no ranges.
    monkeypatch.setattr("django.test.testcases._MediaFilesHandler._should_handle", lambda *_: False)
    with browser.new_context(viewport={"width": 360, "height": 640}, base_url=live_server.url) as c:
        page = c.new_page()
        page.errors, page.elsewhere = [], []
        page.on("console", lambda message: page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error))
        own = (live_server.url + "/", "data:")
        page.on("request", lambda r: r.url.startswith(own) or page.elsewhere.append(r.url))
        yield page


@pytest.fixture
def tiles():
    class Tile(BaseHTTPRequestHandler):
        def do_GET(self):
            Image.new("RGB", (256, 256), "wheat").save(tile := BytesIO(), "PNG")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tile.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tile) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def start(page, game):
    response = page.goto(game.get_absolute_url())
    page.click("[name=play]")
    return response.headers["content-security-policy"]


def test_every_item_fits_one_card_and_no_request_leaves_the_site(page, game_of):
    assert "http" not in start(page, game_of(ALL, show_place=True))
    for number in range(1, 7):
        expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 6")
        expect(page.locator(".coordinates")).to_have_text("45.46420, 9.19000")
        expect(page.locator(".facts dd")).to_have_text(PLACE["name"])
        for part in (".lens", ".item video"):
            assert page.locator(part).bounding_box()["height"] >= 120
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="cat").click()
    expect(page.locator(".reveal li")).to_have_count(6)
    assert (page.errors, page.elsewhere) == ([], [])


def test_a_place_with_no_picture_and_no_tiles_is_a_pin_on_a_grid(page, game_of):
    start(page, game_of(PLACE))
    expect(page.locator(".pin")).to_be_visible()
    assert (page.errors, page.elsewhere) == ([], [])


def test_a_map_loads_tiles_from_the_designers_host_alone(page, game_of, tiles):
    game = game_of(PLACE, tile_url=tiles + "/{z}/{x}/{y}.png", tile_credit="<i>Maps</i>")
    assert f"img-src 'self' {tiles} data:" in start(page, game).split("; ")
    expect(page.locator("img.leaflet-tile-loaded[src$='/16/34440/23455.png']")).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_have_text("<i>Maps</i>")
    assert all(address.startswith(tiles + "/16/") for address in page.elsewhere)
    assert not page.errors


@pytest.mark.parametrize(("kind", "name"), [("audio", "a.mp3"), ("video", "a.webm")])
def test_a_recording_plays_on_from_where_the_player_seeks(page, game_of, kind, name):
    start(page, game_of({kind: name}))
    media = "document.querySelector('.item .recording')"
    page.wait_for_function(f"() => {media}?.readyState >= 2")
    page.evaluate(f"() => {{ {media}.currentTime = 3.5; return {media}.play() }}")
    page.wait_for_function(f"() => {media}.ended")
    assert page.evaluate(f"{media}.played.start(0)") == pytest.approx(3.5, abs=0.3)
    assert not page.errors
