"""Atomic writes: a file takes its name only once it is whole and on the disk."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

PARTIALS = f".{'[0-9a-f]' * 32}.partial"  # This glob pattern matches unfinished files.
ABANDONED = timedelta(days=1)

PROBE_BYTES = 128 * 1024  # This is enough for a few transactions.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file to write, which replaces `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        raise OSError("it is a folder or a device, not a file")
    path = path.resolve()  # A link is written through, and not replaced.
    with partial_in(path.parent) as partial:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        put_in_place(partial, path)


@contextmanager
def partial_in(folder: Path) -> Iterator[Path]:
    partial = folder / f".{uuid4().hex}.partial"
    try:
        yield partial
    finally:
        with suppress(OSError):  # The first error is the one to report.
            partial.unlink()


def put_in_place(partial: Path, path: Path) -> None:
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    make_folder(path.parent)
    partial.replace(path)
    sync_folder(path.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EINVAL):  # Windows cannot sync a folder.
            raise


def remove_abandoned(folder: Path, pattern: str = PARTIALS) -> None:
    """Remove what killed processes left."""
    for path in folder.glob(pattern):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED.total_seconds():
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


def write_failure(folder: Path) -> str:
    """Why the folder takes no more data, if so. A count of free bytes would miss a quota."""
    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(PROBE_BYTES))
    except OSError as error:
        return f"Cannot write in {folder}: {error.strerror}."
    return ""
