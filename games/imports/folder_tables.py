"""The tables in a folder or a ZIP: which are read, and what becomes of the files beside them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from posixpath import basename, dirname, join, normpath, splitext
from unicodedata import normalize

from games.catalog.plurals import counted
from games.imports.archives import Archive
from games.imports.columns import holds_tasks, names_its_files
from games.imports.file_access import Folder, suffix_of
from games.imports.folders import is_text, media_rows
from games.imports.guesses import is_split
from games.imports.sources import (
    ALL_TABLES,
    NO_TABLE,
    Layout,
    Options,
    Source,
    SourceRow,
    is_media,
)
from games.imports.tables import Part, open_table, read_rows
from games.tables.errors import Advice, SourceError, some_of
from games.tables.names import fold
from games.tables.reading import SUFFIXES
from games.tasks.items import ItemError

MAX_TABLES = 100  # More JSON files than this are taken for notes on single pictures.
CHOOSE_TABLE = Advice("Choose one, or all,", ["table"])


class Listing:
    """The files of a folder or a ZIP, which it finds however a table spells their paths."""

    def __init__(self, names: Iterable[str], title: str) -> None:
        self.names, self.title = dict.fromkeys(names), title

    @cached_property
    def by_loose_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            spellings = {name, f"{self.title}/{name}", basename(name)}
            if is_media(name):  # Kaggle's tables leave out the suffix.
                spellings.add(splitext(basename(name))[0])
            for key in set(map(fold, spellings)):
                found.setdefault(key, []).append(name)
        return found

    def find(self, name: str, folder: str) -> str:
        """The file at this path from `folder`, or else the only one that is called so."""
        plain = normalize("NFC", name.replace("\\", "/"))
        path = normpath(join(folder, plain))
        if path in self.names:
            return path
        if path.startswith(("/", "../")):
            raise ItemError(f"{name} leads outside {self.title}")
        match self.by_loose_name.get(fold(path)) or self.by_loose_name.get(fold(plain), []):
            case [only]:
                return only
            case [one, other, *_]:
                raise ItemError(f"{name} could be {one} or {other}; give its whole path")
        raise ItemError(f"there is no file {name} in {self.title}")


def read_tables(
    source: Source, files: Folder | Archive, names: list[str], options: Options, layout: Layout
) -> bool:
    """Add the tables' rows to the source. False if there is no table to read."""
    listing = Listing(names, files.title)
    with ExitStack() as copies:

        def open_part(name: str) -> Part:
            find = partial(listing.find, folder=dirname(name))
            return open_table(copies.enter_context(files.on_disk(name)), name, find, options)

        try:
            if not (parts := _choose(source, listing, open_part, options, layout)):
                layout.table = NO_TABLE
                return False
            layout.table = parts[0].title if len(parts) == 1 else ALL_TABLES
            named = read_rows(source, parts, options, layout)
        except SourceError as error:
            if any(map(is_media, listing.names)):
                error.advice += (Advice("To import the files alone, choose none", ["table"]),)
            raise
    others = [name for name in listing.names if name not in named and is_media(name)]
    _add_others(source, others, {*map(dirname, named)}, parts, options, layout)
    return True


def _choose(
    source: Source,
    listing: Listing,
    open_part: Callable[[str], Part],
    options: Options,
    layout: Layout,
) -> list[Part]:
    tables = [name for name in listing.names if suffix_of(name) in SUFFIXES]
    texts = [name for name in listing.names if suffix_of(name) == ".txt"]
    if len(tables) > MAX_TABLES:
        tables = [name for name in tables if suffix_of(name) != ".json"]
    layout.tables = [*tables, *texts][:MAX_TABLES]
    if len(listing.names) == 1:  # Among other files, a .txt is a task's text or a README.
        tables, texts = layout.tables, []
    if options.table == NO_TABLE:
        return []
    if options.table and options.table != ALL_TABLES:
        if options.table not in listing.names:
            listed = f"Tables found: {some_of(layout.tables) or 'none'}."
            raise SourceError(f"{listing.title} holds no table {options.table!r}. {listed}")
        return [open_part(options.table)]
    if len(tables) > MAX_TABLES:
        raise SourceError(f"{listing.title} holds more than {MAX_TABLES} tables. Split it.")

    beside_files = any(map(is_media, listing.names))
    parts = [
        part
        for part in _readable(tables, open_part)
        if holds_tasks(part.table.columns, part.sample, options, beside_files)
        and not (beside_files and _is_sidecar(part, options))
    ]
    names = [part.title for part in parts]
    if tables and not parts and not beside_files and not any(map(is_text, texts)):
        return [open_part(tables[0])]  # Reading it tells which column it lacks.
    if not options.table and not _belong_together(names):
        layout.table = ""
        raise SourceError(f"{listing.title} holds several tables: {some_of(names)}.", CHOOSE_TABLE)
    if unused := [name for name in tables if name not in names]:
        text = f"These tables were not used, as they seem to list no tasks: {some_of(unused)}."
        source.note(text, Advice("You can choose one", ["table"]))
    return parts


def _readable(tables: Sequence[str], open_part: Callable[[str], Part]) -> Iterator[Part]:
    for name in tables:
        try:
            yield open_part(name)
        except SourceError:
            if suffix_of(name) != ".json":  # JSON is as often a data set's description.
                raise


def _is_sidecar(part: Part, options: Options) -> bool:
    """Google Takeout, for one, puts a JSON record that names the photo beside each photo."""
    is_one_record = suffix_of(part.title) == ".json" and len(part.head) == 1
    return is_one_record and not names_its_files(part.table.columns, part.sample, options)


def _belong_together(tables: Sequence[str]) -> bool:
    """They do if each folder has one of the same name, or if they are the splits of one set."""
    names = {splitext(basename(name))[0] for name in tables}
    return len(tables) < 2 or (
        len({*map(suffix_of, tables)}) == 1 and (len(names) == 1 or all(map(is_split, names)))
    )


def _add_others(
    source: Source,
    others: Sequence[str],
    folders_in_use: set[str],
    parts: Sequence[Part],
    options: Options,
    layout: Layout,
) -> None:
    """A table may leave a file out on purpose, so the files in its reach stay out unless asked."""
    reach = tuple(f"{dirname(part.title)}/".lstrip("/") for part in parts)
    left_out = {n for n in others if n.startswith(reach) or dirname(n) in folders_in_use}
    layout.other_files = len(left_out)
    if left_out and not options.other_files:
        for name in left_out:
            source.reject(SourceRow(name), "no row of a table names this file")
        text = f"No row names {counted(len(left_out), 'file')}."
        source.note(text, Advice("You can add them as open tasks", ["other-files"]))
        others = [name for name in others if name not in left_out]
    if others and not options.needs_candidates:
        source.rows += media_rows(source, others)
        source.note(f"These files are in no table, so they are open tasks: {some_of(others)}.")
