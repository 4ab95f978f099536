"""A recording's sound and picture, copied into a new container that has none of its tags."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from games.tasks.items import ItemError

# FFmpeg reads more formats, but a playlist would make it open other files and addresses.
CONTAINERS = "mov,matroska,mp3,aac,wav,ogg,flac"
PCM = ("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le")
CODECS = {  # Browsers play these. A copy gets the first suffix that takes all of its codecs.
    "audio": {
        "mp3": {"mp3"},
        "m4a": {"aac"},
        "wav": set(PCM),
        "flac": {"flac"},
        "ogg": {"vorbis", "opus"},
    },
    "video": {
        "webm": {"vp8", "vp9", "av1", "vorbis", "opus"},
        "mp4": {"h264", "vp9", "av1", "aac", "mp3", "opus", "flac"},
    },
}
AV_MAJOR = int(av.__version__.partition(".")[0])
# Before PyAV 19, which has no wheel for some Macs, a tag that is not UTF-8 raises by default.
TAG_OPTIONS: dict[str, Any] = {"metadata_errors": "ignore"} if AV_MAJOR < 19 else {}
ADVICE = {"audio": "MP3, AAC, FLAC or Opus", "video": "MP4 with H.264 and AAC"}


def check(path: Path, medium: str) -> tuple[str, str]:
    """Read the whole file, and return the suffix of its copy and a digest that ignores its tags."""
    with _opened(path) as source:
        streams = _streams(source, medium)
        suffix = _suffix(streams, medium)
        digests = {stream.index: hashlib.sha256() for stream in streams}
        undecoded, end = set(digests), 0.0
        for packet in source.demux():
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if (index := packet.stream_index) in digests:
                digests[index].update(bytes(packet))
                if index in undecoded and packet.decode():
                    undecoded.remove(index)
        if undecoded:
            raise ItemError("is damaged or empty")
        # Other containers' lengths can be mere estimates.
        stated = (source.duration or 0) / av.time_base
        if source.format.name.startswith(("mov", "matroska")) and end < stated * 0.9 - 0.5:
            raise ItemError(f"is cut short: it has {end:.1f} of its {stated:.1f} seconds")
    return suffix, "".join(digest.hexdigest() for digest in digests.values())


def remux(path: Path, medium: str, target: Path) -> None:
    options = {"fflags": "+bitexact"}
    if target.suffix in (".mp4", ".m4a"):  # With the index first, playback can start early.
        options["movflags"] = "+faststart"
    with _opened(path) as source, av.open(str(target), "w", container_options=options) as copy:
        streams = _streams(source, medium)
        copies = {s.index: copy.add_stream_from_template(s, opaque=True) for s in streams}
        for packet in source.demux(streams):
            if packet.size:
                packet.stream = copies[packet.stream_index]
                copy.mux(packet)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": CONTAINERS}
    try:
        with av.open(str(path), container_options=options, **TAG_OPTIONS) as source:
            yield source
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # A full disk is not this file's fault.
            raise
        known = "MP4, MOV, WebM, MKV, MP3, M4A, AAC, WAV, Ogg or FLAC"
        raise ItemError(f"is damaged, or is not {known}") from None


def _streams(source: InputContainer, medium: str) -> list[Any]:
    """The first picture and the first sound. Cover art, subtitles and GPS tracks stay behind."""
    films = [s for s in source.streams.video if not s.disposition & Disposition.attached_pic]
    sounds = source.streams.audio[:1]
    if not (films if medium == "video" else sounds):
        raise ItemError(f"has no {medium} track")
    return [films[0], *sounds] if medium == "video" else list(sounds)


def _suffix(streams: list[Any], medium: str) -> str:
    codecs = [s.codec_context.codec.canonical_name if s.codec_context else "?" for s in streams]
    for suffix, playable in CODECS[medium].items():
        if playable.issuperset(codecs):
            return suffix
    found = " with ".join(codecs).upper()
    raise ItemError(f"is {found}, which not all browsers play: convert it to {ADVICE[medium]}")
