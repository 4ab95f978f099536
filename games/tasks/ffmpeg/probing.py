"""What a recording holds, whether it is whole and within the limits, and what must be converted."""

import errno
import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import av
from av.container import InputContainer
from av.stream import Disposition

from games.tasks.ffmpeg.video_filters import needs_filters
from games.tasks.items import ItemError

MAX_HOURS = 2
MAX_PIXELS = 17_000_000  # This is for one frame.
MAX_FRAMES = 500_000
MAX_PIXELS_TO_CONVERT = 150 * 10**9  # This is ten minutes of 4K at 30 frames a second.
MAX_CHANNELS = 8
MAX_SAMPLES = 10**9  # This counts all channels. As floats, they fill a WAV file.
MAX_UNDECODED = 1000  # A track that gives nothing in this many packets is given up.

# FFmpeg reads more formats, but a playlist would make it open other files and addresses.
CONTAINERS = "mov,matroska,avi,asf,flv,mpeg,mpegts,ogg,mp3,aac,ac3,amr,wav,aiff,caf,flac,wv"
EXACT_LENGTH = ("mov", "matroska", "flac")  # Other containers' lengths can be mere estimates.
BROADCAST = ("mpeg", "mpegts")  # Their clocks may jump, and cameras write GPS inside their tracks.
DECODING_ORDER = ("avi", "asf")  # They say when a frame is decoded, and not when it is shown.
LONGEST_GAP = 10  # In a broadcast format, a gap of more seconds is a jump of the clock.
BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"FORM": "big"}
UNKNOWN_SIZE = 0x7FFF0000  # A program that writes to a pipe claims at least this many bytes.

PLAYABLE_H264 = ("Constrained Baseline", "Baseline", "Main", "High")
PLAYABLE_PIXELS, PLAYABLE_SIDE = 4096 * 2304, 4096
PLAYABLE_AAC = ("LC", "HE-AAC", "HE-AACv2")
LOWEST_RATE, HIGHEST_RATE = 8000, 192_000
WARM_UP_PACKETS = 3  # An AAC encoder hides up to this many, which is no trim.
SOUND_SUFFIXES = {
    "mp3": "mp3",
    "aac": "m4a",
    "flac": "flac",
    "pcm_s16le": "wav",
    "pcm_s32le": "wav",
    "pcm_f32le": "wav",
}

AV_MAJOR = int(av.__version__.partition(".")[0])
# Before PyAV 19, which has no wheel for some Macs, a tag that is not UTF-8 raises by default.
TAG_OPTIONS: dict[str, Any] = {"metadata_errors": "ignore"} if AV_MAJOR < 19 else {}


@dataclass
class Track:
    """What the packets of a stream have shown."""

    stream: Any
    digest: Any = field(default_factory=hashlib.sha256)
    first_frame: Any = None
    packets: int = 0
    hidden: int = 0  # This many packets are outside the part that an edit list shows.
    last_dts: int | None = None
    is_orderly: bool = True  # Whether it starts with a key frame, and its times only rise.
    encoder: str = ""  # It has none if it is copied.

    def add(self, packet: av.Packet) -> None:
        if self.first_frame is None and self.packets < MAX_UNDECODED:
            with suppress(av.FFmpegError):  # A stream may begin between two key frames.
                self.first_frame = next(iter(packet.decode()), None)
        if not packet.size:
            return
        goes_back = self.last_dts is not None and (packet.dts or 0) <= self.last_dts
        if goes_back or packet.pts is None or not (self.packets or packet.is_keyframe):
            self.is_orderly = False
        self.digest.update(bytes(packet))
        self.packets += 1
        self.hidden += packet.is_discard
        self.last_dts = packet.dts


@dataclass(frozen=True)
class Probe:
    suffix: str  # This is the stored file's.
    digest: str  # It ignores tags. Stored names are made from it, so it must never change.
    start: Fraction  # The time of the first picture or sound, which becomes zero.
    tracks: dict[int, Track]  # The key is the stream's index. Their streams are closed.


def check(path: Path, medium: str) -> tuple[str, str]:
    """The stored file's suffix, and the digest. Raises ItemError."""
    found = probe(path, medium)
    return found.suffix, found.digest


def probe(path: Path, medium: str) -> Probe:
    """Read every packet, but decode only each track's first frame."""
    _check_stated_size(path)
    with opened(path) as source:
        streams = _streams(source, medium)
        starts = [s.start_time * s.time_base for s in streams if s.start_time is not None]
        start = min(starts, default=Fraction(0))
        tracks, seconds = _read_tracks(source, streams, float(start))
        # Some cameras declare a sound track and leave it empty.
        tracks = [track for track in tracks if track is tracks[0] or track.packets]
        for track in tracks:
            if track.first_frame is None:
                raise ItemError(f"is damaged or empty: its {track.stream.type} cannot be decoded")
            if track.stream.type == "video":
                track.encoder = _picture_encoder(track)
            else:
                check_sound(track.first_frame, seconds)
                track.encoder = _sound_encoder(track, medium)
        suffix = "mp4"
        if medium == "audio":
            suffix = SOUND_SUFFIXES[tracks[0].encoder or _codec(streams[0])]
        digest = "".join(track.digest.hexdigest() for track in tracks)
        return Probe(suffix, digest, start, {track.stream.index: track for track in tracks})


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": CONTAINERS}
    cause = "is damaged or cut short, or is not a known kind of audio or video"
    try:
        with av.open(str(path), container_options=options, **TAG_OPTIONS) as source:
            cause = "is damaged or cut short"
            yield source
    except av.FFmpegError as error:
        # A full disk is not this file's fault. FFmpeg uses other system errors for bad data too.
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OSError(error.errno, error.strerror) from None
        raise ItemError(cause) from error


def format_of(source: Any) -> str:
    return str(source.format.name).partition(",")[0]


def packets_of(source: Any) -> Iterator[Any]:
    """Every packet, on a clock that does not jump. Each stream's last one is empty."""
    name = format_of(source)
    shifts: Counter[int] = Counter()
    due: dict[int, int] = {}
    for packet in source.demux():
        if not packet.size and packet.pts is not None:
            continue  # It means "no change", which a decoder would take for the end.
        if packet.dts is not None and name in DECODING_ORDER:
            packet.pts = packet.dts
        elif packet.dts is not None and name in BROADCAST:
            index = packet.stream.index
            gap = packet.dts + shifts[index] - due.get(index, packet.dts)
            if not -0.5 < gap * packet.time_base < LONGEST_GAP:
                shifts[index] -= gap
            packet.dts += shifts[index]
            if packet.pts is not None:
                packet.pts += shifts[index]
            due[index] = packet.dts + (packet.duration or 0)
        yield packet


def _streams(source: InputContainer, medium: str) -> list[Any]:
    """The first picture and the first sound. Cover art, subtitles and GPS tracks stay behind."""
    films = [s for s in source.streams.video if not s.disposition & Disposition.attached_pic]
    sounds = source.streams.audio[:1]
    if not (films if medium == "video" else sounds):
        raise ItemError(f"has no {medium} track")
    streams: list[Any] = [films[0], *sounds] if medium == "video" else list(sounds)
    for stream in streams:
        if not stream.codec_context:
            raise ItemError(f"has {stream.type} in a codec that cannot be decoded")
    if medium == "video":
        check_picture(films[0].codec_context)
    return streams


def _codec(stream: Any) -> str:
    return str(stream.codec_context.codec.canonical_name)


def _read_tracks(
    source: InputContainer, streams: list[Any], start: float
) -> tuple[list[Track], float]:
    """The tracks, and the seconds that they last."""
    tracks = {stream.index: Track(stream) for stream in streams}
    is_mov = format_of(source) == "mov"
    end = seconds = 0.0
    for packet in packets_of(source):
        track = tracks.get(packet.stream.index)
        if packet.pts is not None and not packet.is_discard:
            time = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
            end = max(end, time)
            if track:
                check_length(seconds := max(seconds, time - start))
        if track:
            if is_mov and packet.is_corrupt:
                raise _cut_short(end, source)
            track.add(packet)
            if track.packets > MAX_FRAMES and packet.stream.type == "video":
                raise ItemError(f"has more than {MAX_FRAMES:,} frames")
    stated = (source.duration or 0) / av.time_base
    if format_of(source) in EXACT_LENGTH and end < stated * 0.9 - 0.5:
        raise _cut_short(end, source)
    return list(tracks.values()), seconds


def _cut_short(end: float, source: InputContainer) -> ItemError:
    stated = (source.duration or 0) / av.time_base
    return ItemError(f"is cut short: it has {end:,.1f} of its {stated:,.1f} seconds")


def _check_stated_size(path: Path) -> None:
    """AVI, WAV and AIFF begin with their size. FFmpeg takes a shorter file for a shorter clip."""
    with path.open("rb") as file:
        head = file.read(8)
    if order := BYTE_ORDERS.get(head[:4]):
        stated, size = int.from_bytes(head[4:], order), path.stat().st_size
        if size / 0.9 < stated < UNKNOWN_SIZE:
            raise ItemError(f"is cut short: it has {size:,} of its {stated + len(head):,} bytes")


def check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600 + 1:  # An encoder may pad the end.
        raise ItemError(f"is longer than {MAX_HOURS} hours")


def check_picture(picture: Any) -> None:
    if picture.width * picture.height > MAX_PIXELS:
        size = f"{picture.width:,} by {picture.height:,} pixels"
        raise ItemError(f"has frames of {size}, more than {MAX_PIXELS // 10**6} megapixels")


def check_sound(frame: av.AudioFrame, seconds: float) -> None:
    check_length(seconds)
    if (channels := frame.layout.nb_channels) > MAX_CHANNELS:
        raise ItemError(f"has {channels} channels of sound, more than {MAX_CHANNELS}")
    if seconds * frame.sample_rate * channels > MAX_SAMPLES:
        raise ItemError(f"has more than {MAX_SAMPLES:,} samples of sound: split it")


def _picture_encoder(track: Track) -> str:
    stream, frame = track.stream, track.first_frame
    check_picture(frame)
    name, pixels = format_of(stream.container), frame.width * frame.height
    has_true_times = not (name in DECODING_ORDER and stream.codec_context.has_b_frames)
    if (
        _codec(stream) == "h264"
        and stream.codec_context.profile in PLAYABLE_H264
        and pixels <= PLAYABLE_PIXELS
        and max(frame.width, frame.height) <= PLAYABLE_SIDE
        and not needs_filters(stream, frame)
        and name not in BROADCAST
        and has_true_times
        and track.is_orderly
        and track.hidden <= 1  # A copy would keep what was trimmed. Rounding can hide one frame.
    ):
        return ""
    if track.packets * pixels > MAX_PIXELS_TO_CONVERT:
        most = f"at its size the most is {MAX_PIXELS_TO_CONVERT // pixels:,}"
        raise ItemError(f"has {track.packets:,} frames to convert, and {most}: shorten it")
    return "libx264"


def _sound_encoder(track: Track, medium: str) -> str:
    stream, frame, codec = track.stream, track.first_frame, _codec(track.stream)
    is_playable = LOWEST_RATE <= frame.sample_rate <= HIGHEST_RATE
    if codec == "aac":
        is_playable &= stream.codec_context.profile in PLAYABLE_AAC
        is_playable &= frame.layout.nb_channels in (1, 2, 6)
    can_copy = is_playable and track.is_orderly
    can_copy &= track.hidden <= (WARM_UP_PACKETS if codec == "aac" else 0)
    if can_copy and codec in (SOUND_SUFFIXES if medium == "audio" else ["aac"]):
        return ""
    if medium == "video" or not stream.codec_context.codec.lossless:
        return "aac"
    # FLAC holds whole numbers of up to 24 bits.
    if frame.format.packed.name in ("flt", "dbl"):
        return "pcm_f32le"
    return "pcm_s32le" if codec.startswith(("pcm_s32", "pcm_u32", "pcm_s64")) else "flac"
