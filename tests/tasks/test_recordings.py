import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from games.tasks.models import Task
from tests.imports.importing import run, truths
from tests.tasks.recordings import CODECS, film, patched, record, turn

pytestmark = pytest.mark.django_db


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


def decoded(path):
    with av.open(str(path)) as file:
        frames = list(file.decode())
    pictures = [f.to_ndarray().tobytes() for f in frames if isinstance(f, av.VideoFrame)]
    return pictures, sum(f.samples for f in frames if isinstance(f, av.AudioFrame))


@pytest.mark.parametrize("suffix", CODECS)
def test_a_recording_keeps_its_content_and_loses_its_name_and_tags(source, suffix):
    options = {"write_id3v2": "1"} if suffix == ".aac" else {}
    original = record(source / "heron" / f"one{suffix}", **options)
    assert b"heron" in original.read_bytes()
    assert not run(source).rejected
    assert truths() == {f"heron/one{suffix}": "heron"}
    ((kind, name),) = Task.objects.get().items.items()
    assert kind == ("video" if CODECS[suffix][0] else "audio")
    assert re.fullmatch(r"[0-9a-f]{2}/[0-9a-f]{32}\.\w+", name)
    with default_storage.open(name) as file:
        assert not re.search(rb"heron|45\.46|loci|\xa9xyz", file.read())
    pictures, samples = decoded(original)
    stored_pictures, stored_samples = decoded(default_storage.path(name))
    assert stored_samples == pytest.approx(samples, abs=2400)
    assert len(stored_pictures) == len(pictures)
    assert stored_pictures == pictures or suffix == ".webm"  # Only its picture is converted.


def test_a_portrait_video_stays_upright(source):
    turn(record(source / "one.mov"), 0, -1, 1, 0)
    run(source)
    with av.open(default_storage.path(Task.objects.get().items["video"])) as file:
        assert next(file.decode()).rotation == 90


def test_a_second_run_skips_a_retagged_recording_and_adds_another(source, settings):
    record(source / "a.mp3"), record(source / "b.mp3", pitch=660)
    run(source)
    record(source / "a.mp3", tags={"title": "new"}), record(source / "b.mp3", pitch=880)
    again = run(source)
    assert "Skipped 1" in again.out
    assert "Added 1 task" in again.out
    assert len(list(settings.MEDIA_ROOT.rglob("*.mp3"))) == 3


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_each_bad_recording_is_named_with_its_cause(source, options):
    good = record(source / "good.mp4", seconds=6, movflags="+faststart").read_bytes()
    (source / "half.mp4").write_bytes(good[: len(good) // 2])
    (source / "empty.wav").touch()
    (source / "list.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    (source / "words.mp3").write_text("some words")
    (source / "end.mp4").write_bytes(good[:-50])
    for name, codecs in (
        ("a.avi", ("mpeg4", None)),
        ("a.aiff", (None, "pcm_s16be")),
        ("a.flac", None),
        ("a.wav", None),
        ("a.mkv", None),
    ):
        whole = record(source / name, seconds=4, codecs=codecs).read_bytes()
        (source / name).write_bytes(whole[: len(whole) // 2])
    (source / "odd.mp4").write_bytes(good.replace(b"avc1", b"zzzz").replace(b"avcC", b"zzzz"))
    (source / "blank.mp4").write_bytes(good[: good.index(b"mdat") + 4].ljust(len(good), b"\0"))
    record(source / "sound.webm", codecs=(None, "libopus"))
    result = run(source, *options)
    causes = dict(line.removeprefix("Rejected ").split(": ", 1) for line in result.rejected)
    assert " 1 task " in result.out
    assert causes.pop("odd.mp4") == "has video in a codec that cannot be decoded"
    for name in ("half.mp4", "end.mp4", "a.avi", "a.aiff", "a.flac", "a.wav", "a.mkv"):
        assert causes.pop(name).startswith("is cut short: it has ")
    assert causes.pop("sound.webm") == "has no video track"
    assert sorted(causes) == ["blank.mp4", "empty.wav", "list.mp4", "words.mp3"]
    assert all(cause.startswith("is damaged") for cause in causes.values())


def test_a_zip_with_a_table_names_what_is_missing_and_what_is_left_over(source, tmp_path):
    for name in ("clips/a.mp3", "b.webm", "spare.wav"):
        record(source / name)
    (source / "t.csv").write_text("id,Sound,video\n1,a.mp3,b.webm\n2,gone.mp3,\n3,b.webm,\n")
    result = run(shutil.make_archive(tmp_path / "all", "zip", source), "--audio-column", "sound")
    assert result.rejected == [
        "Rejected spare.wav: no row of a table names this file",
        "Rejected line 3 (id 2): there is no file gone.mp3 in all",
    ]
    assert sorted(Task.objects.get(name="1").items) == ["audio", "video"]
    assert Task.objects.get(name="3").items["audio"].endswith(".m4a")


@pytest.mark.parametrize(
    ("asked", "status", "span", "body"),
    [
        ("bytes=2-4", 206, "2-4", b"234"),
        ("bytes=0-0", 206, "0-0", b"0"),
        ("bytes=9-", 206, "9-9", b"9"),
        ("bytes=7-99", 206, "7-9", b"789"),
        ("bytes=-3", 206, "7-9", b"789"),
        ("bytes=-99", 206, "0-9", b"0123456789"),
        ("bytes=10-", 416, "*", b""),
        ("bytes=-0", 416, "*", b""),
        ("bytes=0-1,4-5", 200, None, b"0123456789"),
        ("bytes=-", 200, None, b"0123456789"),
    ],
)
def test_media_is_served_in_ranges(client, asked, status, span, body):
    name = default_storage.save(f"{'a' * 32}.mp4", ContentFile(b"0123456789"))
    response = client.get(f"/media/{name}", headers={"Range": asked, "Accept-Encoding": "gzip"})
    assert (response.status_code, response.getvalue()) == (status, body)
    assert response.get("Content-Range") == (span and f"bytes {span}/10")
    assert response["Content-Length"] == str(len(body))


def test_tags_in_an_old_encoding_do_no_harm(source):
    path = record(source / "one.wav")
    path.write_bytes(path.read_bytes().replace(b"heron", b"h\xe9ron"))
    assert not run(source).rejected


def test_a_second_run_restores_a_lost_recording(source):
    record(source / "a.mp3")
    run(source)
    lost = Path(default_storage.path(Task.objects.get().items["audio"]))
    content = lost.read_bytes()
    lost.unlink()
    run(source, "--dry-run")
    assert not lost.exists()
    assert not run(source).rejected
    assert lost.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "kind", "old_suffix", "codecs"),
    [
        ("a.webm", "video", "webm", ["vp8", "opus"]),
        ("a.opus", "audio", "ogg", ["opus"]),
        ("a.mp4", "video", "mp4", ["h264", "aac"]),
    ],
)
def test_what_the_first_release_stored_is_recognised_and_restored(
    source, name, kind, old_suffix, codecs
):
    path, salt = record(source / name), "0123456789abcdef"
    digests = [salt]
    for index in range(len(codecs)):
        with av.open(str(path)) as file:
            digests.append(hashlib.sha256(b"".join(map(bytes, file.demux(index)))).hexdigest())
    old = f"01/{salt}{hashlib.sha256(''.join(digests).encode()).hexdigest()[:16]}.{old_suffix}"
    run(source)
    Task.objects.update(items={kind: old})
    again = run(source)
    assert ("Skipped 1" in again.out, again.rejected) == (True, [])
    with av.open(default_storage.path(old)) as file:
        assert [stream.codec_context.codec.canonical_name for stream in file.streams] == codecs
    assert decoded(default_storage.path(old))[0] == decoded(path)[0]


@pytest.mark.slow
def test_a_small_file_that_claims_too_much_is_refused_by_the_check(source):
    record(source / "whole.mp3")  # It is read last, after a process has been ended.
    film(source / "days.mkv", times=[0, 2 * 3600 + 2])
    film(source / "crowded.wav", None, "pcm_s16le", sound={"layout": "hexadecagonal"})
    with av.open(str(source / "dense.mka"), "w") as file:
        stream = file.add_stream("pcm_s16le", 192_000)
        for pts in (0, 500_000_000):
            frame = av.AudioFrame(samples=1000)
            frame.sample_rate, frame.pts = 192_000, pts
            file.mux(stream.encode(frame))
    patched(film(source / "huge.avi", "rawvideo", times=[0]), b"strf", 12, 4128, 4120, order="<")
    # The index of this one would fill 2 GB: it claims 85 million frames of one byte.
    film(index := source / "index.mp4", times=[0])
    for box, offset, *numbers in ((b"stsz", 8, 1), (b"stsc", 16), (b"stts", 12)):
        patched(index, box, offset, *numbers, 85_000_000)
    result = run(source, "--dry-run")
    causes = dict(line.removeprefix("Rejected ").split(": ", 1) for line in result.rejected)
    assert " 1 task " in result.out
    assert re.match("cannot be read: decoding it|is (damaged|cut short)", causes.pop("index.mp4"))
    assert causes == {
        "days.mkv": "is longer than 2 hours",
        "crowded.wav": "has 16 channels of sound, more than 8",
        "dense.mka": "has more than 1,000,000,000 samples of sound: split it",
        "huge.avi": "has frames of 4,128 by 4,120 pixels, more than 17 megapixels",
    }


def test_the_site_starts_without_ffmpeg(tmp_path):
    code = "import sys, gwap.wsgi, gwap.urls; sys.exit('av' in sys.modules)"
    env = os.environ | {"GWAP_DATA_DIR": str(tmp_path), "DJANGO_SETTINGS_MODULE": "gwap.settings"}
    subprocess.run([sys.executable, "-c", code], env=env, check=True)
