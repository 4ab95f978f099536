import gc
import tracemalloc
from io import BytesIO, StringIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from PIL import Image

from games.imports import pictures
from games.imports.file_access import Folder
from games.imports.sources import Source, SourceRow
from games.tasks import images
from games.tasks.items import ItemError
from games.tasks.models import ImageScale, Task
from games.tasks.pictures.limits import FILE_MEMORY, PIXEL_MEMORY
from tests.factories import GameFactory
from tests.playing import run_jobs
from tests.tasks.pictures import blob, noise, pixels, saved, tiff, u16

pytestmark = pytest.mark.django_db

STACK = tiff(u16(1000 * np.stack([blob(), blob()])))


def cell(height, offset=500):
    return tiff(u16(offset + height * blob() + 2 * noise()))


@pytest.fixture
def run(tmp_path_factory):
    def run(files, *options, slug="cells"):
        folder, out = tmp_path_factory.mktemp("source"), StringIO()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        call_command("import", slug, str(folder), "--labels=a,b", *options, stdout=out, stderr=out)
        return out.getvalue()

    return run


def stored(name, slug="cells"):
    with Task.objects.get(game__slug=slug, name=name).image.open() as file:
        return pixels(file.read())


def test_a_batch_keeps_its_order_of_brightness_beyond_the_sample(run, monkeypatch):
    monkeypatch.setattr(pictures, "SAMPLE", 4)
    files = {f"{n}.tif": cell(1000 + 150 * n) for n in range(12)}
    assert "These" not in run(files)
    means = [stored(name).mean() for name in files]
    assert means == sorted(set(means))
    run(files, slug="again")
    assert all((stored(name) == stored(name, "again")).all() for name in files)


def test_an_empty_frame_stays_dark_and_is_named(run):
    out = run({"cell.tif": cell(3000), "empty.tif": cell(0), "blank.tif": tiff(u16(0 * blob()))})
    assert stored("empty.tif").max() < 32
    assert "nearly uniform, though their files are not: empty.tif." in out


def test_a_later_batch_cannot_be_told_by_its_stretch(run):
    run({"bright.tif": cell(3000), "open.tif": cell(1000)})
    run({"control.tif": cell(1000) + b"The same file would be skipped."})
    assert (stored("control.tif") == stored("open.tif")).all()


def test_a_later_batch_of_other_values_is_visible_and_named(run):
    run({"first.tif": cell(1000)})
    out = run({"far.tif": cell(300, 30000), "farther.tif": cell(600, 30000)})
    assert 100 < np.ptp(stored("far.tif")) < np.ptp(stored("farther.tif"))
    assert "cannot be compared: far.tif, farther.tif." in out


def test_pictures_that_burn_out_on_an_earlier_batchs_scale_are_named(run):
    run({"dim.tif": cell(300)})
    out = run({"alike.tif": cell(330), "bright.tif": cell(3000)})
    assert "all white or black: bright.tif." in out


def test_a_picture_far_outside_the_sample_is_visible_and_named(run, monkeypatch):
    monkeypatch.setattr(pictures, "SAMPLE", 1)
    out = run({"low.tif": cell(300), "high.tif": cell(300, 30000)})
    assert min(np.ptp(stored("low.tif")), np.ptp(stored("high.tif"))) > 240
    assert "cannot be compared" in out


def test_unlike_pictures_of_one_batch_do_not_spoil_each_other(run):
    photo = 10000 + 45000 * blob(20)
    run({"photo.tif": tiff(u16(photo)), "cell.tif": cell(1000), "map.tif": tiff(blob() / 1000)})
    assert abs(stored("photo.tif") - photo / 257).max() < 4
    assert min(np.ptp(stored("cell.tif")), np.ptp(stored("map.tif"))) > 240


def test_a_lost_file_is_restored_on_the_games_scale(run, settings):
    run({"bright.tif": cell(3000), "dim.tif": cell(1000)})
    before = stored("dim.tif")
    default_storage.delete(Task.objects.get(name="dim.tif").image.name)
    run({"dim.tif": cell(1000)})
    assert (stored("dim.tif") == before).all()
    settings.SECRET_KEY = "another"
    assert "Skipped 1 " in run({"dim.tif": cell(1000)})


def test_a_dry_run_names_the_first_few_and_saves_no_scale(run):
    GameFactory(slug="cells")
    files = {f"{n}.tif": tiff(u16(n * np.stack([blob(), blob()]))) for n in range(1000, 1007)}
    out = run(files, "--dry-run")
    assert "first is shown: 1000.tif, 1001.tif, 1002.tif, 1003.tif, 1004.tif and 2 more." in out
    assert not ImageScale.objects.exists()


def test_raw_files_are_refused_with_advice_and_heic_is_looked_at(run):
    out = run({"1.tif": cell(900), "2.CR2": b"II*\0\x10\0\0\0CR\2\0", "3.HEIC": b"text"})
    assert "Rejected 2.CR2: it is a camera's RAW file" in out
    assert "Rejected 3.HEIC: not an image" in out


def test_an_ordinary_picture_is_decoded_once_and_within_the_budgets(run, monkeypatch):
    convert, claimed = images._convert, []

    def watched(*arguments):
        claimed.append((FILE_MEMORY.used, PIXEL_MEMORY.used))
        return convert(*arguments)

    monkeypatch.setattr(images, "_convert", watched)
    monkeypatch.setattr(pictures, "measure_levels", None)
    run({"1.png": (content := saved(Image.new("RGB", (100, 100))))})
    assert claimed == [(len(content), 80_000)]


@pytest.mark.parametrize("end", [None, -100], ids=["good", "damaged"])
def test_no_file_stays_in_memory_after_its_turn(tmp_path, end):
    (tmp_path / "1.tif").write_bytes(tiff(np.zeros((1000, 1000), np.float64))[:end])
    source, errors = Source(Folder(tmp_path)), []
    images.make_picture(cell(1000))  # This loads the libraries.
    gc.disable()
    tracemalloc.start()
    try:
        pictures.check_picture(source, SourceRow("1", image="1.tif"))
    except ItemError as error:
        errors.append(error)
    finally:
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        gc.enable()
    assert len(errors) == bool(end)
    assert held < peak / 10


def test_the_admin_shows_the_notes_before_and_after_the_import(admin_client):
    with ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr("stack.tif", STACK)
    upload = {"file": SimpleUploadedFile("cells.zip", content.getvalue())}
    address = admin_client.post(reverse("admin:game_imports", args=[GameFactory().pk]), upload).url
    run_jobs()
    preview = admin_client.get(address)
    assert "only the first is shown: stack.tif." in preview.text
    choices = {field.name: field.value() or "" for field in preview.context["form"]}
    admin_client.post(address, choices | {"action": "import"})
    run_jobs()
    result = admin_client.get(address).text
    assert "Added 1 task" in result
    assert result.count("only the first is shown: stack.tif.") == 1
