"""The container: a plain tar file that starts with a manifest and ends with a checksum.

It is not a ZIP, whose index would grow in memory with the number of images.
"""

import hashlib
import json
import tarfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from games.files.disk import remove_abandoned, replacing

FORMAT = 1  # Every later release must still read every earlier format.
MANIFEST, SECRET, CHECKSUM = "manifest.json", "secret", "sha256"
STORAGES = ("default", "private")  # A backup holds the files of these.
BLOCK = 1 << 20


class BackupError(Exception):
    """Says what stops a backup or a restore."""


class HashingFile:
    """Passes on what is written, and keeps its checksum."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.digest, self.tell = file, hashlib.sha256(), file.tell

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        return self.file.write(data)


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        out: Any = HashingFile(file)
        self.digest = out.digest
        self.tar: Any = tarfile.TarFile(mode="w", fileobj=out, encoding="utf-8")

    def add(self, name: str, content: bytes) -> None:
        self.add_file(name, BytesIO(content), len(content))

    def add_file(self, name: str, file: IO[bytes], size: int) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = size, 0o600, int(time.time())
        self.tar.addfile(member, file)
        self.tar.members.clear()  # tarfile would keep every member in memory.


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    remove_abandoned(path.resolve().parent)
    with replacing(path) as partial:
        partial.chmod(0o600)
        with partial.open("wb", buffering=BLOCK) as file:
            yield (writer := Writer(file))
            writer.add(CHECKSUM, writer.digest.hexdigest().encode())
            writer.tar.close()


def members(path: Path) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    tar: Any
    with tarfile.open(path, "r:", encoding="utf-8") as tar:
        while member := tar.next():
            tar.members.clear()
            if not member.isreg() or not stays_inside(member.name):
                raise BackupError(f"{path} holds {member.name!r}, which no backup does.")
            yield member, tar.extractfile(member)
            if member.name == CHECKSUM:  # Anything after it is unchecked, so it is not read.
                return


def stays_inside(name: str) -> bool:
    return not {"", ".", ".."} & set(name.replace("\\", "/").split("/"))


def check(path: Path) -> tuple[dict[str, Any], str]:
    """Verify the checksum, and return the manifest and the secret key."""
    manifest, secret = None, ""
    try:
        for member, file in members(path):
            if not manifest:
                if member.name != MANIFEST:
                    break
                manifest = json.load(file)
                if manifest["format"] > FORMAT:
                    raise newer_release(manifest)
            elif member.name == SECRET:
                secret = file.read().decode()
            elif member.name == CHECKSUM and file.read() == digest(path, member.offset):
                return manifest, secret
    except (tarfile.TarError, ValueError, KeyError, TypeError):
        pass
    raise BackupError(f"{path} is damaged, cut short, or not made by `gwap backup`.")


def digest(path: Path, size: int) -> bytes:
    found = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, size, BLOCK):
            found.update(file.read(min(BLOCK, size - start)))
    return found.hexdigest().encode()


def newer_release(manifest: dict[str, Any], detail: str = "") -> BackupError:
    return BackupError(
        f"This backup is from a newer release (gwap {manifest['release']}{detail}). "
        "Upgrade, then restore it."
    )
