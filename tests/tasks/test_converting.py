"""Each kind of recording, converted and then decoded again."""

from fractions import Fraction

import av
import numpy as np
import pytest

from games.tasks.ffmpeg import probing
from games.tasks.ffmpeg.converting import convert
from games.tasks.ffmpeg.probing import check
from games.tasks.items import ItemError
from games.tasks.recordings import Audio, Video
from tests.tasks.recordings import (
    FLASH,
    FRAME_TIMES,
    QUARTERS,
    SECONDS,
    amr,
    card,
    film,
    patched,
    turn,
)

HDR = {"pix_fmt": "yuv420p10le", "color_primaries": 9}
VIDEOS = {
    "hevc.mov": {"video": "libx265", "audio": "aac"},
    "pcm.mov": {"audio": "pcm_s16le", "sound": {"rate": 16000}},
    "surround.mkv": {"audio": "flac", "sound": {"layout": "5.1"}},
    "late sound.mkv": {"audio": "pcm_s16le", "sound": {"late": 0.4}},
    "late start.mkv": {"audio": "aac", "start": 60},
    "mjpeg.avi": {"video": "mjpeg", "audio": "pcm_u8", "pix_fmt": "yuvj422p", "color_range": 2},
    "h264.avi": {"audio": "adpcm_ima_wav", "options": {"bf": "0"}},
    "reordered.avi": {"audio": "pcm_s16le"},
    "divx.avi": {"video": "mpeg4", "audio": "libmp3lame"},
    "avchd.mts": {"audio": "ac3", "start": 20_000},
    "dvd.mpg": {"video": "mpeg2video", "audio": "mp2"},
    "old.wmv": {"video": "wmv2", "audio": "wmav2"},
    "phone.3gp": {"video": "h263", "audio": "aac", "sound": {"rate": 8000}},
    "flash.flv": {"video": "flv", "audio": "libmp3lame"},
    "vp8.ogv": {"video": "libvpx", "audio": "libopus"},
    "vp9.webm": {"video": "libvpx-vp9", "audio": "libopus"},
    "av1.mp4": {"video": "libsvtav1"},
    "prores.mov": {"video": "prores", "audio": "pcm_s24le", "pix_fmt": "yuv422p10le"},
    "10-bit.mp4": {"pix_fmt": "yuv420p10le", "colorspace": 1},
    "444.mp4": {"pix_fmt": "yuv444p"},
    "full range.mp4": {"color_range": 2},
    "odd.webm": {"video": "libvpx-vp9", "size": (127, 95)},
    "anamorphic.mp4": {"size": (96, 96), "sample_aspect_ratio": Fraction(4, 3)},
}
SOUNDS = {  # Each has its codec, its other settings, and the stored suffix.
    "16.wav": ("pcm_s16le", {"layout": "stereo"}, "wav"),
    "8.wav": ("pcm_u8", {"rate": 8000}, "flac"),
    "24.wav": ("pcm_s24le", {"rate": 96000}, "flac"),
    "32.wav": ("pcm_s32le", {}, "wav"),
    "float.wav": ("pcm_f32le", {"rate": 192000}, "wav"),
    "array.wav": ("pcm_s24le", {"layout": "quad"}, "flac"),
    "a.aiff": ("pcm_s16be", {"rate": 44100}, "flac"),
    "float.caf": ("pcm_f32be", {}, "wav"),
    "alac.m4a": ("alac", {"format": "s32p"}, "flac"),
    "a.wv": ("wavpack", {"format": "s16p"}, "flac"),
    "bats.wav": ("pcm_s16le", {"rate": 384000}, "flac"),
    "whales.wav": ("pcm_s16le", {"rate": 2000}, "flac"),
    "adpcm.wav": ("adpcm_ms", {"rate": 22050}, "m4a"),
    "mulaw.wav": ("pcm_mulaw", {"rate": 8000}, "m4a"),
    "a.wma": ("wmav2", {}, "m4a"),
    "a.ogg": ("vorbis", {"layout": "stereo"}, "m4a"),
    "a.opus": ("libopus", {}, "m4a"),
    "a.ac3": ("ac3", {"layout": "5.1(side)"}, "m4a"),
    "a.mp2": ("mp2", {}, "m4a"),
}


def converted(path, kind=Video):
    assert path.suffix in kind.suffixes
    target = path.with_name(f"copy of {path.name}.{check(path, kind.name)[0]}")
    convert(path, kind.name, target)
    return target


def as_rgb(frame):
    """Older PyAV's `to_ndarray` ignores the frame's colour space, and a filter does not."""
    graph = av.filter.Graph()
    source = graph.add_buffer(None, frame.width, frame.height, frame.format, None, frame.time_base)
    graph.link_nodes(source, graph.add("format", "rgb24"), graph.add("buffersink")).push(frame)
    return graph.pull().to_ndarray()


def pictures(path):
    with av.open(str(path)) as file:
        return [(frame.time, as_rgb(frame)) for frame in file.decode(video=0)]


def quarters(picture):
    height, width, _ = picture.shape
    return picture[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def flash_time(path):
    return next(time for time, picture in pictures(path) if quarters(picture)[1, 1, 1] > 128)


def sound_of(path):
    """The time of the first sample, the rate, and the samples of all channels in turn."""
    with av.open(str(path)) as file:
        frames = list(file.decode(audio=0))
    as_floats = av.AudioResampler("dbl")
    arrays = [each.to_ndarray()[0] for frame in frames for each in as_floats.resample(frame)]
    first = frames[0]
    return first.time, first.sample_rate * first.layout.nb_channels, np.concatenate(arrays)


def beep_time(path):
    start, rate, samples = sound_of(path)
    return start + np.argmax(abs(samples) > 0.2) / rate


def seconds(path):
    with av.open(str(path)) as file:
        return file.duration / av.time_base


def packets(path, medium):
    with av.open(str(path)) as file:
        return [bytes(packet) for packet in file.demux(**{medium: 0})]


@pytest.mark.parametrize("name", VIDEOS)
def test_a_video_becomes_plain_h264_with_its_colours_times_and_sound(tmp_path, name):
    copy = converted(film(tmp_path / name, **VIDEOS[name]))
    content = copy.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert b"heron" not in content
    has_sound = "audio" in VIDEOS[name]
    with av.open(str(copy)) as file:
        assert [s.codec_context.name for s in file.streams] == ["h264", *["aac"] * has_sound]
        frame = next(file.decode(video=0))
        width = 140 if name == "phone.3gp" else 128  # The pixels of H.263 are 12 by 11.
        assert (frame.format.name, frame.width, frame.height) == ("yuv420p", width, 96)
        assert (file.streams.video[0].sample_aspect_ratio or 1) == 1
    assert len(frames := pictures(copy)) == len(FRAME_TIMES)
    assert abs(quarters(frames[0][1]) - QUARTERS).max() < 8
    assert seconds(copy) == pytest.approx(SECONDS, abs=0.15)
    assert flash_time(copy) == pytest.approx(FLASH[0], abs=0.05)
    if has_sound:
        assert beep_time(copy) == pytest.approx(flash_time(copy), abs=0.05)


@pytest.mark.parametrize("name", SOUNDS)
def test_a_sound_is_stored_in_a_common_format_and_stays_lossless(tmp_path, name):
    codec, settings, suffix = SOUNDS[name]
    copy = converted(original := film(tmp_path / name, None, codec, sound=settings), Audio)
    assert copy.suffix == f".{suffix}"
    assert b"heron" not in copy.read_bytes()
    assert seconds(copy) == pytest.approx(SECONDS, abs=0.1)
    assert beep_time(copy) == pytest.approx(FLASH[0], abs=0.05)
    assert sound_of(copy)[2].max() == pytest.approx(0.5, abs=0.05)
    if new_rate := {"bats.wav": 192000, "whales.wav": 8000}.get(name):
        assert sound_of(copy)[1] == new_rate
    elif suffix != "m4a":
        assert np.array_equal(sound_of(copy)[2], sound_of(original)[2])


def test_amr_becomes_aac(tmp_path):
    copy = converted(amr(tmp_path / "memo.amr"), Audio)
    assert (copy.suffix, seconds(copy)) == (".m4a", pytest.approx(SECONDS, abs=0.05))


@pytest.mark.parametrize(("name", "medium"), [("pcm.mov", "video"), ("hevc.mov", "audio")])
def test_a_track_that_is_right_is_copied_beside_one_that_is_not(tmp_path, name, medium):
    original = film(tmp_path / name, **VIDEOS[name])
    assert packets(converted(original), medium) == packets(original, medium)


@pytest.mark.parametrize(
    ("video", "audio"), [("libx264", "aac"), ("libx264", "pcm_s16le"), ("libx265", None)]
)
def test_a_trimmed_clip_loses_what_was_trimmed(tmp_path, video, audio):
    copy = converted(film(tmp_path / "a.mov", video, audio, start=-0.4))
    assert sum(map(bool, packets(copy, "video"))) == 20
    assert seconds(copy) == pytest.approx(SECONDS - 0.4, abs=0.03)
    assert flash_time(copy) == pytest.approx(FLASH[0] - 0.4)
    if audio:
        assert beep_time(copy) == pytest.approx(FLASH[0] - 0.4, abs=0.01)


def test_a_clip_whose_end_was_trimmed_ends_there(tmp_path):
    original = film(tmp_path / "a.mp4")
    content = original.read_bytes()
    whole = int.from_bytes(content[content.index(b"elst") + 12 :][:4])
    for box, offset in ((b"elst", 12), (b"mvhd", 20), (b"tkhd", 24)):
        patched(original, box, offset, whole // 3)
    assert sum(map(bool, packets(converted(original), "video"))) == 10


@pytest.mark.parametrize(
    ("video", "matrix", "shown"),
    [
        ("libx265", (0, 1, -1, 0), np.rot90(QUARTERS, -1)),
        ("libx265", (0, -1, 1, 0), np.rot90(QUARTERS)),
        ("libx265", (-1, 0, 0, -1), np.rot90(QUARTERS, 2)),
        ("libx264", (-1, 0, 0, 1), np.fliplr(QUARTERS)),
    ],
)
def test_a_converted_video_is_turned_as_its_phone_asked(tmp_path, video, matrix, shown):
    copy = converted(turn(film(tmp_path / "a.mov", video), *matrix))
    picture = pictures(copy)[0][1]
    assert picture.shape[:2] == ((128, 96) if matrix[1] else (96, 128))
    assert abs(quarters(picture) - shown).max() < 8
    with av.open(str(copy)) as file:
        assert not next(file.decode()).rotation


def test_a_variable_frame_rate_is_kept(tmp_path):
    times = [0, 0.04, 0.4, 0.44, 0.6, 1.16]
    copy = converted(film(tmp_path / "a.webm", "libvpx-vp9", times=times))
    assert [time for time, _ in pictures(copy)] == pytest.approx(times)
    assert seconds(copy) == pytest.approx(SECONDS)


def test_interlaced_video_loses_its_combs(tmp_path):
    def combed(time, size):  # A bar moves between the two fields.
        picture, left = np.zeros((96, 128, 3), np.uint8), round(time * 25) * 16
        picture[0::2, left : left + 8] = picture[1::2, left + 8 : left + 16] = 235
        return picture

    def combing(path):
        return abs(np.diff(pictures(path)[3][1].astype(int), axis=0)).mean()

    options = {"x264-params": "tff=1"}
    original = film(tmp_path / "a.mp4", times=FRAME_TIMES[:7], draw=combed, options=options)
    assert combing(converted(original)) < combing(original) / 10


@pytest.mark.parametrize(
    ("transfer", "red", "grey", "white"),
    [(18, (167, 60, 29), 97, 191), (16, (136, 83, 56), 97, 148)],
)
def test_hdr_is_not_washed_out(tmp_path, transfer, red, grey, white):
    # These are the signals of BT.709's red, of an 18% grey card and of white paper.
    signal = np.array([[red, [grey] * 3], [[white] * 3, [0] * 3]], np.uint8)
    original = film(
        tmp_path / "a.mov",
        "libx265",
        times=[0],
        # With B-frames on, x265 gives a lone frame a random decoding time.
        options={"x265-params": "log-level=none:bframes=0:lossless=1"},
        draw=lambda time, size: card(time, size, signal),
        color_trc=transfer,
        **HDR,
    )
    (red, grey), (white, black) = quarters(pictures(copy := converted(original))[0][1])
    assert red[0] > 170 > 60 > max(red[1:])
    assert grey == pytest.approx([100] * 3, abs=6)
    assert min(white) > 215 > 5 > max(black)
    with av.open(str(copy)) as file:
        assert file.streams.video[0].codec_context.color_trc == 1


def test_a_large_video_is_scaled_down_only_if_it_is_converted(tmp_path):
    for video, width in (("libx264", 2400), ("mpeg4", 1920)):
        copy = converted(film(tmp_path / f"{video}.mp4", video, size=(2400, 80), times=[0]))
        assert pictures(copy)[0][1].shape[:2] == (width // 30, width)


@pytest.mark.parametrize(
    ("limit", "needed", "cause"),
    [
        ("MAX_FRAMES", 30, "has more than 29 frames"),
        ("MAX_PIXELS_TO_CONVERT", 30 * 128 * 96, "has 30 frames to convert, .* the most is 29"),
    ],
)
def test_too_many_frames_are_refused_before_converting(tmp_path, monkeypatch, limit, needed, cause):
    path = film(tmp_path / "a.avi", "mpeg4")
    monkeypatch.setattr(probing, limit, needed)
    check(path, "video")
    monkeypatch.setattr(probing, limit, needed - 1)
    with pytest.raises(ItemError, match=cause):
        check(path, "video")


def test_joined_files_play_in_turn_whatever_their_clocks_and_sizes(tmp_path):
    first = film(tmp_path / "a.ts", "libx264", "mp2", start=30_000)
    second = film(tmp_path / "b.ts", "libx264", "mp2", (64, 96), sound={"layout": "stereo"})
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames = pictures(copy := converted(first))
    assert len(frames) == 2 * len(FRAME_TIMES)
    assert seconds(copy) == pytest.approx(2 * SECONDS, abs=0.1)
    assert frames[-1][1][:, :28].max() < 8  # The narrower part has bars, and is not stretched.


def test_one_bad_frame_is_passed_over_and_many_are_not(tmp_path):
    path = film(tmp_path / "a.avi", **VIDEOS["mjpeg.avi"])
    content, frames = path.read_bytes(), packets(path, "video")
    flashing = frames[15]
    path.write_bytes(content.replace(flashing, bytes(len(flashing)), 1))
    assert len(pictures(converted(path))) == len(FRAME_TIMES) - 1
    path.write_bytes(content.replace(flashing, bytes(len(flashing))))
    with pytest.raises(ItemError, match="much of its video cannot be decoded"):
        converted(path)
