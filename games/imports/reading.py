"""Reading whichever source a path holds. Nothing here touches the database."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from games.imports.containers import Archive, ArchiveError, Folder
from games.imports.folders import IMAGE_SUFFIXES, kind_of_file, read_files
from games.imports.sources import NO_TABLE, Item, Layout, Options, Source, SourceError
from games.imports.tables import read_rows
from games.tables.reading import SUFFIXES, TableError
from games.tasks.images import ImageError
from games.tasks.items import ITEM_KINDS


def read_source(
    path: Path,
    labels: Collection[str] = (),
    options: Options | None = None,
    layout: Layout | None = None,
) -> Source:
    """`labels` are those already decided."""
    options, layout = options or Options(), layout or Layout()
    try:
        if path.is_dir():
            return read_files(Folder(path), labels, options)
        if path.suffix.lower() == ".zip":
            return _read_archive(Archive(path, labels), labels, options, layout)
        return read_rows(path, None if options.uploaded else Folder(path.parent), options, layout)
    except (TableError, ArchiveError) as error:
        raise SourceError(str(error)) from None


def _read_archive(
    archive: Archive, labels: Collection[str], options: Options, layout: Layout
) -> Source:
    suffixes = {name: PurePosixPath(name).suffix.lower() for name in archive.entries}
    sure = [name for name, suffix in suffixes.items() if suffix in SUFFIXES]
    layout.tables = [*sure, *(name for name, suffix in suffixes.items() if suffix == ".txt")][:50]
    listed = f"Tables found: {', '.join(layout.tables) or 'none'}."
    if len(sure) > 1 and not options.table:
        raise SourceError(f"The ZIP holds several tables. {listed} Choose one with --table.")
    layout.table = name = options.table or (sure[0] if sure else NO_TABLE)
    if name == NO_TABLE:
        return read_files(archive, labels, options)
    if name not in archive.entries:
        raise SourceError(f"The ZIP holds no table {name!r}. {listed}")
    with TemporaryDirectory() as scratch:
        copy = archive.copy_table(name, Path(scratch))
        try:
            source = read_rows(copy, archive, options, layout)
        except (SourceError, TableError) as error:
            cause = str(error).replace(copy.name, name, 1)
            raise SourceError(f"{cause} To ignore the table, choose none with --table.") from None
    used = {name}
    for item in source.items:
        cells = source.data(item)
        kinds = (ITEM_KINDS[kind] for kind in item.parts or ())
        paths = [cells.get(layout.roles[k.columns[0]], item.name) for k in kinds if k.has_file]
        for path in (item.image, *paths):
            with suppress(ImageError):
                used.add(archive.find(path))
    for other in archive.walk(lambda name, cause: source.reject(Item(name), cause)):
        kind = kind_of_file(other)
        if other not in used and (kind or suffixes[other] in IMAGE_SUFFIXES):
            what = kind.name if kind else "image"
            source.reject(Item(other), f"no usable row of {name} names this {what}")
    return source
