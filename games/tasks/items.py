"""Kinds of item besides text and image. Each keeps one JSON value in `Task.items`.

Another Django app adds a kind with `register`, as docs/extending.md shows.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, ClassVar, Protocol, TypeVar

from games.files.downloads import is_address


class ItemError(ValueError):
    """Says why a row cannot be used, and which column or file is at fault if that is known."""

    def __init__(self, cause: str, column: str = "", file: str = "") -> None:
        super().__init__(f"{file} {cause}" if file else cause)
        self.cause, self.column = cause, column


class Files(Protocol):
    """The files beside the table, or in its ZIP."""

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...


class ItemKind(ABC):
    name: ClassVar[str]  # This is its key in Task.items.
    columns: ClassVar[tuple[str, ...]]  # These must be in lower case.
    template: ClassVar[str]
    # Other names that each column may have in an upload, whose preview then proposes it.
    usual_names: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    note: ClassVar[str] = ""  # This is shown to whoever imports such items.
    has_file: ClassVar[bool] = False  # Whether its first column is a file's path.
    suffixes: ClassVar[tuple[str, ...]] = ()  # These pick its files in a folder with no table.

    @abstractmethod
    def read(self, cells: Mapping[str, str], files: Files) -> Any:
        """The JSON value of a row that fills any of the columns. Raises ItemError."""

    def describe(self, value: Any) -> str:
        """How an import's preview shows a value that `read` returned."""
        return str(value)

    def public(self, stored: Any) -> Any:
        """What the API gives players in place of the template. By default it gives nothing."""
        return None

    # Only a kind with files needs the methods below.

    def store(self, value: Any, files: Files) -> Any:
        """Store the files of a value that `read` returned, and return what the task keeps."""
        return value

    def restore(self, stored: Any, value: Any, files: Files) -> None:
        """Write an unchanged row's missing files again, under the names that `stored` has."""
        raise ItemError(f"the game has this id, and its {self.name} is missing from media/")

    def is_stored_as(self, stored: Any, value: Any, files: Files) -> bool:
        """Whether a row that is imported again is unchanged."""
        return bool(stored == value)

    def stored_files(self, stored: Any) -> list[str]:
        """The names of its files in the default storage, which are deleted with the game."""
        return []


ITEM_KINDS: dict[str, ItemKind] = {}
K = TypeVar("K", bound=type[ItemKind])


def register(kind: K) -> K:
    ITEM_KINDS[kind.name] = kind()
    return kind


def stored_files(image: str, items: Mapping[str, Any]) -> list[str]:
    """The names of a task's files in the media storage. A linked image has none."""
    kinds = (kind for kind in ITEM_KINDS.values() if kind.name in items)
    names = (name for kind in kinds for name in kind.stored_files(items[kind.name]))
    return [name for name in (image, *names) if name and not is_address(name)]
