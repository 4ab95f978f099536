"""Beside another item, a place reaches players and the public only if the designer asks."""

import json

import pytest
from PIL import Image

from games.catalog.models import Game
from games.datasets.exports import export_game
from tests.api.calling import guest, member
from tests.datasets.games import files_of, write_bundle
from tests.datasets.test_bundling import text_of
from tests.factories import GameFactory
from tests.imports.importing import run
from tests.studio.test_imports import send
from tests.studio.uploading import press
from tests.tasks.recordings import record

pytestmark = pytest.mark.django_db

LAT, LON = "45.4642", "9.1873"
PHOTO = f"id,image,lat,lon\n1,a.png,{LAT},{LON}\n"


@pytest.fixture
def game():
    return GameFactory(slug="pets", controls_per_round=0)


@pytest.fixture
def load(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    record(tmp_path / "a.mp3", seconds=1)

    def load(content, *options):
        (tmp_path / "table.csv").write_text(content)
        return run(tmp_path / "table.csv", *options).out

    return load


def pages_with_the_place(client, game):
    """For the card, the reveal, the profile, and the API's card and result."""
    answer = next(iter(game.label_names))
    pages = [client.post(game.get_absolute_url(), {"play": 1}).text]
    address = f"{game.get_absolute_url()}rounds/{game.rounds.get().pk}/"
    pages.append(client.post(address, {"position": 0, "label": answer}).text)
    pages.append(client.get("/profile/").text)
    api, rounds = guest(), f"play/{game.slug}/rounds/"
    pages.append(dealt := api("POST", rounds, {}))
    pages.append(
        api("POST", f"{rounds}{dealt['id']}/answers/", {"position": 0, "answer": [answer]})
    )
    return [LAT in str(page) or LON in str(page) for page in pages]


@pytest.mark.parametrize(
    ("column", "cell"), [("image", "a.png"), ("audio", "a.mp3"), ("text", "?")]
)
def test_a_place_beside_another_item_is_hidden(client, game, load, column, cell):
    said = load(f"id,{column},lat,lon\n1,{cell},{LAT},{LON}\n")
    assert "Players do not see the place of 1 row" in said
    assert not any(pages_with_the_place(client, game))


def test_a_place_that_is_the_only_item_is_shown(client, game, load):
    assert "Players see the place of 1 row" in load(f"id,lat,lon\n1,{LAT},{LON}\n")
    assert all(pages_with_the_place(client, game))


def test_a_row_that_lacks_its_photo_does_not_give_the_place_away(game, load):
    said = load(f"{PHOTO}2,,{LAT},{LON}\n")
    assert "Rejected 1" in said
    assert "Players see" not in said
    assert [task.name for task in game.tasks.all()] == ["1"]


def test_the_command_shows_places_and_hides_them_again(client, game, load):
    assert "Players see the place" in load(PHOTO, "--show-place")
    assert "Players see the place" in load(PHOTO)
    assert all(pages_with_the_place(client, game))
    load(PHOTO, "--no-show-place")
    assert LAT not in client.get("/profile/").text


def test_a_preset_can_ask_and_an_option_overrides_it(load):
    load(PHOTO, "--preset", "land-cover")
    assert Game.objects.get().show_place
    load(PHOTO, "--preset", "land-cover", "--no-show-place")
    assert not Game.objects.get().show_place


def test_the_api_can_ask(client, game, load):
    load(PHOTO)
    member(game)("PATCH", "games/pets/settings/", {"show_place": True})
    assert all(pages_with_the_place(client, game))


def test_the_preview_says_so_and_only_the_import_changes_the_game(admin_client, game):
    address = send(admin_client, game, f"id,text,Latitude,Longitude\n1,?,{LAT},{LON}\n")
    assert "another item. You can show it below." in admin_client.get(address).text
    assert "Players see the place" in press(admin_client, address, "preview", show_place="on")
    assert not Game.objects.get().show_place
    assert "Added 1 task" in press(admin_client, address, "import")
    assert Game.objects.get().show_place


def test_a_bundle_has_no_hidden_place_until_its_columns_are_ticked(game, load, tmp_path):
    load(PHOTO)
    files = files_of(write_bundle(game, media=True))
    assert LAT not in text_of(files)
    assert "labels.geojson" not in files
    assert LAT in text_of(files_of(write_bundle(game, columns=["lat", "lon"])))
    export_game(game, "labels", own := tmp_path / "labels.csv")
    assert LAT in own.read_text()


def test_a_bundle_has_the_places_that_players_see(game, load):
    load(PHOTO)
    load("id,lat,lon\n2,10.5,20.5\n")

    def points():
        features = json.loads(files_of(write_bundle(game))["labels.geojson"])["features"]
        return [f["geometry"] and f["geometry"]["coordinates"] for f in features]

    assert points() == [None, [20.5, 10.5]]
    load(PHOTO, "--show-place")
    assert points() == [[float(LON), float(LAT)], [20.5, 10.5]]
