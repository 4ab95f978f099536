"""Stored files, through the Storage API alone, since they may be on S3."""

from collections.abc import Iterator
from fnmatch import fnmatch
from typing import IO

from django.core.files import File
from django.core.files.storage import Storage

from games.files.disk import PARTIALS
from gwap.backups.archive import BLOCK

STORAGES = ("default", "private")


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:  # Nothing was stored yet, or the folder has just been removed.
        return
    yield from (folder + name for name in files if name and not fnmatch(name, PARTIALS))
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")


def put(storage: Storage, name: str, file: IO[bytes], size: int) -> None:
    """Store a file. An identical one is left alone, since the old site may still be serving it."""
    if storage.exists(name):
        with storage.open(name) as stored:
            if all(stored.read(BLOCK) == file.read(BLOCK) for _ in range(0, size + 1, BLOCK)):
                return
        storage.delete(name)
        file.seek(0)
    content = File(file, name)
    content.size = size
    storage.save(name, content)
