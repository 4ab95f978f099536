import os
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage, storages
from django.core.management import call_command
from django.db import DataError, connection, transaction
from django.db.migrations.loader import MigrationLoader

from games.files.disk import replacing
from gwap.backups import archive, schema, tables
from gwap.backups.archive import BLOCK, BackupError

FILES_AT_ONCE = 16
# These tables have rows even in a site that was only migrated, started and looked at.
NOT_DATA = {
    "auth_permission",
    "django_content_type",
    "django_session",
    "jobs_job",
    "studio_setuptoken",
}


def restore(path: Path, keep_secret: bool = False) -> Counter[str]:
    """Returns how many rows and files it held."""
    manifest, secret = archive.check(path)
    new_secret = not keep_secret and secret != settings.SECRET_KEY
    if new_secret and os.environ.get("GWAP_SECRET_KEY"):
        raise BackupError(
            "GWAP_SECRET_KEY is not the key of the site that was backed up. Set it to what "
            f"`tar -xOf {path} secret` prints. Or add --keep-secret: then every player is signed "
            "out, guests lose their points, and workers get new pseudonyms in exports."
        )
    migrations = [(app, name) for app, name in manifest["migrations"]]
    # Checks are disabled first, because SQLite ignores that inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        loader = MigrationLoader(connection)
        refuse_unknown(loader, migrations, manifest)
        refuse_data(old := schema.tables_of(loader))
        models = schema.rebuild(old, migrations)
        counts = Counter(rows=load_tables(path, manifest["tables"], models), files=load_files(path))
        if new_secret:
            store_secret(secret)
    call_command("migrate", verbosity=0, skip_checks=True)
    with connection.cursor() as cursor:  # Dealing is quick only if the planner knows the sizes.
        cursor.execute("ANALYZE tasks_task" if connection.vendor == "sqlite" else "ANALYZE")
    return counts


def refuse_unknown(loader: MigrationLoader, keys: list[schema.Key], manifest: Any) -> None:
    unknown = schema.unknown(loader, keys)
    for app, name in unknown:
        if app in apps.app_configs:
            raise archive.newer_release(manifest, f", with the migration {app}.{name}")
    if unknown:
        labels = ", ".join(sorted({app for app, _ in unknown}))
        raise BackupError(
            f"This backup (gwap {manifest['release']}) needs apps that are not installed: "
            f"{labels}. Add your own to GWAP_APPS. For others, upgrade."
        )


def refuse_data(models: schema.Tables) -> None:
    used = [name for name in models.keys() - NOT_DATA if models[name]._base_manager.exists()]
    if used:
        raise BackupError(
            f"This site has data already, in {', '.join(sorted(used)[:3])}. "
            "Set GWAP_DATA_DIR to a new folder, or DATABASE_URL to a new database."
        )


def load_tables(path: Path, saved: dict[str, Any], models: schema.Tables) -> int:
    for table in sorted({*saved, *models}):
        columns = tables.fields_of(models[table]) if table in models else ()
        if set(columns) != set(saved[table]["columns"] if table in saved else ()):
            raise BackupError(f"A migration was rewritten since this backup: {table} differs.")
    rows = 0
    with tables.keys_checked_in_bulk(list(models)), connection.cursor() as cursor:
        for table in models:  # The backup also has the rows that migrations have just added.
            cursor.execute(f"DELETE FROM {tables.quoted(table)}")
        for member, file in archive.members(path):
            match member.name.split("/"):
                case "tables", table, _:
                    try:
                        rows += tables.load(models[table], saved[table]["columns"], file.read())
                    except DataError as error:
                        raise BackupError(f"The database refuses {table}: {error}") from error
                case "files", *_:
                    break
    for table, model in models.items():
        tables.set_last_id(model, saved[table]["last_id"])
    return rows


def load_files(path: Path) -> int:
    """Small files are stored many at once, since each waits for the disk or the bucket."""
    count = 0
    storing: deque[Future[None]] = deque()
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        for member, file in archive.members(path):
            match member.name.split("/", 2):
                case "files", alias, name if alias in archive.STORAGES:
                    put = partial(store_file, storages[alias], name, size=member.size)
                    if member.size > BLOCK:
                        put(file)
                    else:
                        storing.append(pool.submit(put, BytesIO(file.read())))
                    count += 1
            if len(storing) > FILES_AT_ONCE:
                storing.popleft().result()
    for stored in storing:
        stored.result()
    return count


def store_file(storage: Storage, name: str, file: IO[bytes], size: int) -> None:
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


def store_secret(secret: str) -> None:
    """Replace the secret key, but keep a copy: a site on another database may depend on it."""
    for name, key in ("secret.before-restore", settings.SECRET_KEY), ("secret", secret):
        with replacing(settings.DATA_DIR / name) as file:
            file.chmod(0o600)
            file.write_text(key)
