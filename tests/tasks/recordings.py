"""Small recordings, tagged as a phone or a sound archive would tag them."""

import struct
from fractions import Fraction

import av
import numpy as np

TAGS = {"title": "a heron", "comment": "a heron", "location": "+45.4642+009.1900/"}
CODECS = {
    ".mp3": (None, "libmp3lame"),
    ".m4a": (None, "aac"),
    ".aac": (None, "aac"),
    ".wav": (None, "pcm_s16le"),
    ".flac": (None, "flac"),
    ".mp4": ("libx264", "aac"),
    ".mov": ("libx264", None),
    ".mkv": ("libx264", "aac"),
    ".opus": (None, "libopus"),
    ".webm": ("libvpx", "libopus"),
}


def record(path, seconds=2, pitch=440, codecs=None, tags=TAGS, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    video, audio = codecs or CODECS[path.suffix]
    with av.open(str(path), "w", container_options=options) as file:
        file.metadata.update(tags)
        film = video and file.add_stream(video, rate=5, width=160, height=96)
        sound = audio and file.add_stream(audio, rate=48000, layout="mono")
        for stream in file.streams:
            stream.metadata.update(tags)
        if film:
            for n in range(seconds * 5):
                pixels = np.full((96, 160, 3), (20, 120, 160), np.uint8)
                pixels[30:60, n * 7 % 130 :][:, :30] = 240
                file.mux(film.encode(av.VideoFrame.from_ndarray(pixels)))
            file.mux(film.encode())
        if sound:
            wave = 9000 * np.sin(np.arange(seconds * 48000) * pitch * 2 * np.pi / 48000)
            frame = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], layout="mono")
            frame.sample_rate, frame.pts = 48000, 0
            file.mux([*sound.encode(frame), *sound.encode()])
    return path


# The test card has these quarters, row by row. The last turns white for a while, with a beep.
QUARTERS = np.array([[(200, 40, 40), (40, 180, 60)], [(40, 60, 200), (30, 30, 30)]], np.uint8)
FLASH = (0.6, 0.8)
SECONDS = 1.2
FRAME_TIMES = [n / 25 for n in range(30)]
OPTIONS = {
    "libx265": {"x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime"},
    "libsvtav1": {"preset": "12"},
    "mpeg4": {"bf": "2"},
    "vorbis": {"strict": "-2"},
}


def card(time, size, quarters=QUARTERS):
    width, height = size
    quarters = quarters.copy()
    if FLASH[0] <= time < FLASH[1]:
        quarters[1, 1] = 235
    return quarters[np.arange(height) * 2 // height][:, np.arange(width) * 2 // width]


def film(
    path,
    video="libx264",
    audio=None,
    size=(128, 96),
    times=FRAME_TIMES,
    draw=card,
    start=0,
    sound=None,
    options=(),
    **encoder,
):
    """The test card. A start below zero makes an edit list that hides what comes before zero."""
    path.parent.mkdir(parents=True, exist_ok=True)
    container = {"movflags": "+faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), "w", container_options=container) as file:
        file.metadata.update(TAGS)
        packets = []
        if video:
            stream = file.add_stream(video, 25, OPTIONS.get(video, {}) | dict(options))
            stream.codec_context.width, stream.codec_context.height = size
            for name, value in encoder.items():
                setattr(stream.codec_context, name, value)
            matrix = {1: "ITU709"}.get(encoder.get("colorspace"))
            for time in times:
                frame = av.VideoFrame.from_ndarray(draw(time, size)).reformat(
                    format=stream.codec_context.pix_fmt,
                    dst_colorspace=matrix,
                    dst_color_range=encoder.get("color_range"),
                )
                frame.pts, frame.time_base = round((time + start) * 25), Fraction(1, 25)
                packets += stream.encode(frame)
            packets += stream.encode()
        if audio:
            packets += _beep(file, audio, start, **sound or {})
        file.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def _beep(file, codec, start, rate=48000, layout="mono", late=0, format=None):
    stream = file.add_stream(codec, rate, OPTIONS.get(codec, {}), layout=layout)
    if format:
        stream.codec_context.format = format
    if codec.startswith("wma"):
        stream.codec_context.bit_rate = 64000
    time = np.arange(round(late * rate), round(SECONDS * rate)) / rate
    wave = 0.5 * np.sin(time * 880 * np.pi) * ((FLASH[0] <= time) & (time < FLASH[1]))
    channels = np.tile(wave, (stream.codec_context.layout.nb_channels, 1)).T.reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), "dbl", layout)
    frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
    frame.pts = round((start + late) * rate)
    return [*stream.encode(frame), *stream.encode()]


def patched(path, box, offset, *numbers, order=">"):
    """Write over some numbers in the file's box of that name."""
    content = bytearray(path.read_bytes())
    struct.pack_into(f"{order}{len(numbers)}i", content, content.index(box) + offset, *numbers)
    path.write_bytes(content)
    return path


def turn(path, a, b, c, d):
    """Give an MP4 or MOV a display matrix, as a phone does. Older PyAV cannot write one."""
    return patched(path, b"tkhd", 44, *(n << 16 for n in (a, b, 0, c, d)))


def amr(path):
    """Silence, in frames of 20 ms. Newer PyAV has no encoder for it."""
    path.write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(31)) * round(SECONDS * 50))
    return path
