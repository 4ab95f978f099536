"""Browsers post line ends as CR LF."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from games.design.settings_file import load_settings, read_settings
from games.imports.jobs import receive_upload
from games.players.consent import needs_consent, record_consent
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import run_jobs
from tests.studio.test_games import GAMES, form_data


def save_settings(client, game, **changes):
    data = form_data(game, list(game.labels.values("id", "name", "position")), **changes)
    assert client.post(f"{GAMES}{game.pk}/change/", data).status_code == 302
    game.refresh_from_db()


def test_a_posted_text_is_stored_with_line_feeds(admin_client):
    save_settings(admin_client, game := make_game(), description="One.\r\nTwo.")
    assert game.description == "One.\nTwo."


def test_two_labels_to_add_are_imported_as_previewed(admin_client):
    game = GameFactory(labels=[])
    upload = receive_upload(game, SimpleUploadedFile("a.csv", b"id,text\n1,one\n2,two\n"))
    run_jobs()
    page = f"/admin/games/{game.pk}/imports/{upload.pk}/"
    for action in ("preview", "import"):
        admin_client.post(
            page, {"action": action, "labels": "wren\r\nowl", "id": "id", "text": "text"}
        )
        run_jobs()
    assert (game.tasks.count(), game.labels.count()) == (2, 2)


@pytest.mark.parametrize(
    "stored", ["One.\r\nTwo.", "One.\nTwo.", "One.\nTwo.\n"], ids=["0.1.0", "API", "file"]
)
def test_only_other_words_ask_for_consent_again(admin_client, stored):
    game, player = make_game(consent=stored), PlayerFactory()
    record_consent(game, player)
    save_settings(admin_client, game, consent="One.\r\nTwo.", description="New")
    assert not needs_consent(game, player.pk)
    assert load_settings(game, read_settings(b'consent = "One.\\nTwo."')) == []
    save_settings(admin_client, game, consent="One.\r\nThree.")
    assert needs_consent(game, player.pk)
