"""How a table's rows become tasks. A source may have several tables, which are read as one."""

import hashlib
import posixpath
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from games.catalog.plurals import counted
from games.files.downloads import DownloadError, check_address, is_address
from games.imports.columns import (
    NoItems,
    check_columns,
    choose_columns,
    expected_names,
    files_in,
    kinds_in,
)
from games.imports.sources import (
    ROLES,
    Layout,
    Options,
    Source,
    SourceRow,
    kind_of_file,
)
from games.inference.questions.base import NO_ANSWER
from games.tables.cells import Row, Table, as_list
from games.tables.errors import Advice, Note, SourceError
from games.tables.limits import MAX_ROWS
from games.tables.names import fold
from games.tables.reading import read_table
from games.tasks.items import ItemError, ItemKind

MAX_CANDIDATES = 50
MAX_CANDIDATE_LENGTH = 300
SAMPLE_ROWS = 100

Find = Callable[[str], str]  # It gives the path of a file that a cell names, or raises ItemError.


class Part:
    """One of a source's tables. `title` is its path, or whatever else messages call it."""

    def __init__(self, title: str, table: Table, find: Find) -> None:
        self.title, self.table, self.find = title, table, find
        self.head = list(islice(table.rows, SAMPLE_ROWS))
        whole = (row.cells for row in self.head if not row.problem)
        self.sample = [dict(zip(table.columns, cells, strict=True)) for cells in whole]

    def rows(self, columns: list[str]) -> Iterator[Row]:
        """Its rows, with a cell for each of `columns`."""
        rows, own = chain(self.head, self.table.rows), self.table.columns
        if columns == own:
            return rows

        def widened(row: Row) -> Row:
            cells = dict(zip(own, row.cells, strict=False))
            return row._replace(cells=[cells.get(column, "") for column in columns])

        return map(widened, rows)


def open_table(path: Path, title: str, find: Find, options: Options) -> Part:
    how = options.encoding, options.sheet, options.header_row
    table = read_table(path, expected_names(options), *how)
    if options.allowance:
        table.rows = options.allowance.counting(table.rows)
    return Part(title, table, find)


def read_rows(source: Source, parts: Sequence[Part], options: Options, layout: Layout) -> set[str]:
    """Add the tables' rows to the source. Returns the paths of all the files that they name."""
    first = parts[0].table
    columns = list(dict.fromkeys(column for part in parts for column in part.table.columns))
    sample = [row for part in parts for row in part.sample]
    layout.columns, layout.sheet, layout.sheets = columns, first.sheet, first.sheets
    layout.header_row = first.header_row
    layout.has_text |= bool(first.encoding)
    layout.roles = choose_columns(columns, sample, options)
    source.unit, source.encoding = first.unit, first.encoding
    try:
        source.notes += check_columns(parts[0].title, columns, sample, layout.roles, options)
    except NoItems as error:
        if not (layout.roles["id"] and layout.roles["truth"]):
            raise
        source.lack_of_items = error
    if len(first.sheets) > 1:
        text = f"Only the sheet {first.sheet!r} was read, of {', '.join(first.sheets)}."
        source.note(text, Advice("Choose another", ["sheet"]))

    reader = RowReader(source, columns, layout.roles, options.row_numbers)
    for part in parts:
        reader.read(part, table=part.title if len(parts) > 1 else "")
        source.notes += part.table.notes
    source.notes += map(Note, dict.fromkeys(kind.note for kind in reader.kinds if kind.note))
    if reader.with_several_images:
        rows = counted(reader.with_several_images, "row")
        source.note(f"A task shows one image, so players see only the first of several in {rows}.")
    if repeats := reader.made_ids.total() - len(reader.made_ids):
        text = f"Each row is a task, though {repeats:,} of them repeat what an earlier row shows."
        source.note(text, Advice("To keep one of each, choose a column of ids", ["id-column"]))
    return reader.named_files


class RowReader:
    def __init__(
        self, source: Source, columns: list[str], chosen: dict[str, str], row_numbers: bool
    ) -> None:
        self.source, self.columns, self.row_numbers = source, columns, row_numbers
        self.at = at = {role: columns.index(name) for role, name in chosen.items() if name}
        self.kinds = kinds_in(chosen)
        file_roles = ("image", *(kind.columns[0] for kind in self.kinds if kind.has_file))
        self.file_places = [at[role] for role in file_roles if role in at]
        # A task has its own fields for these three. Its other columns are kept for the export.
        own = {at.get(role) for role in ("id", "text", "candidates")} - {at.get("truth")}
        self.others = [index for index in range(len(columns)) if index not in own]
        source.columns = [columns[index] for index in self.others]
        source.path_columns = [columns[index] for index in self.others if index in self.file_places]
        source.truth_column = chosen["truth"]

        self.count = self.with_several_images = 0
        self.named_files: set[str] = set()
        self.by_id: dict[str, SourceRow] = {}
        self.made_ids = Counter[str]()

    def read(self, part: Part, table: str) -> None:
        source, at = self.source, self.at
        for number, (line, cells, problem) in enumerate(part.rows(self.columns), 1):
            self.count += 1
            if self.count > MAX_ROWS:
                raise SourceError(f"{part.title} has more than {MAX_ROWS:,} rows. Split it.")
            if problem:
                source.reject(SourceRow("", line, table=table), problem)
                continue
            name, text, image, truth = (cells[at[role]] if role in at else "" for role in ROLES)
            rest = sys.intern("\0".join([cells[index] for index in self.others]))
            row = SourceRow(name, line, text, image, sys.intern(truth), rest, table=table)
            if "id" not in at:
                row.name = self.make_id(row, number, cells)
            try:
                self.read_items(row, cells, part.find)
                row.check(needs_item=not source.lack_of_items)
                row.named_for_file = bool(row.paths) and "id" not in at and not self.row_numbers
                first = row if row.named_for_file else self.by_id.setdefault(row.name, row)
                if first.table != row.table:
                    raise _shared_ids(first, row)
                if first is not row:
                    raise ItemError(f"{source.place_of(first)} has the same id", "id")
                source.rows.append(row)
            except ItemError as error:
                source.reject(row, error)

    def make_id(self, row: SourceRow, number: int, cells: Sequence[str]) -> str:
        """An id that stays the same on a second run."""
        if self.row_numbers:
            return f"{row.table}:{number}" if row.table else str(number)
        if files := [file for place in self.file_places for file in files_in(cells[place])]:
            folder = "" if is_address(files[0]) else posixpath.dirname(row.table)
            return posixpath.join(folder, files[0])
        shown = [role for role in self.at if role != "truth"]
        content = "\0".join(cells[self.at[role]] for role in shown if cells[self.at[role]])
        digest = hashlib.sha256(content.encode()).hexdigest()[:12]
        self.made_ids[digest] += 1  # Two rows may hold the same text.
        return digest if self.made_ids[digest] == 1 else f"{digest}-{self.made_ids[digest]}"

    def read_items(self, row: SourceRow, cells: Sequence[str], find: Find) -> None:
        """Fill in the row's files, other items and candidates. Raises ItemError."""
        column = "image"
        try:
            if row.image:
                self.read_image(row, find)
            for kind in self.kinds:
                own = {name: cells[self.at[name]] for name in kind.columns}
                if any(own.values()):
                    column = kind.columns[0]
                    self.read_item(row, kind, own, find)
            if "candidates" in self.at:
                column = "candidates"
                row.candidates = read_candidates(cells[self.at["candidates"]])
        except DownloadError as error:
            raise ItemError(str(error), column) from None
        except ItemError as error:
            error.column = error.column or column
            raise

    def read_image(self, row: SourceRow, find: Find) -> None:
        """The image itself is not opened until it is stored."""
        row.image, *more = files_in(row.image) or [""]
        self.with_several_images += bool(more)
        if is_address(row.image):
            check_address(row.image)
        elif kind := kind_of_file(row.image):  # A trail camera's photos and videos share a column.
            path, row.image = row.image, ""
            self.read_item(row, kind, {kind.columns[0]: path}, find)
        elif row.image:
            row.image = self.use_file(row, find(row.image))

    def read_item(self, row: SourceRow, kind: ItemKind, own: dict[str, str], find: Find) -> None:
        path = own[kind.columns[0]]
        if kind.has_file and path and not is_address(path):
            own[kind.columns[0]] = self.use_file(row, find(path))
        row.items = {**row.items, kind.name: kind.read(own, self.source.files)}

    def use_file(self, row: SourceRow, path: str) -> str:
        row.paths += (path,)
        self.named_files.add(path)
        return path


def _shared_ids(first: SourceRow, row: SourceRow) -> SourceError:
    """Splits are often each numbered from the start, and all but one would be rejected whole."""
    return SourceError(
        f"{first.table} and {row.table} both have the id {row.name[:60]!r}.",
        Advice("If each table numbers its own rows, choose no column of ids", ["id-column"]),
    )


def read_candidates(cell: str) -> tuple[str, ...]:
    """They are sorted, because tables often put the right one first."""
    try:  # Two candidates that look the same would split the vote, so they count as one.
        names = {normalize("NFC", name): name for name in as_list(cell, "|")}.values()
    except ValueError as error:
        raise ItemError(f"its candidates are {error}") from None
    for name in names:
        if fold(name) == NO_ANSWER:
            raise ItemError(f"{NO_ANSWER} cannot be a candidate: players can always choose none")
        if len(name) > MAX_CANDIDATE_LENGTH:
            raise ItemError(f"a candidate is longer than {MAX_CANDIDATE_LENGTH} characters")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise ItemError("a candidate is not valid text")
    if not names:
        raise ItemError("it has no candidates")
    if len(names) > MAX_CANDIDATES:
        raise ItemError(f"it has more than {MAX_CANDIDATES} candidates")
    return tuple(sorted(names, key=lambda name: (fold(name), name)))
