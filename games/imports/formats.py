"""What an import accepts, and which reader each source gets.

- A table: CSV, TSV, text, XLSX, XLS, ODS, JSON, JSON Lines, GeoJSON, COCO or Parquet.
- A folder or a ZIP of images, audio, video or text files, with or without tables that name them.
- The rows and files of an API request.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from games.imports.archives import DOS_CODE_PAGES, Archive
from games.imports.file_access import Folder, NoFiles
from games.imports.folder_tables import read_tables
from games.imports.folders import read_folders
from games.imports.sources import Layout, Options, Source, SourceRow
from games.imports.tables import Part, open_table, read_rows
from games.tables.names import fold
from games.tables.records import read_records
from games.tasks.items import ITEM_KINDS


def read_source(
    path: Path,
    labels: Collection[str] = (),
    options: Options | None = None,
    layout: Layout | None = None,
) -> Source:
    """Raises SourceError. `labels` are those that the game has or is given, if there are any."""
    options, layout = options or Options(), layout or Layout()
    if path.is_dir():
        return _read_many(Folder(path), labels, options, layout)
    if path.suffix.lower() == ".zip":
        return _read_archive(Archive(path, labels, options.encoding), labels, options, layout)
    files = NoFiles() if options.uploaded else Folder(path.parent)
    source = Source(files, options.link)
    read_rows(source, [open_table(path, path.name, files.find, options)], options, layout)
    return source


def read_request(records: list[dict[str, Any]], folder: Path, options: Options) -> Source:
    """Read an API request's tasks as a table, whose files are in a folder."""
    # With these columns always there, a missing value rejects its row and not the whole request.
    given = {fold(column) for record in records for column in record}
    needed = [] if given == {"id", "truth"} else ["text"]  # Those two can only update tasks.
    needed += ["candidates"] if options.needs_candidates else []
    needed += [c for kind in ITEM_KINDS.values() if given & {*kind.columns} for c in kind.columns]
    table = read_records("The request", lambda: enumerate(records, 1), more_columns=needed)
    source = Source(files := Folder(folder), options.link)
    read_rows(source, [Part("The request", table, files.find)], options, Layout())
    return source


def _read_archive(
    archive: Archive, labels: Collection[str], options: Options, layout: Layout
) -> Source:
    layout.has_text = bool(archive.name_encoding)
    if archive.name_encoding and options.encoding in ("cp437", *DOS_CODE_PAGES.values()):
        options = replace(options, encoding=None)  # It is meant for the names, and not for a table.
    source = _read_many(archive, labels, options, layout)
    if archive.name_encoding:
        source.note(f"The ZIP's names were read with the encoding {archive.name_encoding}.")
    return source


def _read_many(
    files: Folder | Archive, labels: Collection[str], options: Options, layout: Layout
) -> Source:
    source = Source(files, options.link)
    names = list(files.walk(lambda name, cause: source.reject(SourceRow(name), cause)))
    if not read_tables(source, files, names, options, layout):
        read_folders(source, files, names, labels, options, layout)
    return source
