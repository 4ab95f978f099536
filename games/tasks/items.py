"""Kinds of item besides text and image. Each keeps one JSON value in `Task.items`.

Another Django app adds a kind from its `AppConfig.ready`:

    @register
    class Colour(ItemKind):
        name, columns, template = "colour", ("colour",), "colours/item.html"

        def read(self, cells, files):
            if not re.fullmatch("#[0-9a-f]{6}", cells["colour"]):
                raise ItemError("its colour is not like #00aa77")
            return cells["colour"]

A table that has all of a kind's columns then imports it. The template gets `value` and `game`,
and `small` is true in a list of past cards. Players can read all that it renders.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, ClassVar, Protocol, TypeVar

from games.files.downloads import is_address


class ItemError(ValueError):
    """Says why a row cannot be used, and which column is at fault if that is known."""

    def __init__(self, cause: str, column: str = "") -> None:
        super().__init__(cause)
        self.column = column


class Files(Protocol):
    """Those beside the table, or in its ZIP."""

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...


class ItemKind(ABC):
    name: ClassVar[str]  # its key in Task.items
    columns: ClassVar[tuple[str, ...]]  # in lower case
    template: ClassVar[str]
    usual_names: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # by column, for a preview to propose
    note: ClassVar[str] = ""  # told to whoever imports it
    has_file: ClassVar[bool] = False  # its first column names one, which can serve as the id
    suffixes: ClassVar[tuple[str, ...]] = ()  # of its files, in a folder that has no table

    @abstractmethod
    def read(self, cells: Mapping[str, str], files: Files) -> Any:
        """The JSON value of a row that fills any of the columns. Raises ItemError."""

    def describe(self, value: Any) -> str:
        """What `read` gave, for an import's preview."""
        return str(value)

    def public(self, stored: Any) -> Any:
        """What the API tells players, in place of the template. Nothing, unless a kind says."""
        return None

    # Only a kind with files needs the rest.

    def store(self, value: Any, files: Files) -> Any:
        """What the task keeps, from what `read` gave. Not called in a dry run."""
        return value

    def restore(self, stored: Any, value: Any, files: Files) -> None:
        """Write an unchanged row's missing files again, under the names that `stored` has."""
        raise ItemError(f"the game has this id, and its {self.name} is missing from media/")

    def is_stored_as(self, stored: Any, value: Any, files: Files) -> bool:
        """Whether a row that is imported again is unchanged."""
        return bool(stored == value)

    def stored_files(self, stored: Any) -> list[str]:
        """Names in the default storage, to be deleted with the game."""
        return []


ITEM_KINDS: dict[str, ItemKind] = {}
K = TypeVar("K", bound=type[ItemKind])


def register(kind: K) -> K:
    ITEM_KINDS[kind.name] = kind()
    return kind


def files_of(items: Mapping[str, Any]) -> list[str]:
    """The stored files that a value of `Task.items` holds."""
    kinds = (kind for kind in ITEM_KINDS.values() if kind.name in items)
    return [name for kind in kinds for name in kind.stored_files(items[kind.name])]


def stored_files(image: str, items: Mapping[str, Any]) -> list[str]:
    """The names of a task's files in the media storage. A linked image has none."""
    return [name for name in (image, *files_of(items)) if name and not is_address(name)]
