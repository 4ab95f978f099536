"""Temporary folders for jobs, and the removal of what killed processes left."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages

from games.files.disk import remove_abandoned
from games.jobs.queue import periodic


@contextmanager
def scratch_folder() -> Iterator[Path]:
    settings.SCRATCH_DIR.mkdir(exist_ok=True)
    remove_abandoned(settings.SCRATCH_DIR, "*")  # The sweep may run on another machine.
    with TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        yield Path(folder)


@periodic
def remove_leftovers() -> None:
    remove_abandoned(settings.SCRATCH_DIR, "*")
    for storage in storages["default"], storages["private"]:
        if isinstance(storage, FileSystemStorage):
            remove_abandoned(Path(storage.location))
