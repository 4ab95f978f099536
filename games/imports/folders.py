"""A source with no table. Each file is a task, and its folder may give its label."""

from collections.abc import Collection
from pathlib import PurePosixPath

from games.imports.file_access import Archive, Folder
from games.imports.sources import Options, Source, SourceRow
from games.tables.errors import Advice, Note, SourceError
from games.tables.names import fold
from games.tasks.images import IMAGE_SUFFIXES
from games.tasks.items import ITEM_KINDS, Files, ItemError, ItemKind

UNLABELLED = {"unlabelled", "unlabeled", "unsorted"}


def kind_of_file(name: str) -> ItemKind | None:
    suffix = PurePosixPath(name).suffix.lower()
    return next((kind for kind in ITEM_KINDS.values() if suffix in kind.suffixes), None)


def read_files(files: Folder | Archive, labels: Collection[str], options: Options) -> Source:
    if options.columns or options.encoding or options.sheet:
        raise SourceError("Files without a table have no columns, no sheet and no encoding.")
    if options.needs_candidates:
        raise SourceError("This game's tasks need candidates, so list the files in a table.")
    source = Source(files)
    rows = []
    for name in files.walk(lambda name, cause: source.reject(SourceRow(name), cause)):
        try:
            rows.append(_read_file(name, files))
        except ItemError as error:  # The row is named for the file, so the cause need not name it.
            source.reject(SourceRow(name), error.cause)
    parents = {PurePosixPath(row.name).parent for row in rows}
    known = {fold(label) for label in labels}
    if not known:
        if nested := sorted(parent for parent in parents if len(parent.parts) > 1):
            raise SourceError(
                f"Folders such as {nested[0]} are nested, so it is not clear which are labels.",
                Advice("Name the labels", ["labels"]),
            )
        known = {fold(parent.name) for parent in parents} - UNLABELLED

    open_folders = set()
    for row in rows:
        parent = PurePosixPath(row.name).parent
        truths = {fold(part): part for part in parent.parts if fold(part) in known}
        if len(truths) > 1:
            source.reject(row, f"it is under several labels: {', '.join(truths.values())}")
            continue
        if truths:
            row.truth = row.cells = truths.popitem()[1].strip()
            source.columns = [source.truth_column]
        elif parent.parts and fold(parent.parts[0]) not in UNLABELLED:
            open_folders.add(str(parent))
        source.rows.append(row)
    if open_folders:
        listed = ", ".join(sorted(open_folders)[:10]) + (", ..." if len(open_folders) > 10 else "")
        source.notes.append(
            Note(f"These folders name no label, so their images are open: {listed}.")
        )
    return source


def _read_file(name: str, files: Files) -> SourceRow:
    row, suffix = SourceRow(name), PurePosixPath(name).suffix
    if suffix.lower() in IMAGE_SUFFIXES:
        row.image = name
    elif kind := kind_of_file(name):
        row.items = {kind.name: kind.read({kind.columns[0]: name}, files)}
    else:
        known = "image, audio or video, such as JPEG, MP3 or MP4"
        raise ItemError(f"{suffix} is not a known kind of {known}")
    row.check()
    return row
