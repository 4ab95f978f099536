"""Writing a backup. Files are read through the Storage API alone, since they may be on S3."""

import json
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.core.files.storage import Storage, storages
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from games.db.transactions import snapshot
from games.files.disk import PARTIALS
from gwap.backups import archive, schema, tables
from gwap.backups.archive import BackupError


def back_up(path: Path) -> tuple[Counter[str], list[str]]:
    """Returns how many rows and files it holds, and the tables that belong to no installed app."""
    with archive.writing(path) as writer:
        with snapshot():
            rows, foreign = save_database(writer)
        # A file is stored before any row names it, so listing files last misses none.
        stored = sum(save_files(writer, alias) for alias in archive.STORAGES)
    return Counter(rows=rows, files=stored), foreign


def save_database(writer: archive.Writer) -> tuple[int, list[str]]:
    loader = MigrationLoader(connection)
    if not (models := schema.tables_of(loader)):
        raise BackupError(f"There is no site in {connection.settings_dict['NAME']}.")
    for app, name in schema.unknown(loader, list(loader.applied_migrations)):
        # An unknown name below the app's latest is a part of a migration squashed long ago.
        if any(name > latest for _, latest in loader.graph.leaf_nodes(app)):
            raise BackupError(f"A newer release has migrated this database ({app}.{name}).")
    manifest = {
        "format": archive.FORMAT,
        "release": version("gwap"),
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "migrations": schema.history(loader),
        "tables": {
            table: {"columns": list(tables.fields_of(model)), "last_id": tables.last_id(model)}
            for table, model in models.items()
        },
    }
    writer.add(archive.MANIFEST, json.dumps(manifest, indent=1).encode())
    writer.add(archive.SECRET, settings.SECRET_KEY.encode())
    rows = 0
    for table, model in models.items():
        for number, (count, part) in enumerate(tables.dump(model)):
            writer.add(f"tables/{table}/{number}.json.gz", part)
            rows += count
    others = set(connection.introspection.table_names()) - {*models, schema.HISTORY}
    return rows, sorted(name for name in others if not name.startswith("sqlite_"))


def save_files(writer: archive.Writer, alias: str) -> int:
    count = 0
    for name in names_in(storages[alias]):
        if not archive.stays_inside(name):
            raise BackupError(f"The {alias} storage has a file that cannot be restored: {name!r}.")
        try:
            size, file = storages[alias].size(name), storages[alias].open(name)
        except FileNotFoundError:  # It was deleted after it was listed.
            continue
        with file:
            writer.add_file(f"files/{alias}/{name}", file, size)
        count += 1
    return count


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:  # Nothing was stored yet, or the folder has just been removed.
        return
    yield from (folder + name for name in files if name and not fnmatch(name, PARTIALS))
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")
