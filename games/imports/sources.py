"""What the readers make of a source: its rows, and why any are rejected."""

import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from games.files.downloads import DownloadError, download, is_address
from games.imports.file_access import Archive, Folder, NoFiles
from games.tables.errors import Note
from games.tasks.items import ITEM_KINDS, ItemError

ROLES = ("id", "text", "image", "truth")
NO_TABLE = "none"
NO_ITEMS: Mapping[str, Any] = {}  # Rows share this, to save memory.
MAX_ID = 500
MAX_TEXT = 100_000
BATCH = 1000  # This many rows are compared or stored at a time.
CORES = os.cpu_count() or 1


def roles(with_candidates: bool = True) -> list[str]:
    """What a table's column can be used as."""
    of_items = (column for kind in ITEM_KINDS.values() for column in kind.columns)
    return [*ROLES, *of_items, *(["candidates"] if with_candidates else [])]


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

    def check(self) -> None:
        if not self.name:
            raise ItemError("it has no id", "id")
        if len(self.name) > MAX_ID:
            raise ItemError(f"its id is longer than {MAX_ID} characters", "id")
        if not self.text and not self.image and not self.items:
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
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # The chosen column for each role.


@dataclass
class Options:
    """How to read a source."""

    columns: Mapping[str, str] = field(default_factory=dict)  # A column for each role, or "".
    encoding: str | None = None
    sheet: str = ""
    table: str = ""  # Which of a ZIP's tables to read.
    link: bool = False  # Whether to leave images at their addresses.
    uploaded: bool = False  # An upload has no files beside it, and its columns may be guessed.
    needs_candidates: bool = False


@dataclass
class Source:
    """What a reader has found: the usable rows, the problems of the others, and any notes."""

    files: Folder | Archive | NoFiles
    link: bool = False
    unit: str = "line"  # What `SourceRow.line` counts.
    encoding: str = ""
    columns: list[str] = field(default_factory=list)  # These are kept in Task.data.
    truth_column: str = "truth"
    path_columns: list[str] = field(default_factory=list)  # Those of `columns` that name files.
    rows: list[SourceRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    downloads_end: float = math.inf  # No download starts after this, by time.monotonic().

    def reject(self, row: SourceRow, cause: str | ItemError, column: str = "") -> None:
        column = (isinstance(cause, ItemError) and cause.column) or column
        send_again = isinstance(cause, NoTimeLeft)
        self.problems.append(Problem(row.line, row.name, str(cause), column, send_again))

    def data(self, row: SourceRow) -> dict[str, str]:
        return dict(zip(self.columns, row.cells.split("\0"), strict=False))

    @property
    def hidden_columns(self) -> list[str]:
        """Players must never see these, since even a path such as cats/1.jpg gives the answer."""
        return [self.truth_column, *self.path_columns]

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
