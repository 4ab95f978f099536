"""The files that a source may use: those in its folder or its ZIP, and no others."""

import os
import posixpath
import shutil
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from games.tables.names import fold
from games.tables.reading import MAX_BYTES as MAX_TABLE_BYTES
from games.tasks.images import MAX_BYTES, ImageError
from games.tasks.items import ItemError

MAX_ENTRIES = 500_000
MAX_UNPACKED = 200_000_000_000
LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"}
UTF_8_NAME, ENCRYPTED = 0x800, 0x1  # an entry's flags

Reject = Callable[[str, str], None]  # a name and the cause


class ArchiveError(ValueError):
    """Says why none of a ZIP can be used."""


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


class NoFiles:
    """Those of a table that was uploaded alone."""

    def open(self, name: str) -> IO[bytes]:
        raise ItemError(f"there is no file {name}: put the table and its files in one ZIP")


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def find(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        if not os.path.isfile(path) and "\\" in name:  # noqa: PTH113 (a table written on Windows)
            path = Path(os.path.realpath(self.root / name.replace("\\", "/")))
        if not path.is_relative_to(self.root):
            raise ImageError(f"{name} leads outside the source's folder")
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on too long a name)
            raise ImageError(f"there is no file {name} in the source's folder")
        return path

    def open(self, name: str) -> IO[bytes]:
        path = self.find(name)
        try:
            _check_size(path.stat().st_size)
            return path.open("rb")
        except OSError as error:
            raise ItemError(f"cannot read {name}: {error.strerror}") from None

    def read(self, name: str) -> bytes:
        path = self.find(name)
        try:
            _check_size(path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise ImageError(f"cannot read the image: {error.strerror}") from None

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
    """Read in place. Nothing is unpacked under an entry's name, so no name can lead out."""

    def __init__(self, path: Path, labels: Collection[str]) -> None:
        self.zip = _open_zip(path)
        self.base = ""  # the table's folder, where its paths start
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
                raise ArchiveError(f"{path.name} has a password. Make the ZIP again without one.")
            elif entries.setdefault("/".join(parts), entry) is not entry:
                self.refused.append((name, "an earlier file in the archive has the same name"))
        # A zipped folder gives the same ids as the folder itself.
        tops = {name[: name.find("/") + 1] for name in entries}
        self.top = tops.pop() if len(tops) == 1 else ""
        if fold(self.top[:-1]) in map(fold, labels):
            self.top = ""
        self.entries = {name.removeprefix(self.top): entries[name] for name in sorted(entries)}
        self.alike: dict[str, list[str]] = {}
        for name in self.entries:
            for key in {fold(name), fold(self.top + name), fold(posixpath.basename(name))}:
                self.alike.setdefault(key, []).append(name)

    def find(self, name: str) -> str:
        """By its path, or else by a path or file name that only one entry has, in any case."""
        plain = unicodedata.normalize("NFC", name.replace("\\", "/"))
        path = posixpath.normpath(posixpath.join(self.base, plain))
        if path in self.entries:
            return path
        if path.startswith(("/", "../")):
            raise ImageError(f"{name} leads outside the archive")
        match self.alike.get(fold(path)) or self.alike.get(fold(plain), []):
            case [only]:
                return only
            case [one, other, *_]:
                raise ImageError(f"{name} could be {one} or {other}; give its whole path")
        raise ImageError(f"there is no file {name} in the archive")

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        entry = self.entries[self.find(name)]
        _check_size(entry.file_size)
        return self._open(entry, ImageError)

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read(self.entries[self.find(name)].file_size)

    def walk(self, reject: Reject) -> Iterator[str]:
        for name, cause in self.refused:
            reject(name, cause)
        return iter(self.entries)

    def copy_table(self, name: str, folder: Path) -> Path:
        if self.entries[name].file_size > MAX_TABLE_BYTES:
            raise ArchiveError(f"{name} is larger than {MAX_TABLE_BYTES:,} bytes. Split it.")
        self.base = posixpath.dirname(name)
        path = folder / f"table{posixpath.splitext(name)[1][:10]}"
        with path.open("wb") as copy, self._open(self.entries[name], ArchiveError) as file:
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
        except Exception as error:  # zipfile and zlib raise many kinds
            raise failure(f"cannot unpack {_entry_name(entry)}: {error}") from None


def _open_zip(path: Path) -> zipfile.ZipFile:
    many = f"{path.name} has more than {MAX_ENTRIES:,} files. Split it."
    try:
        with path.open("rb") as file:  # the list of entries is loaded whole, so size it up first
            end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and (end[4] > MAX_ENTRIES or end[5] > MAX_ENTRIES * 400):
            raise ArchiveError(many)
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise ArchiveError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError):
        raise ArchiveError(f"{path.name} is not a ZIP file, or is damaged or cut short.") from None
    if len(archive.filelist) > MAX_ENTRIES:
        raise ArchiveError(many)
    if sum(entry.file_size for entry in archive.filelist) > MAX_UNPACKED:
        raise ArchiveError(f"{path.name} unpacks to more than {MAX_UNPACKED:,} bytes. Split it.")
    return archive


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & UTF_8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ImageError(f"the file is larger than {MAX_BYTES:,} bytes")
