import os
import time
from io import StringIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.core.management import call_command
from django.db import connection

from games.jobs.sweeping import sweep
from gwap.backups.restoring import store_secret
from gwap.backups.saving import names_in

LEFT, IN_USE = (f".{digit * 32}.partial" for digit in "ab")


@pytest.fixture
def synced(monkeypatch):
    """The inode of each file or folder that was synced, and a file's size at that moment."""
    found, fsync = {}, os.fsync

    def record(descriptor):
        status = os.fstat(descriptor)
        found[status.st_ino] = status.st_size
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", record)
    return found


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def make_old(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - 25 * 3600,) * 2)
    return path


def test_a_stored_file_and_its_new_folders_are_on_the_disk(settings, synced):
    path = settings.MEDIA_ROOT / storages["default"].save("a/b/c.txt", ContentFile(b"whole"))
    assert synced[path.stat().st_ino] == 5
    assert {folder.stat().st_ino for folder in path.parents[:3]} <= synced.keys()
    assert names(settings.MEDIA_ROOT) == ["a"]


def test_a_file_that_cannot_be_synced_is_not_stored(settings, monkeypatch):
    def fail(_):
        raise OSError("no space")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="no space"):
        storages["default"].save("a/b.txt", ContentFile(b"whole"))
    assert names(settings.MEDIA_ROOT) == []


@pytest.mark.django_db
def test_a_sweep_removes_only_what_killed_processes_left(settings, tmp_path):
    settings.SCRATCH_DIR, media = tmp_path / "writing", settings.MEDIA_ROOT
    make_old(media / LEFT)
    make_old(media / "mine.partial")
    make_old(make_old(settings.SCRATCH_DIR / "dead" / "file").parent)
    (media / IN_USE).touch()
    (settings.SCRATCH_DIR / "busy").mkdir()
    sweep()
    assert names(media) == [IN_USE, "mine.partial"]
    assert names(settings.SCRATCH_DIR) == ["busy"]
    assert list(names_in(storages["default"])) == ["mine.partial"]


@pytest.mark.django_db
def test_a_backup_is_on_the_disk_with_no_leftover_and_no_warning(tmp_path, synced):
    folder = make_old(tmp_path / "backups" / LEFT).parent
    with connection.cursor() as cursor:  # as an import does, which gives SQLite a new table
        cursor.execute("ANALYZE tasks_task")
    call_command("backup", str(path := folder / "site.tar"), stderr=(warnings := StringIO()))
    assert synced[path.stat().st_ino] == path.stat().st_size
    assert folder.stat().st_ino in synced
    assert (names(folder), warnings.getvalue()) == (["site.tar"], "")


def test_a_restore_keeps_both_keys_private(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    store_secret("new")
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.glob("secret*")}
    assert modes == {"secret": 0o600, "secret.before-restore": 0o600}
