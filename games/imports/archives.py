"""Opening the files in a ZIP, within limits."""

import codecs
import io
import posixpath
import shutil
import stat
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from games.imports.file_access import Reject, check_size, is_litter, safe_name
from games.tables.cells import MAX_BYTES as MAX_TABLE_BYTES
from games.tables.errors import Advice, SourceError
from games.tables.names import fold
from games.tasks.items import ItemError

MAX_ENTRIES = 500_000
MAX_ENTRY_BYTES = 400  # An entry may take this much of a ZIP's list of files, on average.
MAX_UNPACKED = 200_000_000_000
UTF_8_NAME, ENCRYPTED = 0x800, 0x1  # These are flags of an entry in a ZIP.
ENTRY_SIGNATURE = b"PK\x01\x02"  # Each entry in a ZIP's list of files starts with this.
# Windows writes a table in the first of each pair, and a ZIP's names in the second.
DOS_CODE_PAGES = {
    "cp1250": "cp852",
    "cp1251": "cp866",
    "cp1252": "cp850",
    "cp1253": "cp737",
    "cp1254": "cp857",
    "cp1255": "cp862",
    "cp1256": "cp720",
    "cp1257": "cp775",
}


class Archive:
    """A ZIP. Nothing is unpacked under an entry's path, so no path can lead out of it."""

    def __init__(self, path: Path, labels: Collection[str], encoding: str | None = None) -> None:
        self.zip = _open_zip(path)
        self.name_encoding = ""  # It is set if any name is not in UTF-8.
        self.refused: list[tuple[str, str]] = []
        entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self.zip.infolist():
            name = unicodedata.normalize("NFC", self._name_of(entry, encoding)).replace("\\", "/")
            parts = [part for part in name.split("/") if part not in ("", ".")]
            if name.startswith("/") or ".." in parts:
                self.refused.append((name, "its path leads outside the archive"))
            elif name.endswith("/") or not parts or any(map(is_litter, parts)):
                continue
            elif stat.S_ISLNK(entry.external_attr >> 16):
                self.refused.append((name, "it is a link, which is not followed"))
            elif entry.flag_bits & ENCRYPTED:
                raise SourceError(f"{path.name} has a password. Make the ZIP again without one.")
            elif entries.setdefault("/".join(parts), entry) is not entry:
                self.refused.append((name, "an earlier file in the archive has the same name"))
        # A zipped folder gives the same ids as the folder itself.
        tops = {name[: name.find("/") + 1] for name in entries}
        top = tops.pop() if len(tops) == 1 else ""
        if fold(top[:-1]) in map(fold, labels):
            top = ""
        self.title = top[:-1] or path.stem
        self.entries = {name.removeprefix(top): entries[name] for name in sorted(entries)}

    def _name_of(self, entry: zipfile.ZipInfo, encoding: str | None) -> str:
        if entry.flag_bits & UTF_8_NAME:
            return entry.filename
        written = entry.filename.encode("cp437")
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            return written.decode()
        with suppress(LookupError, UnicodeError):
            if encoding:
                given = codecs.lookup(encoding).name
                self.name_encoding = DOS_CODE_PAGES.get(given, given)
                return written.decode(self.name_encoding)
        # The standard says code page 437. It is believed where Western Europe's gives the same.
        others = [letter for letter in entry.filename if not letter.isascii()]
        if all(map(str.isalpha, others)) and entry.filename == written.decode("cp850"):
            self.name_encoding = "cp437"
            return entry.filename
        raise SourceError(
            f"The ZIP does not say how its names are encoded, and {entry.filename!r} looks wrong. "
            "Windows in Western Europe, for example, uses Windows-1252 (cp1252).",
            Advice("Name the encoding of the machine that made it", ["encoding"]),
        )

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        if name not in self.entries:
            raise ItemError(f"there is no file {name} in {self.title}")
        check_size(self.entries[name].file_size)
        return self._open(name, ItemError)

    def size(self, name: str) -> int:
        return self.entries[name].file_size

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read(self.entries[name].file_size)

    def walk(self, reject: Reject) -> Iterator[str]:
        for name, cause in self.refused:
            reject(name, cause)
        return iter(self.entries)

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        """A temporary copy of a table."""
        if self.entries[name].file_size > MAX_TABLE_BYTES:
            raise SourceError(f"{name} is larger than {MAX_TABLE_BYTES:,} bytes. Split it.")
        with TemporaryDirectory() as scratch:
            path = Path(scratch, safe_name(posixpath.basename(name)))
            with path.open("wb") as copy, self._open(name, SourceError) as file:
                shutil.copyfileobj(file, copy)
            yield path

    @contextmanager
    def _open(self, name: str, failure: type[Exception]) -> Iterator[IO[bytes]]:
        entry = self.entries[name]
        try:
            # zipfile unpacks the other methods without regard to the size that an entry claims.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("make the ZIP again with ordinary (Deflate) compression")
            with self.zip.open(entry) as file:
                yield file
        except Exception as error:  # zipfile and zlib raise many types of error.
            raise failure(f"cannot unpack {name}: {error}") from None


class _EntryLimit(io.FileIO):
    """A ZIP file that refuses to hand over a list of too many entries.

    zipfile reads that list in one call, and parsing it takes many times its size in memory.
    """

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) <= MAX_ENTRIES * MAX_ENTRY_BYTES:
            data = super().read(size)
            if data.count(ENTRY_SIGNATURE) <= MAX_ENTRIES:
                return data
        name = Path(str(self.name)).name
        raise SourceError(f"{name} has more than {MAX_ENTRIES:,} files. Split it.")


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        with _EntryLimit(path) as file:
            zipfile.ZipFile(file).close()
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror}.") from None
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError):
        raise SourceError(f"{path.name} is not a ZIP file, or is damaged or cut short.") from None
    if sum(entry.file_size for entry in archive.filelist) > MAX_UNPACKED:
        raise SourceError(f"{path.name} unpacks to more than {MAX_UNPACKED:,} bytes. Split it.")
    return archive
