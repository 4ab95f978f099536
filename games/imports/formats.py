"""What an import accepts, and which reader each source gets.

- A table: CSV, TSV, delimited text, XLSX, XLS, ODS, JSON, JSON Lines or Parquet.
- A folder of images, audio or video.
- A ZIP of such files, with or without a table that names them.
- The rows and files of an API request.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from games.imports.file_access import Archive, Folder, NoFiles
from games.imports.folders import kind_of_file, read_files
from games.imports.sources import NO_TABLE, Layout, Options, Source, SourceRow
from games.imports.tables import read_rows, read_table_file
from games.tables.errors import Advice, SourceError
from games.tables.names import fold
from games.tables.reading import SUFFIXES
from games.tables.records import read_records
from games.tasks.images import IMAGE_SUFFIXES
from games.tasks.items import ITEM_KINDS, ItemError


def read_source(
    path: Path,
    labels: Collection[str] = (),
    options: Options | None = None,
    layout: Layout | None = None,
) -> Source:
    """Raises SourceError. `labels` are those that the game has or is given, if there are any."""
    options, layout = options or Options(), layout or Layout()
    if path.is_dir():
        return read_files(Folder(path), labels, options)
    if path.suffix.lower() == ".zip":
        return _read_archive(Archive(path, labels), labels, options, layout)
    files = NoFiles() if options.uploaded else Folder(path.parent)
    return read_table_file(path, files, options, layout)


def read_request(records: list[dict[str, Any]], files: Path, options: Options) -> Source:
    """Read an API request's tasks as a table, whose files are in a folder."""
    # With these columns always there, a missing value rejects its row and not the whole request.
    needed = ["id", "text", *(["candidates"] if options.needs_candidates else [])]
    given = {fold(column) for record in records for column in record}
    needed += [c for kind in ITEM_KINDS.values() if given & {*kind.columns} for c in kind.columns]
    table = read_records("The request", lambda: enumerate(records, 1), more_columns=needed)
    return read_rows(table, "The request", Folder(files), options, Layout())


def _read_archive(
    archive: Archive, labels: Collection[str], options: Options, layout: Layout
) -> Source:
    suffixes = {name: PurePosixPath(name).suffix.lower() for name in archive.entries}
    tables = [name for name, suffix in suffixes.items() if suffix in SUFFIXES]
    # A .txt file is offered as a table, but never chosen unasked: it may well be a README.
    layout.tables = [*tables, *(name for name, suffix in suffixes.items() if suffix == ".txt")][:50]
    listed = f"Tables found: {', '.join(layout.tables) or 'none'}."
    if len(tables) > 1 and not options.table:
        raise SourceError(
            f"The ZIP holds several tables. {listed}", Advice("Choose one", ["table"])
        )
    layout.table = name = options.table or (tables[0] if tables else NO_TABLE)
    if name == NO_TABLE:
        return read_files(archive, labels, options)
    if name not in archive.entries:
        raise SourceError(f"The ZIP holds no table {name!r}. {listed}")
    with TemporaryDirectory() as scratch:
        copy = archive.copy_table(name, Path(scratch))
        try:
            source = read_table_file(copy, archive, options, layout)
        except SourceError as error:
            error.advice += (Advice("To ignore the table, choose none", ["table"]),)
            raise
    # Any image or recording that no row names is listed as rejected.
    used = {name}
    for row in source.rows:
        cells = source.data(row)
        kinds = (ITEM_KINDS[kind] for kind in row.items)
        paths = [cells.get(layout.roles[k.columns[0]], row.name) for k in kinds if k.has_file]
        for path in (row.image, *paths):
            with suppress(ItemError):
                used.add(archive.find(path))
    for other in archive.walk(lambda name, cause: source.reject(SourceRow(name), cause)):
        kind = kind_of_file(other)
        if other not in used and (kind or suffixes[other] in IMAGE_SUFFIXES):
            what = kind.name if kind else "image"
            source.reject(SourceRow(other), f"no usable row of {name} names this {what}")
    return source
