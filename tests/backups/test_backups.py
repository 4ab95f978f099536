import json
import resource
import shutil
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import InMemoryStorage

from gwap.backups import archive, restoring, saving
from tests.services import Site, postgres_server
from tests.site.test_deploying import bucket  # noqa: F401 (a fixture)

ROOT = Path(__file__).parents[2]
MODELS = """
from django.db import models

class Note(models.Model):
    author = models.ForeignKey("auth.User", models.CASCADE, null=True)
    text = models.TextField()
    data = models.JSONField(null=True)
    at = models.DateTimeField(null=True)
    span = models.DurationField(null=True)
    raw = models.BinaryField(null=True)
    price = models.DecimalField(max_digits=5, decimal_places=2, null=True)
    token = models.UUIDField(null=True)
"""
RENAMING = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("notes", "0001_initial")]
    operations = [
        migrations.RenameField("note", "text", "body"),
        migrations.RunSQL("UPDATE notes_note SET body = 'migrated ' || body"),  # with no way back
    ]
"""


def site_in(folder, apps, migrated=False, **variables):
    return Site(folder, migrated, GWAP_APPS="notes", PYTHONPATH=f"{ROOT}:{apps}", **variables)


def call(site, function, *args):
    return site.python(f"from tests.backups.sites import {function}; {function}(*{args!r})")


def describe(site):
    return json.loads(call(site, "describe"))


def refusal(site, *args):
    done = site.run(*args, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A played site on SQLite with an app of its own, and its backup."""
    folder = tmp_path_factory.mktemp("old")
    (folder / "notes").mkdir()
    (folder / "notes/models.py").write_text(MODELS)
    (folder / "notes/__init__.py").touch()
    site = site_in(folder / "site", folder, migrated=True)
    site.run("makemigrations", "notes", "--skip-checks")
    site.apps, site.file = folder, folder / "site.tar"
    site.credentials = json.loads(call(site, "fill"))
    site.run("backup", site.file)
    site.description = describe(site)
    return site


def rewritten(source, path, extra=None, **manifest):
    """A copy with a right checksum."""
    with archive.writing(path) as writer:
        for member, file in archive.members(source):
            if member.name == archive.MANIFEST:
                writer.add(member.name, json.dumps(json.load(file) | manifest).encode())
            elif member.name != archive.CHECKSUM:
                writer.add(member.name, file.read())
        if extra:
            writer.add(extra, b"x")
    return path


def test_a_site_moves_to_postgres_and_back_and_play_goes_on(old, tmp_path):
    assert old.file.stat().st_mode & 0o777 == 0o600
    assert all(old.description[part] for part in ("media", "private", "notes.Note", "api.Key"))
    with postgres_server(migrated=False) as url:
        moved = site_in(tmp_path / "moved", old.apps, DATABASE_URL=url)
        moved.run("restore", old.file)
        assert describe(moved) == old.description
        moved.run("backup", tmp_path / "moved.tar")
        call(moved, "play_on", *old.credentials)
        check_backup_during_play(moved, site_in(tmp_path / "busy", old.apps))
    back = site_in(tmp_path / "back", old.apps)
    back.run("restore", tmp_path / "moved.tar")
    assert describe(back) == old.description
    assert (back.folder / "secret").stat().st_mode & 0o777 == 0o600
    call(back, "play_on", *old.credentials)
    check_backup_during_play(back, site_in(tmp_path / "busy-too", old.apps))


def check_backup_during_play(site, copy):
    path = str(copy.folder.with_suffix(".tar"))
    rounds = int(call(site, "back_up_during_play", path).split()[-1])
    copy.run("restore", path)
    assert len(describe(copy)["rounds.Round"]) < rounds - 20


def test_a_later_release_migrates_the_backup_and_an_earlier_one_refuses_its_own(old, tmp_path):
    shutil.copytree(old.apps / "notes", tmp_path / "notes")
    (tmp_path / "notes/models.py").write_text(MODELS.replace("text =", "body ="))
    (tmp_path / "notes/migrations/0002_body.py").write_text(RENAMING)
    later = site_in(tmp_path / "later", tmp_path, migrated=True)
    later.run("squashmigrations", "notes", "0002", "--noinput", "--skip-checks")
    later.run("migrate", "--skip-checks")
    later.run("restore", old.file)
    assert later.python("print(Note.objects.get().body)").startswith("migrated tab")
    later.run("backup", tmp_path / "later.tar")
    error = refusal(site_in(tmp_path / "earlier", old.apps), "restore", tmp_path / "later.tar")
    assert "newer release" in error
    assert "notes.0002_body" in error


def test_a_refused_or_failed_restore_changes_nothing(old, tmp_path):
    assert "has data already" in refusal(old, "restore", old.file)
    plain = Site(tmp_path / "plain", migrated=False)
    assert "not installed: notes" in refusal(plain, "restore", old.file)

    site = site_in(tmp_path / "site", old.apps, GWAP_SECRET_KEY="another")
    assert "--keep-secret" in refusal(site, "restore", old.file)
    (tmp_path / "cut.tar").write_bytes(old.file.read_bytes()[:-20_000])
    assert "cut short" in refusal(site, "restore", tmp_path / "cut.tar")
    (site.folder / "media").write_text("in the way")  # found only once the rows are loaded
    assert "Cannot restore" in refusal(site, "restore", old.file, "--keep-secret")
    assert "There is no site" in refusal(site, "backup", tmp_path / "none.tar")
    (site.folder / "media").unlink()

    site.run("restore", old.file, "--keep-secret")
    found = describe(site)
    assert found["live answers"] != old.description["live answers"]
    assert found["rounds.Card"] == old.description["rounds.Card"]


def test_a_backup_that_fails_leaves_the_last_one(old, tmp_path):
    (path := tmp_path / "site.tar").write_text("yesterday's")
    room = old.file.stat().st_size // 2
    done = subprocess.run(
        [*old.command, "backup", path],
        env=old.env,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert b"File too large" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["yesterday's"]


def test_any_cut_or_changed_byte_is_noticed(old, tmp_path):
    whole, path = old.file.read_bytes(), tmp_path / "bad.tar"
    with tarfile.open(fileobj=BytesIO(whole)) as tar:
        end = tar.getmember(archive.CHECKSUM).offset
    for at in range(0, end, end // 60):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            path.write_bytes(content)
            with pytest.raises(archive.BackupError):
                archive.check(path)


@pytest.mark.parametrize("name", ["files/default/../x", "/x", "files/private//x", "files/..\\x"])
def test_a_path_cannot_leave_its_folder(old, tmp_path, name):
    with pytest.raises(archive.BackupError, match="which no backup does"):
        archive.check(rewritten(old.file, tmp_path / "bad.tar", name))


def test_a_newer_format_is_refused(old, tmp_path):
    newer = rewritten(old.file, tmp_path / "new.tar", format=archive.FORMAT + 1, release="9.0")
    with pytest.raises(archive.BackupError, match=r"newer release \(gwap 9.0"):
        archive.check(newer)


def test_a_file_left_cut_short_is_replaced():
    storage = InMemoryStorage()
    storage.save("a/b/c.jpg", ContentFile(b"who"))
    restoring.store_file(storage, "a/b/c.jpg", BytesIO(b"whole"), 5)
    assert [(n, storage.open(n).read()) for n in saving.names_in(storage)] == [
        ("a/b/c.jpg", b"whole")
    ]


def test_files_go_into_a_bucket_and_come_out_the_same(old, bucket, tmp_path):  # noqa: F811
    def stored(path):
        return {m.name: file.read() for m, file in archive.members(path) if "files/" in m.name}

    site = site_in(tmp_path / "site", old.apps, **bucket.env)
    site.run("restore", old.file, "--keep-secret")
    site.run("backup", tmp_path / "bucket.tar")
    assert len(bucket.stored()) == len(stored(old.file)) == 4
    assert stored(tmp_path / "bucket.tar") == stored(old.file)
