"""What a table, a folder or a ZIP offers for import."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from games.files.downloads import DownloadError, download, is_address
from games.imports.containers import Archive, Folder, NoFiles
from games.tasks.images import ImageError
from games.tasks.items import ITEM_KINDS, Files

ROLES = ("id", "text", "image", "truth")
NO_TABLE = "none"
MAX_ID = 500
MAX_TEXT = 100_000
NOT_TRIED = "the time for downloads ran out before its turn: send it again"


def roles(per_task: bool = True) -> list[str]:
    """What a column can be chosen as. `per_task` is whether the game's tasks have candidates."""
    own = (column for kind in ITEM_KINDS.values() for column in kind.columns)
    return [*ROLES, *own, *["candidates"] * per_task]


class SourceError(ValueError):
    """Says why nothing can be imported."""


class Problem(NamedTuple):
    line: int  # 0 for a file in a folder
    name: str
    cause: str
    column: str = ""  # the role of the one at fault, if any is

    def describe(self, unit: str) -> str:
        name = self.name if len(self.name) <= 200 else f"{self.name[:60]}..."
        place = f"{unit} {self.line}{name and f' (id {name})'}" if self.line else name
        return f"{place}: {self.cause}"


@dataclass(slots=True)
class Item:
    name: str
    line: int = 0
    text: str = ""
    image: str = ""  # a path within the source's files, or an address
    truth: str = ""  # as the source spells it
    cells: str = ""  # the other columns, joined by NUL: a dict a row would double the memory
    parts: Mapping[str, Any] | None = None  # what each kind of item has read, by its name
    candidates: tuple[str, ...] = ()

    @property
    def fault(self) -> str:
        if not self.name:
            return "it has no id"
        if len(self.name) > MAX_ID:
            return f"its id is longer than {MAX_ID} characters"
        if not self.text and not self.image and not self.parts:
            return "it has no text and no image, nor any other item"
        if len(self.text) > MAX_TEXT:
            return f"its text is longer than {MAX_TEXT:,} characters"
        return ""

    @property
    def faulty_column(self) -> str:
        return "text" if 0 < len(self.name) <= MAX_ID else "id"


@dataclass
class Layout:
    """What there is to choose from, and what was chosen. Filled in as far as reading gets."""

    tables: list[str] = field(default_factory=list)
    table: str = ""
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # a column's name by its role


@dataclass
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)  # by role; "" for no column
    encoding: str | None = None
    sheet: str = ""
    table: str = ""  # in a ZIP
    link: bool = False  # leave images at their addresses
    uploaded: bool = False  # so no file stands beside it, and a preview follows
    per_task: bool = False  # rows need candidates


@dataclass
class Source:
    files: Folder | Archive | None
    link: bool = False
    unit: str = "line"
    encoding: str = ""
    columns: list[str] = field(default_factory=list)  # those kept in Task.data
    truth_column: str = "truth"
    path_columns: list[str] = field(default_factory=list)  # those of `columns` that name files
    items: list[Item] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    downloads_end: float = math.inf  # No download starts after this, by time.monotonic().

    def reject(self, item: Item, cause: str, column: str = "") -> None:
        self.problems.append(Problem(item.line, item.name, cause, column))

    def data(self, item: Item) -> dict[str, str]:
        return dict(zip(self.columns, item.cells.split("\0"), strict=False))

    @property
    def hidden_columns(self) -> list[str]:
        """Never for players: a path such as cats/1.jpg gives the answer away."""
        return [self.truth_column, *self.path_columns]

    @property
    def beside(self) -> Files:
        return self.files or NoFiles()

    def has_files(self, item: Item) -> bool:
        """Whether storing it takes more than a row."""
        return bool(item.image and not self.is_linked(item)) or any(
            ITEM_KINDS[name].has_file for name in item.parts or ()
        )

    def is_linked(self, item: Item) -> bool:
        return self.link and is_address(item.image)

    def read_image(self, item: Item) -> bytes:
        if self.files and not is_address(item.image):
            return self.files.read(item.image)
        if time.monotonic() >= self.downloads_end:
            raise ImageError(NOT_TRIED)
        try:
            return download(item.image)
        except DownloadError as error:
            raise ImageError(str(error)) from None
