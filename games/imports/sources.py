"""What the readers make of a source: its rows, and why any are rejected."""

import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from games.files.downloads import DownloadError, download, is_address
from games.imports.allowance import Allowance
from games.imports.archives import Archive
from games.imports.file_access import Folder, NoFiles, suffix_of
from games.tables.errors import Advice, Note, SourceError
from games.tasks.images import IMAGE_SUFFIXES
from games.tasks.items import ITEM_KINDS, ItemError, ItemKind

ROLES = ("id", "text", "image", "truth")
NO_TABLE, ALL_TABLES = "none", "all"
NO_ITEMS: Mapping[str, Any] = {}  # Rows share this, to save memory.
MAX_ID = 500
MAX_TEXT = 100_000
BATCH = 1000  # This many rows are compared or stored at a time.
CORES = os.cpu_count() or 1


def roles(with_candidates: bool = True) -> list[str]:
    """What a table's column can be used as."""
    of_items = (column for kind in ITEM_KINDS.values() for column in kind.columns)
    return [*ROLES, *of_items, *(["candidates"] if with_candidates else [])]


def kind_of_file(name: str) -> ItemKind | None:
    suffix = suffix_of(name)
    return next((kind for kind in ITEM_KINDS.values() if suffix in kind.suffixes), None)


def is_media(name: str) -> bool:
    """Whether its suffix is that of a picture or of another item's file."""
    suffix = suffix_of(name)
    return bool(suffix and (suffix in IMAGE_SUFFIXES or kind_of_file(name)))


class NoTimeLeft(ItemError):
    """Nothing is wrong with the row, so it can be sent again."""


class Problem(NamedTuple):
    """Why a row is rejected."""

    line: int  # This is 0 for a file in a folder.
    name: str
    cause: str
    column: str = ""  # The role of the column that is at fault, if one is.
    send_again: bool = False

    def describe(self, unit: str) -> str:
        name = self.name if len(self.name) <= 200 else f"{self.name[:60]}..."
        place = f"{unit} {self.line}{name and f' (id {name})'}" if self.line else name
        return f"{place}: {self.cause}"


@dataclass(slots=True)
class SourceRow:
    """A table's row or a folder's file, which is to become a task."""

    name: str  # This is its id.
    line: int = 0
    text: str = ""
    image: str = ""  # This is an address, or a path among the source's files.
    truth: str = ""  # Its known answer, as the source spells it.
    cells: str = ""  # Its other cells, joined by NUL. A dict for each row would double the memory.
    items: Mapping[str, Any] = field(default_factory=lambda: NO_ITEMS)  # What each kind has read.
    candidates: tuple[str, ...] = ()
    table: str = ""  # Its table's path, if the source has several.
    paths: tuple[str, ...] = ()  # The source's files that it uses.
    named_for_file: bool = False  # It was given no id, so its file's path stands in for one.
    fingerprint: str = ""  # Planning sets it, if the row has files.

    def check(self, needs_item: bool = True) -> None:
        if not self.name:
            raise ItemError("it has no id", "id")
        if len(self.name) > MAX_ID:
            raise ItemError(f"its id is longer than {MAX_ID} characters", "id")
        if needs_item and not (self.text or self.image or self.items):
            raise ItemError("it has no text and no image, nor any other item", "text")
        if len(self.text) > MAX_TEXT:
            raise ItemError(f"its text is longer than {MAX_TEXT:,} characters", "text")


@dataclass
class Layout:
    """The tables, sheets and columns that a source offers, and those that were chosen.

    The readers fill it in as they go, so that a preview can offer choices even after an error.
    """

    tables: list[str] = field(default_factory=list)
    table: str = ""
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    header_row: int | None = None
    has_folders: bool = False  # Whether files without a table are in folders.
    has_text: bool = False  # Whether any table, text file or name had to be decoded.
    other_files: int = 0  # This many files beside a table are named by none of its rows.
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # The chosen column for each role.


@dataclass
class Options:
    """How to read a source."""

    columns: Mapping[str, str] = field(default_factory=dict)  # A column for each role, or "".
    encoding: str | None = None
    sheet: str = ""
    table: str = ""  # Which of a folder's or a ZIP's tables to read.
    header_row: int | None = None
    row_numbers: bool = False  # Whether they are the ids.
    folder_labels: bool | None = None  # Whether folders are labels. None has it worked out.
    other_files: bool = False  # Whether to import the files that a table does not name.
    link: bool = False  # Whether to leave images at their addresses.
    uploaded: bool = False  # An upload has no files beside it, and its columns may be guessed.
    needs_candidates: bool = False
    allowance: Allowance | None = None  # The command has none, as it serves no players.


# The options that a user sets by these names, in the command and in the API.
READING_OPTIONS = (
    *("encoding", "sheet", "table", "header_row", "row_numbers"),
    *("folder_labels", "other_files", "link"),
)


@dataclass
class Source:
    """What a reader has found: the usable rows, the problems of the others, and any notes."""

    files: Folder | Archive | NoFiles
    link: bool = False
    unit: str = "line"  # What `SourceRow.line` counts.
    encoding: str = ""
    columns: list[str] = field(default_factory=list)  # These are kept in Task.data.
    truth_column: str = ""  # It is empty if no row can have a known answer.
    truth_from_folders: bool = False
    path_columns: list[str] = field(default_factory=list)  # Those of `columns` that name files.
    rows: list[SourceRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    # A table of ids and known answers can only update tasks. This is the error if it does not.
    lack_of_items: SourceError | None = None
    downloads_end: float = math.inf  # No download starts after this, by time.monotonic().

    def reject(self, row: SourceRow, cause: str | ItemError, column: str = "") -> None:
        column = (isinstance(cause, ItemError) and cause.column) or column
        send_again = isinstance(cause, NoTimeLeft)
        cause = f"{cause} (in {row.table})" if row.table else str(cause)
        self.problems.append(Problem(row.line, row.name, cause, column, send_again))

    def note(self, text: str, *advice: Advice) -> None:
        self.notes.append(Note(text, *advice))

    def place_of(self, row: SourceRow) -> str:
        """How a message about another row refers to this one."""
        if not row.line:
            return row.name
        return f"{self.unit} {row.line}{row.table and f' of {row.table}'}"

    def data(self, row: SourceRow) -> dict[str, str]:
        if not row.line:  # It is a file, and has at most its folder's label.
            return {self.truth_column: row.truth and row.cells} if self.truth_from_folders else {}
        cells = dict(zip(self.columns, row.cells.split("\0"), strict=False))
        if not row.truth and self.truth_column in cells:  # The cell may have said NA.
            cells[self.truth_column] = ""
        return cells

    @property
    def hidden_columns(self) -> list[str]:
        """Players must never see these, since even a path such as cats/1.jpg gives the answer."""
        return [self.truth_column or "truth", *self.path_columns]

    def has_files(self, row: SourceRow) -> bool:
        """Whether storing the row means storing a file too."""
        has_image = bool(row.image) and not self.is_linked(row)
        return has_image or any(ITEM_KINDS[name].has_file for name in row.items)

    def is_linked(self, row: SourceRow) -> bool:
        return self.link and is_address(row.image)

    def read_image(self, row: SourceRow) -> bytes:
        if not is_address(row.image):
            return self.files.read(row.image)
        if time.monotonic() >= self.downloads_end:
            raise NoTimeLeft("the time for downloads ran out before its turn: send it again")
        try:
            return download(row.image)
        except DownloadError as error:
            raise ItemError(str(error)) from None
