"""Opening the files that a source may use: those in its folder or its ZIP, and no others."""

import io
import os
import posixpath
import re
import shutil
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from games.tables.cells import MAX_BYTES as MAX_TABLE_BYTES
from games.tables.errors import SourceError
from games.tables.names import fold
from games.tasks.images import MAX_BYTES
from games.tasks.items import ItemError

MAX_ENTRIES = 500_000
MAX_ENTRY_BYTES = 400  # An entry may take this much of a ZIP's list of files, on average.
MAX_UNPACKED = 200_000_000_000
LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"}
UTF_8_NAME, ENCRYPTED = 0x800, 0x1  # These are flags of an entry in a ZIP.
ENTRY_SIGNATURE = b"PK\x01\x02"  # Each entry in a ZIP's list of files starts with this.

Reject = Callable[[str, str], None]  # It takes a file's name and the cause.


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


def safe_name(name: str) -> str:
    """A file name that is like `name`, and that cannot lead out of a folder."""
    path = Path(re.sub(r"[^\w.() -]", "_", name))
    return (path.stem[:50].strip(". ") or "upload") + path.suffix[:10]


class NoFiles:
    """Stands for the files beside a table that was uploaded alone."""

    def find(self, name: str) -> NoReturn:
        raise ItemError(f"there is no file {name}: put the table and its files in one ZIP")

    open = read = size = find


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def find(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        # A table that was written on Windows has backslashes in its paths.
        if not os.path.isfile(path) and "\\" in name:  # noqa: PTH113
            path = Path(os.path.realpath(self.root / name.replace("\\", "/")))
        if not path.is_relative_to(self.root):
            raise ItemError(f"{name} leads outside the source's folder")
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on too long a name)
            raise ItemError(f"there is no file {name} in the source's folder")
        return path

    def open(self, name: str) -> IO[bytes]:
        path = self.find(name)
        try:
            _check_size(path.stat().st_size)
            return path.open("rb")
        except OSError as error:
            raise ItemError(f"cannot read {name}: {error.strerror}") from None

    def size(self, name: str) -> int:
        with self.open(name) as file:
            return os.fstat(file.fileno()).st_size

    def read(self, name: str) -> bytes:
        try:
            with self.open(name) as file:
                return file.read()
        except OSError as error:
            raise ItemError(f"cannot read {name}: {error.strerror}") from None

    def walk(self, reject: Reject, folder: Path | None = None) -> Iterator[str]:
        try:
            paths = sorted((folder or self.root).iterdir())
        except OSError as error:
            reject(str(folder or self.root), f"cannot read the folder: {error.strerror}")
            return
        for path in paths:
            if is_litter(path.name):
                continue
            name = path.relative_to(self.root).as_posix()
            if name != name.encode(errors="replace").decode():
                reject(name, "its name is not valid Unicode; rename it")
            elif path.is_dir() and path.is_symlink():
                reject(name, "it is a link to a folder, which is not followed")
            elif path.is_dir():
                yield from self.walk(reject, path)
            else:
                yield name


class Archive:
    """A ZIP. Nothing is unpacked under an entry's path, so no path can lead out of it."""

    def __init__(self, path: Path, labels: Collection[str]) -> None:
        self.zip = _open_zip(path)
        self.base = ""  # A table's paths start from its own folder.
        self.refused: list[tuple[str, str]] = []
        entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self.zip.infolist():
            name = _entry_name(entry)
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
        self.top = tops.pop() if len(tops) == 1 else ""
        if fold(self.top[:-1]) in map(fold, labels):
            self.top = ""
        self.entries = {name.removeprefix(self.top): entries[name] for name in sorted(entries)}
        self.by_loose_name: dict[str, list[str]] = {}
        for name in self.entries:
            for key in {fold(name), fold(self.top + name), fold(posixpath.basename(name))}:
                self.by_loose_name.setdefault(key, []).append(name)

    def find(self, name: str) -> str:
        """The entry with this path, or else the only one with this path or name in any case."""
        plain = unicodedata.normalize("NFC", name.replace("\\", "/"))
        path = posixpath.normpath(posixpath.join(self.base, plain))
        if path in self.entries:
            return path
        if path.startswith(("/", "../")):
            raise ItemError(f"{name} leads outside the archive")
        match self.by_loose_name.get(fold(path)) or self.by_loose_name.get(fold(plain), []):
            case [only]:
                return only
            case [one, other, *_]:
                raise ItemError(f"{name} could be {one} or {other}; give its whole path")
        raise ItemError(f"there is no file {name} in the archive")

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        entry = self.entries[self.find(name)]
        _check_size(entry.file_size)
        return self._open(entry, ItemError)

    def size(self, name: str) -> int:
        return self.entries[self.find(name)].file_size

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read(self.entries[self.find(name)].file_size)

    def walk(self, reject: Reject) -> Iterator[str]:
        for name, cause in self.refused:
            reject(name, cause)
        return iter(self.entries)

    def copy_table(self, name: str, folder: Path) -> Path:
        if self.entries[name].file_size > MAX_TABLE_BYTES:
            raise SourceError(f"{name} is larger than {MAX_TABLE_BYTES:,} bytes. Split it.")
        self.base = posixpath.dirname(name)
        path = folder / safe_name(posixpath.basename(name))
        with path.open("wb") as copy, self._open(self.entries[name], SourceError) as file:
            shutil.copyfileobj(file, copy)
        return path

    @contextmanager
    def _open(self, entry: zipfile.ZipInfo, failure: type[Exception]) -> Iterator[IO[bytes]]:
        try:
            # zipfile unpacks the other methods without regard to the size that an entry claims.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("make the ZIP again with ordinary (Deflate) compression")
            with self.zip.open(entry) as file:
                yield file
        except Exception as error:  # zipfile and zlib raise many types of error.
            raise failure(f"cannot unpack {_entry_name(entry)}: {error}") from None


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


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & UTF_8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ItemError(f"the file is larger than {MAX_BYTES:,} bytes")
