"""Running imports, and making their inputs."""

from collections import Counter
from io import BytesIO, StringIO
from random import Random
from types import SimpleNamespace
from zipfile import ZipFile

from django.core.management import call_command
from PIL import Image

from games.catalog.models import Game


def run(source, *options, slug="pets"):
    out, err = StringIO(), StringIO()
    call_command("import", slug, str(source), *options, stdout=out, stderr=err)
    return SimpleNamespace(out=out.getvalue(), rejected=err.getvalue().splitlines())


def truths(slug="pets"):
    game = Game.objects.get(slug=slug)
    return {task.name: game.label_names.get(task.truth, "") for task in game.tasks.all()}


def controls(slug="pets"):
    return Counter(filter(None, truths(slug).values()))


def picture(seed, format="PNG", **options):
    """The same seed gives the same picture."""
    image = Image.frombytes("L", (16, 16), Random(seed).randbytes(256))
    image.save(file := BytesIO(), format, **options)
    return file.getvalue()


def write(path, files):
    """A folder, or a ZIP if the path says so, of the given texts and bytes."""
    contents = {n: each.encode() if isinstance(each, str) else each for n, each in files.items()}
    if path.suffix == ".zip":
        with ZipFile(path, "w") as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
    else:
        for name, content in contents.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    return path


def pictures(*names):
    return {name: picture(name) for name in names}
