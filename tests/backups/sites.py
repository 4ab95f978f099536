"""What the tests run inside a site's own process."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from threading import Event, Thread
from unittest.mock import patch
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Permission, User
from django.core.management import call_command
from django.test import Client

from games.api.models import Key
from games.catalog.models import Game
from games.datasets.exports import export_game
from games.datasets.publishing import publish
from games.players.models import Player
from games.rounds.models import Round
from gwap.backups import tables
from tests.datasets.games import picture_game, word_game, write_bundle
from tests.factories import make_game
from tests.playing import play_round


def fill():
    call_command("migrate", verbosity=0)
    publish(write_bundle(picture_game(), media=True))
    word_game()
    game = make_game(300, 40, slug="live", rule_name="adaptive")
    for _ in range(10):
        play_round(game)
    user = User.objects.create_user("ada", is_superuser=True)
    user.user_permissions.add(Permission.objects.get(codename="add_game"))
    apps.get_model("notes.Note").objects.create(
        author=user,
        text="tab\t, \\N, 'é' and\na 🦊 100%s",
        data={"é": [1.5, 1e-9, None, True, "\\"]},
        at=datetime(2026, 3, 29, 1, 30, 0, 7, UTC),
        span=timedelta(days=-1, microseconds=1),
        raw=b"\0\xff",
        price=Decimal("0.10"),
        token=UUID(int=7),
    )
    (guest := Client(SERVER_NAME="localhost")).post("/games/live/")
    Player.objects.create(pk=900).delete()
    print(json.dumps([guest.cookies["sessionid"].value, Key.issue(user=user, name="sync")[1]]))


def describe():
    """Every row through the ORM, every file and every export."""
    found = {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }
    for game in Game.objects.all():
        for what in "labels", "answers":
            export_game(game, what, path := settings.DATA_DIR / "export.csv", "csv")
            found[f"{game.slug} {what}"] = path.read_text()
    for folder in "media", "private":
        found[folder] = {
            str(path.relative_to(settings.DATA_DIR)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in (settings.DATA_DIR / folder).rglob("*.*")
        }
    call_command("verify", stdout=(settings.DATA_DIR / "verified").open("w"))
    print(json.dumps(found, default=repr))


def play_on(session, key):
    guest, open_round = Client(SERVER_NAME="localhost"), Round.objects.get(number=None)
    guest.cookies["sessionid"] = session
    for position in range(open_round.size):
        answer = {"position": position, "label": min(open_round.game.label_names)}
        assert guest.post(f"/games/live/rounds/{open_round.pk}/", answer).status_code == 200
    assert not Round.objects.filter(number=None)
    assert guest.get("/api/v1/games/", headers={"Authorization": f"Bearer {key}"}).json()["results"]
    bundle = guest.get(f"/games/{Game.objects.earliest('pk').slug}/bundle.zip")
    assert b"".join(bundle.streaming_content).startswith(b"PK")
    assert play_round(open_round.game).player_id == 901
    play_round(make_game(slug="new"))
    call_command("verify")


def back_up_during_play(path):
    """A round closes between any two tables."""
    game, turn, played = Game.objects.get(slug="live"), Event(), Event()

    def play():
        while turn.wait():
            turn.clear()
            play_round(game)
            played.set()

    def dump_after_a_round(model, dump=tables.dump):
        played.clear()
        turn.set()
        assert played.wait(60)
        return dump(model)

    Thread(target=play, daemon=True).start()
    with patch.object(tables, "dump", dump_after_a_round):
        call_command("backup", path)
    print(Round.objects.count())
