"""Audio and video as players get them: without tags, under meaningless names."""

import hashlib
import secrets
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage

from games.files.downloads import is_address
from games.files.isolation import Stopped, call_apart
from games.tasks.items import Files, ItemError, ItemKind, register

CONTENT_TYPES = {  # The system's own list differs from one machine to the next.
    "mp3": "audio/mpeg",
    "m4a": "audio/mp4",
    "wav": "audio/wav",
    "ogg": "audio/ogg",
    "flac": "audio/flac",
    "mp4": "video/mp4",
    "webm": "video/webm",  # Only release 0.1.0 stored this, and Ogg.
}
CHECKING_MEMORY, CHECKING_SECONDS = 10**9, 300
CONVERTING_MEMORY, CONVERTING_SECONDS = 1500 * 10**6, 4 * 3600
CONVERSIONS = threading.Semaphore(2)  # Each has threads of its own, and may need much memory.


class Recording(ItemKind):
    has_file = True

    def read(self, cells: Mapping[str, str], files: Files) -> dict[str, str]:
        # This is imported here because loading FFmpeg would slow the start of every command.
        from games.tasks.ffmpeg.probing import check  # noqa: PLC0415

        if is_address(path := cells[self.name]):
            raise ItemError(f"its {self.name} is an address: put the file beside the table")
        with _unpacked(path, files) as source:
            suffix, digest = call_apart(
                check, source, self.name, memory=CHECKING_MEMORY, seconds=CHECKING_SECONDS
            )
        return {"path": path, "suffix": suffix, "digest": digest}

    def describe(self, value: dict[str, str]) -> str:
        return value["path"]

    def store(self, value: dict[str, str], files: Files) -> str:
        return self._save(_name(secrets.token_hex(8), value), value, files)

    def restore(self, stored: str, value: dict[str, str], files: Files) -> None:
        self._save(stored, value, files)

    def _save(self, name: str, value: dict[str, str], files: Files) -> str:
        from games.tasks.ffmpeg.converting import convert  # noqa: PLC0415

        with CONVERSIONS, _unpacked(value["path"], files) as source:
            copy = source.with_name(f"copy{PurePosixPath(name).suffix}")
            call_apart(
                convert,
                source,
                self.name,
                copy,
                memory=CONVERTING_MEMORY,
                seconds=CONVERTING_SECONDS,
            )
            try:
                with copy.open("rb") as file:
                    return default_storage.save(name, File(file))
            except BaseException:
                default_storage.delete(name)
                raise

    def is_stored_as(self, stored: str, value: dict[str, str], files: Files) -> bool:
        # Release 0.1.0 converted nothing, so the suffix that it gave may differ.
        return PurePosixPath(stored).stem == PurePosixPath(_name(stored[3:19], value)).stem

    def public(self, stored: str) -> dict[str, str]:
        return {"url": default_storage.url(stored)}

    def stored_files(self, stored: str) -> list[str]:
        return [stored]


def _name(salt: str, value: dict[str, str]) -> str:
    """A name that is half random and half a digest, so that a later import can recognise it."""
    digest = hashlib.sha256(f"{salt}{value['digest']}".encode()).hexdigest()
    return f"{salt[:2]}/{salt}{digest[:16]}.{value['suffix']}"


@contextmanager
def _unpacked(path: str, files: Files) -> Iterator[Path]:
    """A temporary copy of the file, because FFmpeg seeks, which is slow within a ZIP."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        with source.open("wb") as copy, files.open(path) as file:
            shutil.copyfileobj(file, copy)
        try:
            yield source
        except ItemError as error:
            raise ItemError(error.cause, file=path) from None
        except Stopped as error:
            raise ItemError(f"cannot be read: decoding it {error}", file=path) from None


@register
class Video(Recording):
    name, columns, template = "video", ("video",), "play/items/video.html"
    usual_names = {"video": ("movie", "video_path", "data.video")}
    suffixes = (
        *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".webm", ".mkv", ".avi", ".divx", ".wmv", ".asf"),
        *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".flv", ".ogv"),
    )


@register
class Audio(Recording):
    name, columns, template = "audio", ("audio",), "play/items/audio.html"
    usual_names = {"audio": ("sound", "recording", "audio_path", "data.audio")}
    suffixes = (
        *(".mp3", ".m4a", ".aac", ".wav", ".ogg", ".oga", ".opus", ".weba", ".flac", ".mka"),
        *(".aif", ".aiff", ".aifc", ".caf", ".wma", ".amr", ".ac3", ".mp2", ".wv"),
    )
