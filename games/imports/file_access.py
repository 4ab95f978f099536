"""Opening the files that a source may use: those in its folder, and no others."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, NoReturn

from games.tables.errors import SourceError
from games.tasks.images import MAX_BYTES
from games.tasks.items import ItemError

LITTER = {
    *("thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
    *("__macosx", "@eadir", "icon\r"),
}

Reject = Callable[[str, str], None]  # It takes a file's name and the cause.


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


def safe_name(name: str) -> str:
    """A file name that is like `name`, and that cannot lead out of a folder."""
    path = Path(re.sub(r"[^\w.() -]", "_", name))
    return (path.stem[:50].strip(". ") or "upload") + path.suffix[:10]


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ItemError(f"the file is larger than {MAX_BYTES:,} bytes")


class NoFiles:
    """Stands for the files beside a table that was uploaded alone."""

    title = ""

    def find(self, name: str) -> NoReturn:
        raise ItemError(f"there is no file {name}: put the table and its files in one ZIP")

    open = read = size = find


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.title = self.root.name

    def find(self, name: str) -> str:
        """The name, if there is such a file."""
        self._path(name)
        return name

    def _path(self, name: str) -> Path:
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
        path = self._path(name)
        try:
            check_size(path.stat().st_size)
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

    def on_disk(self, name: str) -> AbstractContextManager[Path]:
        try:
            return nullcontext(self._path(name))
        except ItemError as error:
            raise SourceError(f"Cannot read the table: {error}.") from None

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
