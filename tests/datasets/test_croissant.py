import json

import pytest

from tests.datasets.games import files_of, picture_game, write_bundle

pytestmark = pytest.mark.django_db


def required_of(game, **choices):
    metadata = json.loads(files_of(write_bundle(game, **choices))["croissant.json"])
    return metadata["url"], metadata["license"], metadata["creator"]["name"]


def test_it_has_a_url_a_licence_and_a_creator_whether_or_not_they_were_chosen(settings):
    settings.ALLOWED_HOSTS = ["games.example.org"]
    game = picture_game()
    assert required_of(game, licence="") == (
        f"http://games.example.org/games/{game.slug}/",
        "No licence has been granted.",
        f"The staff and players of {game.name}",
    )
    assert required_of(game, url="https://example.org/data", creator="A lab") == (
        "https://example.org/data",
        "https://spdx.org/licenses/CC-BY-4.0.html",
        "A lab",
    )
