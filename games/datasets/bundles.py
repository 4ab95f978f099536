"""The bundle: one ZIP with the tables, what describes them, and their checksums."""

import json
from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.utils import timezone

from games.datasets.answers import last_round
from games.datasets.bundle_tables import shared_game, shared_tables, shared_tasks
from games.datasets.croissant import croissant
from games.datasets.data_card import data_card
from games.datasets.labels import Tick
from games.datasets.links import write_linked_data
from games.datasets.models import Publication
from games.design.settings_file import dump_settings
from games.files.downloads import is_address
from games.inference.state import Status
from games.tables.writing import WRITERS, Cell, Spool, Table
from games.tasks.items import ITEM_KINDS

CHUNK = 1 << 20
# Files of other types are compressed already.
PACKED = (".csv", ".geojson", ".jsonld", ".json", ".md", ".toml", "SUMS")


class Archive:
    """A ZIP that keeps its files' checksums."""

    def __init__(self, zipped: ZipFile, scratch: Path) -> None:
        self.zipped, self.scratch, self.now = zipped, scratch, timezone.now()
        self.sums: dict[str, str] = {}

    def add(self, name: str, source: IO[bytes]) -> None:
        entry, digest = ZipInfo(name, self.now.timetuple()[:6]), sha256()
        entry.compress_type = ZIP_DEFLATED if name.endswith(PACKED) else ZIP_STORED
        entry.external_attr = 0o100644 << 16
        with source, self.zipped.open(entry, "w", force_zip64=True) as target:
            while chunk := source.read(CHUNK):
                digest.update(chunk)
                target.write(chunk)
        self.sums[name] = digest.hexdigest()

    def add_text(self, name: str, text: str) -> None:
        self.add(name, BytesIO(text.encode()))

    def add_table(self, name: str, table: Table) -> int:
        rows = WRITERS[name.rpartition(".")[2]](table, self.scratch)
        self.add(name, self.scratch.open("rb"))
        return rows


def bundle_steps(publication: Publication) -> int:
    """How many ticks `write_bundle` makes."""
    game, tables = publication.game, shared_tables(publication)
    header = tables["labels"].header
    passes = 1 + ("links" in tables) + game.kind.has_links
    passes += len(media_folders(publication).keys() & header)
    return passes * shared_tasks(game).count() + last_round(game)


def write_bundle(publication: Publication, path: Path, tick: Tick) -> int:
    """Call it in a snapshot. Returns the number of tasks."""
    game, tables = shared_game(publication), shared_tables(publication, tick)
    with ZipFile(path, "w") as zipped, TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        archive = Archive(zipped, Path(folder, "part"))
        rows = {}
        for what, table in tables.items():
            with TemporaryFile(dir=folder) as file:
                spooled = table._replace(rows=Spool(table.rows, file))
                for format in ["parquet", "csv", *["geojson"] * has_places(table)]:
                    rows[what] = archive.add_table(f"{what}.{format}", spooled)
        if game.kind.has_links:
            write_linked_data(game, shared_tasks(game), archive.scratch, tick)
            archive.add("links.jsonld", archive.scratch.open("rb"))
        folders = {}
        for column, name in media_folders(publication).items():
            if column in tables["labels"].header:
                labels = shared_tables(publication, tick)["labels"]
                folders[name] = add_media(archive, labels, column, name)

        archive.add_text("settings.toml", dump_settings(game))
        metadata = croissant(publication, tables, archive.sums)
        archive.add_text("croissant.json", json.dumps(metadata, indent=2, ensure_ascii=False))
        files = [name for name in archive.sums if "/" not in name]
        archive.add_text("README.md", data_card(publication, tables, rows, files, folders))
        sums = "".join(f"{digest}  {name}\n" for name, digest in archive.sums.items())
        archive.add_text("SHA256SUMS", sums)
    return rows["labels"]


def has_places(table: Table) -> bool:
    return dict(zip(table.header, table.types, strict=True)).get("lat") is float


def media_folders(publication: Publication) -> dict[str, str]:
    """By the column of the labels that names their files."""
    others = {f"{kind.name}_file": kind.name for kind in ITEM_KINDS.values() if kind.has_file}
    return {"image_file": "images", **others} if publication.media else {}


def add_media(archive: Archive, labels: Table, column: str, folder: str) -> int:
    """As Hugging Face's folder loaders want it. Linked images stay on their own sites."""
    at = labels.header.index(column)

    def rows() -> Iterator[list[Cell]]:
        for row in labels.rows:
            task, label, status, name = *row[:3], str(row[at] or "")
            if not name or is_address(name):
                continue
            if f"{folder}/{name}" not in archive.sums:
                try:
                    archive.add(f"{folder}/{name}", default_storage.open(name))
                except FileNotFoundError:
                    raise OSError(f"the file of task {task!r} is missing from the media") from None
            yield [name, task, label if status == Status.SOLVED else None, status]

    table = Table(["file_name", "task", "label", "status"], rows(), [str] * 4)
    return archive.add_table(f"{folder}/metadata.parquet", table)
