"""Rows whose id the game has already.

One that is unchanged is skipped. One with a new known answer or other new cells can update its
task. One that shows something else is rejected, since answers would then be about the wrong item.
"""

from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.files.storage import default_storage

from games.catalog.models import Game
from games.db.rows import batches
from games.files.downloads import is_address
from games.imports.pictures import Pictures
from games.imports.sources import BATCH, CORES, Source, SourceRow
from games.inference.questions.base import Question
from games.jobs.status import Progress
from games.tables.errors import Advice, some_of
from games.tables.names import fold
from games.tasks.adding import OWN_FIELDS, stored_names
from games.tasks.images import is_downloaded_from
from games.tasks.items import ITEM_KINDS, ItemError


class Update(NamedTuple):
    cells: dict[str, tuple[str, str]]  # By column, the task's value and the row's.
    answer: str = ""  # The row's known answer, if the task had none or is a control with another.

    @property
    def new_cells(self) -> dict[str, str]:
        return {column: new for column, (_, new) in self.cells.items()}

    def describe(self) -> str:
        def shown(cell: str) -> str:
            return repr(cell[:30]) if cell else "empty"

        changes = self.cells.items()
        return some_of((f"{name} from {shown(a)} to {shown(b)}" for name, (a, b) in changes), 5)


@dataclass
class Existing:
    """The rows that the game has, and those of their files that the media storage has lost."""

    rows: list[SourceRow] = field(default_factory=list)
    controls: set[str] = field(default_factory=set)  # The ids of those that are controls now.
    updates: dict[str, Update] = field(default_factory=dict)  # The key is the id.
    lost_images: dict[str, SourceRow] = field(default_factory=dict)  # The key is the stored name.
    # Each of these is a row, the name of a kind of item, and the value that the task has for it.
    lost_items: list[tuple[SourceRow, str, Any]] = field(default_factory=list)

    @property
    def updating(self) -> list[SourceRow]:
        return [row for row in self.rows if row.name in self.updates]

    @property
    def answered(self) -> set[str]:
        """The ids of the rows that bring a new known answer."""
        return {name for name, update in self.updates.items() if update.answer}

    def drop(self, names: Set[str]) -> None:
        """Forget the rows that have been rejected."""
        self.rows = [row for row in self.rows if row.name not in names]
        self.controls -= names
        self.updates = {name: each for name, each in self.updates.items() if name not in names}

    def note_lost_files(self, source: Source, row: SourceRow, task: Any) -> None:
        has_stored_image = task.image and not (is_address(task.image) or source.is_linked(row))
        if has_stored_image and not default_storage.exists(task.image):
            self.lost_images[task.image] = row
        for name, value in task.items.items():
            if not all(map(default_storage.exists, ITEM_KINDS[name].stored_files(value))):
                self.lost_items.append((row, name, value))


def compare_with_game(
    game: Game, source: Source, pictures: Pictures, progress: Progress
) -> tuple[list[SourceRow], Existing]:
    """Split the rows into new and existing ones."""
    if not game.pk:
        return source.rows, Existing()
    new, existing, kind = [], Existing(), game.kind
    ids_are_reused = False

    def difference(row: SourceRow) -> ItemError | None:
        """It may read files, so it runs in threads, and makes no query."""
        if source.lack_of_items:
            return None
        try:
            if what := different_item(pictures, row, tasks[row.name]):
                cause = f"the game has this id with a different {what}, and keeps its own"
                return ItemError(cause, "id")
        except ItemError as error:
            return error
        existing.note_lost_files(source, row, tasks[row.name])
        return None

    with ThreadPoolExecutor(CORES) as pool:
        for number, batch in enumerate(batches(source.rows, BATCH)):
            found = game.tasks.filter(name__in=stored_names(game, [row.name for row in batch]))
            tasks = {t.name: t for t in found.values_list(*OWN_FIELDS, "truth", named=True)}
            new += [row for row in batch if row.name not in tasks]
            repeated = [row for row in batch if row.name in tasks]
            run: Any = pool.map if any(map(source.has_files, repeated)) else map
            for row, error in zip(repeated, run(difference, repeated), strict=True):
                if error:
                    source.reject(row, error, "id")
                    ids_are_reused |= _has_other_files(row, tasks[row.name])
                    continue
                existing.rows.append(row)
                if tasks[row.name].truth:
                    existing.controls.add(row.name)
                if update := _update_for(game, kind, source, row, tasks[row.name]):
                    existing.updates[row.name] = update
            progress("Comparing", number * BATCH + len(batch), len(source.rows))
    if ids_are_reused:
        advice = Advice("If they are a new batch, choose no column of ids", ["id-column"])
        source.note("Some rows have the id of a task with other files.", advice)
    return new, existing


def _has_other_files(row: SourceRow, task: Any) -> bool:
    """Each card's sheet may number its photos from 1. Without ids, their content would tell."""
    is_comparable = row.fingerprint and task.fingerprint and row.text == task.text
    return bool(is_comparable) and row.fingerprint != task.fingerprint and not row.named_for_file


def different_item(pictures: Pictures, row: SourceRow, task: Any) -> str:
    """What the row would show players that the task does not, if anything."""
    if row.text != task.text:
        return "text"
    if list(row.candidates) != task.candidates:
        return "list of candidates"
    if unshared := row.items.keys() ^ task.items.keys():
        return str(min(unshared))
    same_files = row.fingerprint and row.fingerprint == task.fingerprint
    for name, value in row.items.items():
        kind = ITEM_KINDS[name]
        if same_files and kind.has_file:
            continue
        if not kind.is_stored_as(task.items[name], value, pictures.source.files):
            return name
    if same_files and row.image in row.paths:
        return ""
    return "" if _is_same_image(pictures, row, task.image) else "image"


def _is_same_image(pictures: Pictures, row: SourceRow, stored: str) -> bool:
    if not (row.image and stored):
        return row.image == stored
    if is_downloaded_from(stored, row.image):
        return True
    if is_address(stored) or pictures.source.is_linked(row):
        return row.image == stored
    return pictures.is_stored(row, stored)


def _update_for(
    game: Game, kind: Question, source: Source, row: SourceRow, task: Any
) -> Update | None:
    given = source.data(row)
    answer = given.pop(source.truth_column, "")
    # A path may differ, since a file that has moved is known by its content.
    cells = {
        column: (task.data.get(column, ""), value)
        for column, value in given.items()
        if value != task.data.get(column, "") and column not in source.path_columns
    }
    # Until an import takes answers from a column, it is one like any other.
    imported = task.data.get(source.truth_column, "") if game.hides(source.truth_column) else ""
    # A designer may have corrected the control, or renamed its label, since it was imported.
    control = task.truth and kind.name(task.truth)
    if not row.truth or fold(answer) == fold(imported) or fold(row.truth) == fold(control):
        return Update(cells) if cells else None
    cells[source.truth_column] = (control or imported, answer)
    # An open task whose answer was known already was left open on purpose.
    return Update(cells, row.truth if control or not imported else "")
