"""A source with no table. Each file is a task, and its folder may give its label."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from games.imports.archives import Archive
from games.imports.file_access import Folder, suffix_of
from games.imports.guesses import check_folder_names, is_split
from games.imports.sources import (
    MAX_TEXT,
    Layout,
    Options,
    Source,
    SourceRow,
    is_media,
    kind_of_file,
)
from games.tables.errors import Advice, Note, SourceError, some_of
from games.tables.names import fold
from games.tables.text_files import encoding_of, text_lines
from games.tasks.images import IMAGE_SUFFIXES
from games.tasks.items import ItemError

UNLABELLED = {"unlabelled", "unlabeled", "unsorted"}
NOT_TASKS = ("readme", "license", "licence")  # Text files are called so in many a data set.


def read_folders(
    source: Source,
    files: Folder | Archive,
    names: Sequence[str],
    labels: Collection[str],
    options: Options,
    layout: Layout,
) -> None:
    if options.columns or options.sheet or options.header_row is not None or options.row_numbers:
        raise SourceError("Files without a table have no rows, no columns and no sheet.")
    if options.needs_candidates:
        raise SourceError("This game's tasks need candidates, so list the files in a table.")
    has_media = any(map(is_media, names))
    texts = [] if has_media else [name for name in names if is_text(name)]
    rows = [*_text_rows(source, files, texts, options)]
    rows += media_rows(source, sorted({*names} - {*texts}))
    folders = {PurePosixPath(row.name).parent.parts for row in rows} - {()}
    layout.has_folders = bool(folders)
    layout.has_text |= bool(texts)
    if options.folder_labels is False:
        source.rows += rows
    elif labels:
        _label_by_folder(source, rows, {fold(label) for label in labels})
    else:
        _label_by_folder(source, rows, _guess_labels(folders, bool(options.folder_labels)))


def media_rows(source: Source, names: Sequence[str]) -> Iterator[SourceRow]:
    for name in names:
        row = SourceRow(name, paths=(name,), named_for_file=True)
        try:
            if suffix_of(name) in IMAGE_SUFFIXES:
                row.image = name
            elif kind := kind_of_file(name):
                row.items = {kind.name: kind.read({kind.columns[0]: name}, source.files)}
            else:
                known = "image, audio or video, such as JPEG, MP3 or MP4"
                raise ItemError(f"{suffix_of(name)} is not a known kind of {known}")
            row.check()
        except ItemError as error:  # The row is named for the file, so the cause need not name it.
            source.reject(row, error.cause)
        else:
            yield row


def is_text(name: str) -> bool:
    return suffix_of(name) == ".txt" and not fold(PurePosixPath(name).name).startswith(NOT_TASKS)


def _text_rows(
    source: Source, files: Folder | Archive, names: Sequence[str], options: Options
) -> Iterator[SourceRow]:
    notes: list[Note] = []
    for name in names:
        row = SourceRow(name, paths=(name,), named_for_file=True)
        try:
            with files.on_disk(name) as path:
                if path.stat().st_size > 4 * MAX_TEXT:  # A character takes up to four bytes.
                    raise ItemError(f"its text is longer than {MAX_TEXT:,} characters")
                found = encoding_of(path, options.encoding, 4 * MAX_TEXT, notes)
                row.text = "".join(text_lines(path, found)).strip()
            if "\0" in row.text:
                raise ItemError("it holds a NUL character")
            row.check()
        except ItemError as error:
            source.reject(row, error)
        except SourceError as error:
            source.reject(row, error.text.rstrip("."))
        else:
            if options.allowance:
                options.allowance.take(row.text)
            yield row
    source.notes += notes[:1]  # One file is enough to show how the encoding was guessed.


def _guess_labels(folders: set[tuple[str, ...]], confirmed: bool) -> set[str]:
    """The folded names of the folders that are labels, for a game that has none yet."""
    if any(len(parts) > 1 for parts in folders):  # Data sets come as train/cat and test/cat.
        folders = {parts[1:] if is_split(parts[0]) else parts for parts in folders} - {()}
    folders = {parts for parts in folders if fold(parts[0]) not in UNLABELLED}
    if nested := sorted(parts for parts in folders if len(parts) > 1):
        raise SourceError(
            f"Folders such as {'/'.join(nested[0])} are nested, so it is not clear which are "
            "labels.",
            Advice("Name the labels", ["labels"]),
            Advice("Or say that they are no labels", ["no-folder-labels"]),
        )
    names = sorted(name for (name,) in folders)
    if not confirmed:
        check_folder_names(names)
    return {fold(name) for name in names}


def _label_by_folder(source: Source, rows: Sequence[SourceRow], labels: set[str]) -> None:
    open_folders = set()
    for row in rows:
        parent = PurePosixPath(row.name).parent
        truths = {fold(part): part for part in parent.parts if fold(part) in labels}
        if len(truths) > 1:
            source.reject(row, f"it is under several labels: {', '.join(truths.values())}")
            continue
        if truths:
            row.truth = row.cells = truths.popitem()[1].strip()
            source.columns, source.truth_column = ["truth"], "truth"
            source.truth_from_folders = True
        elif parent.parts and not UNLABELLED.intersection(map(fold, parent.parts)):
            open_folders.add(str(parent))
        source.rows.append(row)
    if open_folders:
        listed = some_of(sorted(open_folders))
        source.note(f"These folders name no label, so their files are open tasks: {listed}.")
