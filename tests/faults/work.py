"""What the tests run inside a site's own process."""

from io import BytesIO
from random import Random
from uuid import uuid4
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from PIL import Image

from benchmarks.building import build_game
from games.aggregation.jobs import recompute_game
from games.api.models import Key
from games.catalog.models import Game
from games.datasets.jobs import request_export
from games.imports.jobs import advance, receive_upload
from games.imports.storing import IMAGE_BATCH
from games.jobs.queue import enqueue
from games.tasks.models import Upload
from tests.factories import GameFactory, make_game
from tests.playing import play_out

IMAGES = IMAGE_BATCH + 10


def seed():
    build_game(1200, "paper")
    make_game(2000, 100, slug="live")
    play_out(make_game(20, slug="played"))
    print(Key.issue(user=User.objects.create_superuser("ada"), name="tests")[1])


@transaction.atomic
def ask_for_jobs():
    """An import of two batches, an export, and a recompute that changes every played task."""
    with ZipFile(packed := BytesIO(), "w") as archive:
        for number in range(IMAGES):
            with archive.open(f"{number}.png", "w") as file:
                Image.frombytes("L", (64, 64), Random(number).randbytes(4096)).save(file, "PNG")
    game = GameFactory(slug=uuid4().hex, state="draft")
    upload = receive_upload(game, SimpleUploadedFile("photos.zip", packed.getvalue()))
    advance(upload, Upload.State.IMPORTING, {})

    export = request_export(Game.objects.get(slug="played"), "answers")
    built = Game.objects.earliest("pk")
    built.delta, built.threshold = (0.5, 0.75) if built.delta == 0.25 else (0.25, 0.875)
    built.save()
    enqueue(recompute_game, built.pk)
    print(game.pk, export.pk)
