"""A recording's picture and sound, in a new file that browsers play and that has no tags."""

from abc import ABC, abstractmethod
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.frame import PictureType

from games.tasks.ffmpeg import probing
from games.tasks.ffmpeg.probing import Track
from games.tasks.ffmpeg.video_filters import (
    BT709,
    LIMITED_RANGE,
    Filter,
    fitted_size,
    picture_filters,
    turns,
)
from games.tasks.items import ItemError

MOST_DAMAGED = 0.1  # Up to this share of a track's packets may fail to decode.
THREADS = 4  # Each thread holds frames of its own.
USUAL_FRAME_RATE = 25
TICK = Fraction(1, 90_000)
# Without B-frames, each frame's time is stored as it is, whatever the frame rate does.
H264_OPTIONS = {"preset": "veryfast", "crf": "20", "bf": "0"}
AAC_RATES, AAC_BITS_A_CHANNEL = (44_100, 48_000), 96_000
SAMPLE_FORMATS = {"aac": "fltp", "pcm_f32le": "flt", "pcm_s32le": "s32"}


def convert(path: Path, medium: str, target: Path) -> None:
    """Raises ItemError. The target's suffix is the probe's, or one that release 0.1.0 gave."""
    probe = probing.probe(path, medium)
    # Where the suffix differs, that release chose a container that takes the tracks as they are.
    copies_all = target.suffix != f".{probe.suffix}"
    options = {"fflags": "+bitexact"}
    if target.suffix in (".mp4", ".m4a"):  # With the index first, playback can start early.
        options["movflags"] = "+faststart"
    with (
        probing.opened(path) as source,
        av.open(str(target), "w", container_options=options) as file,
    ):
        writers: dict[int, Writer] = {}
        for index, track in probe.tracks.items():
            stream = source.streams[index]
            if copies_all or not track.encoder:
                writers[index] = Copier(stream, file, probe.start)
            elif stream.type == "video":
                writers[index] = PictureEncoder(stream, file, probe.start, track, target.parent)
            else:
                is_synced = medium == "video"
                writers[index] = SoundEncoder(stream, file, probe.start, track, is_synced)
        for packet in probing.packets_of(source):
            if writer := writers.get(packet.stream.index):
                writer.write(packet)
        for writer in writers.values():
            writer.finish()


class Writer(ABC):
    """It takes the packets of one of the source's streams to the new file."""

    output: Any  # This is the new file's stream.

    def __init__(self, stream: Any, file: OutputContainer, start: Fraction) -> None:
        self.stream, self.file = stream, file
        self.shift = round(start / stream.time_base)

    @abstractmethod
    def write(self, packet: av.Packet) -> None: ...

    def finish(self) -> None:  # noqa: B027 (A copy holds nothing back.)
        pass


class Copier(Writer):
    def __init__(self, stream: Any, file: OutputContainer, start: Fraction) -> None:
        super().__init__(stream, file, start)
        self.output = file.add_stream_from_template(stream, opaque=True)

    def write(self, packet: av.Packet) -> None:
        if not packet.size:
            return
        if packet.pts is not None:
            packet.pts -= self.shift
        if packet.dts is not None:
            packet.dts -= self.shift
        packet.stream = self.output
        self.file.mux(packet)


class Encoder(Writer):
    """It decodes, filters and encodes. The decoder leaves out what an edit list hides."""

    def __init__(self, stream: Any, file: OutputContainer, start: Fraction) -> None:
        super().__init__(stream, file, start)
        self.graph: Any = None
        self.form: object = None  # This is what the frames were like when the graph was made.
        self.packets = self.damaged = 0
        self.due = 0  # A frame that has no time of its own gets this one.

    def write(self, packet: av.Packet) -> None:
        self.packets += 1
        frames: list[Any] = []
        try:
            frames = packet.decode()
        except av.FFmpegError:
            self.damaged += bool(self.graph)  # A stream may begin between two key frames.
        for frame in frames:
            time = self.time_of(frame)
            frame.pts = self.due if time is None else time - self.shift
            frame.time_base = self.stream.time_base
            self.due = frame.pts + self.duration_of(frame)
            if (form := self.form_of(frame)) != self.form:
                self.filter(None)
                self.form, self.graph = form, _graph(self.filters_for(frame))
            self.filter(frame)

    def filter(self, frame: Any) -> None:
        """With None, the filters give up the frames that they hold."""
        if self.graph:
            self.graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    self.encode(self.graph.pull())

    def finish(self) -> None:
        if self.damaged > max(1, self.packets * MOST_DAMAGED):
            raise ItemError(f"is damaged: much of its {self.stream.type} cannot be decoded")
        self.filter(None)
        self.mux(self.output.encode(None))

    def mux(self, packets: list[av.Packet]) -> None:
        self.file.mux(packets)

    def time_of(self, frame: Any) -> Any:
        return frame.pts

    @abstractmethod
    def duration_of(self, frame: Any) -> int: ...

    @abstractmethod
    def form_of(self, frame: Any) -> object: ...

    @abstractmethod
    def filters_for(self, frame: Any) -> list[Filter]: ...

    @abstractmethod
    def encode(self, frame: Any) -> None: ...


class PictureEncoder(Encoder):
    def __init__(
        self, stream: Any, file: OutputContainer, start: Fraction, track: Track, scratch: Path
    ) -> None:
        super().__init__(stream, file, start)
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", THREADS
        self.scratch = scratch
        self.size, self.turns = fitted_size(stream, track.first_frame), turns(track.first_frame)
        self.rate = stream.guessed_rate or stream.average_rate or USUAL_FRAME_RATE
        self.delay: int | None = None
        self.last_pts = -1
        self.output = file.add_stream(track.encoder, self.rate, H264_OPTIONS)
        encoder = self.output.codec_context
        encoder.width, encoder.height = self.size[::-1] if "transpose" in self.turns else self.size
        encoder.pix_fmt, encoder.color_range = "yuv420p", LIMITED_RANGE
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        encoder.thread_type, encoder.thread_count = "FRAME", THREADS
        encoder.time_base = self.output.time_base = TICK

    def time_of(self, frame: Any) -> Any:
        if probing.format_of(self.stream.container) not in probing.DECODING_ORDER:
            return frame.pts
        # Frames come out in the order of showing, each as a later packet goes in.
        if frame.dts is None:
            return None
        if self.delay is None:
            self.delay = frame.dts - (frame.pts or 0)
        return frame.dts - self.delay

    def duration_of(self, frame: Any) -> int:
        return int(frame.duration or round(1 / (self.rate * frame.time_base)))

    def form_of(self, frame: Any) -> object:
        return frame.width, frame.height, frame.format.name, frame.interlaced_frame

    def filters_for(self, frame: Any) -> list[Filter]:
        probing.check_picture(frame)
        return picture_filters(self.stream, frame, self.size, self.turns, self.scratch)

    def encode(self, frame: Any) -> None:
        # A picture that starts late is shown from the start, since browsers differ over a gap.
        pts = round(frame.pts * frame.time_base / TICK) if self.last_pts >= 0 else 0
        if pts > self.last_pts:
            frame.pts, frame.time_base, self.last_pts = pts, TICK, pts
            frame.pict_type = PictureType.NONE  # Or else each frame of MJPEG would be a key frame.
            self.mux(self.output.encode(frame))

    def mux(self, packets: list[av.Packet]) -> None:
        # A frame lasts until the next, so only the last one's duration is stored.
        rest = round(self.due * self.stream.time_base / TICK) - self.last_pts
        for packet in packets:
            packet.duration = max(1, rest) if packet.pts == self.last_pts else 1
        super().mux(packets)


class SoundEncoder(Encoder):
    def __init__(
        self, stream: Any, file: OutputContainer, start: Fraction, track: Track, is_synced: bool
    ) -> None:
        super().__init__(stream, file, start)
        self.is_synced, self.samples = is_synced, 0
        first = track.first_frame
        rate, channels = first.sample_rate, first.layout.nb_channels
        if track.encoder == "aac":
            rate, channels = rate if rate in AAC_RATES else max(AAC_RATES), min(channels, 2)
        rate = min(max(rate, probing.LOWEST_RATE), probing.HIGHEST_RATE)
        # Between two named layouts the channels would be mixed. "4c" is the usual one for four.
        is_kept = track.encoder != "aac" and not first.layout.name.endswith("channels")
        layout = first.layout.name if is_kept else f"{channels}c"
        self.output = file.add_stream(track.encoder, rate, layout=layout)
        flac_format = "s16" if first.format.bits <= 16 else "s32"
        self.output.codec_context.format = SAMPLE_FORMATS.get(track.encoder, flac_format)
        if track.encoder == "aac":
            self.output.codec_context.bit_rate = AAC_BITS_A_CHANNEL * channels

    def duration_of(self, frame: Any) -> int:
        return int(frame.samples / (frame.sample_rate * frame.time_base))

    def form_of(self, frame: Any) -> object:
        return frame.sample_rate, frame.layout.name, frame.format.name

    def filters_for(self, frame: Any) -> list[Filter]:
        encoder = self.output.codec_context
        source = {
            "sample_rate": frame.sample_rate,
            "sample_fmt": frame.format.name,
            "channel_layout": frame.layout.name,
            "time_base": frame.time_base,
        }
        result = {
            "sample_rates": encoder.sample_rate,
            "sample_fmts": encoder.format.name,
            "channel_layouts": encoder.layout.name,
        }
        # To keep up with the picture, a late start or a gap is filled with silence.
        written = self.samples * frame.sample_rate // encoder.sample_rate
        sync: dict[str, object] = {"async": 1, "first_pts": written} if self.is_synced else {}
        return [
            ("abuffer", source),
            ("atrim", {"start": 0}),
            ("aresample", sync | {"rematrix_maxval": 1}),  # Mixed channels must not clip.
            ("aformat", result),
            ("abuffersink", {}),
        ]

    def encode(self, frame: Any) -> None:
        frame.pts, frame.time_base = self.samples, Fraction(1, frame.sample_rate)
        self.samples += frame.samples
        probing.check_sound(frame, self.samples / frame.sample_rate)  # Packets' times can be false.
        self.mux(self.output.encode(frame))


def _graph(filters: list[Filter]) -> Graph:
    graph = Graph()
    nodes = [graph.add(name, **{k: str(v) for k, v in given.items()}) for name, given in filters]
    graph.link_nodes(*nodes).configure()
    return graph
