"""Files with no table as a source: each is a task, and its folder may be its label."""

from collections.abc import Collection
from pathlib import PurePosixPath

from games.imports.containers import Archive, Folder
from games.imports.sources import Item, Options, Source, SourceError
from games.tables.names import fold
from games.tasks.items import ITEM_KINDS, Files, ItemError, ItemKind

UNLABELLED = {"unlabelled", "unlabeled", "unsorted"}
IMAGE_SUFFIXES = {"", ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff"}
IMAGE_SUFFIXES |= {".bmp", ".avif", ".jp2", ".ppm", ".pgm", ".pbm"}


def kind_of_file(name: str) -> ItemKind | None:
    suffix = PurePosixPath(name).suffix.lower()
    return next((kind for kind in ITEM_KINDS.values() if suffix in kind.suffixes), None)


def read_files(files: Folder | Archive, labels: Collection[str], options: Options) -> Source:
    if options.columns or options.encoding or options.sheet:
        raise SourceError("Files without a table have no columns, no sheet and no encoding.")
    if options.per_task:
        raise SourceError("This game's tasks need candidates, so list the files in a table.")
    source = Source(files)
    items = []
    for name in files.walk(lambda name, cause: source.reject(Item(name), cause)):
        item = Item(name)
        if fault := _read_file(item, files) or item.fault:
            source.reject(item, fault)
        else:
            items.append(item)
    parents = {PurePosixPath(item.name).parent for item in items}
    known = {fold(label) for label in labels}
    if not known:
        if nested := sorted(parent for parent in parents if len(parent.parts) > 1):
            raise SourceError(
                f"Folders such as {nested[0]} are nested, so it is not clear which are labels. "
                "Name the labels with --labels."
            )
        known = {fold(parent.name) for parent in parents} - UNLABELLED

    plain = set()
    for item in items:
        parent = PurePosixPath(item.name).parent
        truths = {fold(part): part for part in parent.parts if fold(part) in known}
        if len(truths) > 1:
            source.reject(item, f"it is under several labels: {', '.join(truths.values())}")
            continue
        if truths:
            item.truth = item.cells = truths.popitem()[1].strip()
            source.columns = [source.truth_column]
        elif parent.parts and fold(parent.parts[0]) not in UNLABELLED:
            plain.add(str(parent))
        source.items.append(item)
    if plain:
        listed = ", ".join(sorted(plain)[:10]) + (", ..." if len(plain) > 10 else "")
        source.notes.append(f"These folders name no label, so their images are open: {listed}.")
    return source


def _read_file(item: Item, files: Files) -> str:
    """Fill in the item from the file that it is named for, or say why not."""
    suffix = PurePosixPath(item.name).suffix
    if suffix.lower() in IMAGE_SUFFIXES:
        item.image = item.name
    elif kind := kind_of_file(item.name):
        try:
            item.parts = {kind.name: kind.read({kind.columns[0]: item.name}, files)}
        except ItemError as error:
            return str(error).removeprefix(f"{item.name} ")
    else:
        return f"{suffix} is not a known kind of image, audio or video, such as JPEG, MP3 or MP4"
    return ""
