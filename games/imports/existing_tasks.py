"""Rows whose id the game has already. One that is unchanged is skipped, and any other rejected."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from django.core.files.storage import default_storage

from games.catalog.models import Game
from games.db.rows import batches
from games.files.downloads import is_address
from games.imports.pictures import Pictures
from games.imports.sources import BATCH, CORES, Source, SourceRow
from games.jobs.status import Progress
from games.tables.names import fold
from games.tasks.adding import OWN_FIELDS, stored_names
from games.tasks.images import is_downloaded_from
from games.tasks.items import ITEM_KINDS, ItemError


@dataclass
class Existing:
    """The unchanged rows, and those of their files that are missing from the media storage."""

    rows: list[SourceRow] = field(default_factory=list)
    controls: set[str] = field(default_factory=set)  # The ids of those that are controls now.
    lost_images: dict[str, SourceRow] = field(default_factory=dict)  # The key is the stored name.
    # Each of these is a row, the name of a kind of item, and the value that the task has for it.
    lost_items: list[tuple[SourceRow, str, Any]] = field(default_factory=list)


def compare_with_game(
    game: Game, source: Source, progress: Progress
) -> tuple[list[SourceRow], Existing]:
    """Split the rows into new and existing ones."""
    if not game.pk:
        return source.rows, Existing()
    new, existing, kind, hidden = [], Existing(), game.kind, source.hidden_columns
    pictures = Pictures(game, source)

    def difference(row: SourceRow, task: Any) -> str:
        # A designer may have labelled the task, or renamed its label, since it was imported.
        imported = task.data.get(source.truth_column, "")
        control = task.truth and kind.name(task.truth)
        if fold(row.truth) not in (fold(imported), fold(control or imported)):
            return f"truth ({control or imported or 'none'}, not {row.truth or 'none'})"
        if row.text != task.text:
            return "text"
        if list(row.candidates) != task.candidates:
            return "list of candidates"
        if unshared := row.items.keys() ^ task.items.keys():
            return str(min(unshared))
        for name, value in row.items.items():
            if not ITEM_KINDS[name].is_stored_as(task.items[name], value, source.files):
                return name
        for column, value in source.data(row).items():
            # A path may differ, since a file that has moved is compared by its content.
            if column not in hidden and value != task.data.get(column, ""):
                return f"value for {column!r}"
        return "" if _is_same_image(pictures, row, task.image) else "image"

    def compare(row: SourceRow) -> str | ItemError:
        """Why the row is rejected, if it is."""
        task = tasks[row.name]
        try:
            if what := difference(row, task):
                return f"the game has this id with a different {what}, and keeps its own"
        except ItemError as error:
            return error
        has_stored_image = task.image and not (is_address(task.image) or source.is_linked(row))
        if has_stored_image and not default_storage.exists(task.image):
            existing.lost_images[task.image] = row
        for name, value in task.items.items():
            if not all(map(default_storage.exists, ITEM_KINDS[name].stored_files(value))):
                existing.lost_items.append((row, name, value))
        return ""

    with ThreadPoolExecutor(CORES) as pool:
        for number, batch in enumerate(batches(source.rows, BATCH)):
            found = game.tasks.filter(name__in=stored_names(game, [row.name for row in batch]))
            tasks = {t.name: t for t in found.values_list(*OWN_FIELDS, "truth", named=True)}
            new += [row for row in batch if row.name not in tasks]
            repeated = [row for row in batch if row.name in tasks]
            run: Any = pool.map if any(map(source.has_files, repeated)) else map
            for row, cause in zip(repeated, run(compare, repeated), strict=True):
                if cause:
                    source.reject(row, cause, "id")
                    continue
                existing.rows.append(row)
                if tasks[row.name].truth:
                    existing.controls.add(row.name)
            progress("Comparing", number * BATCH + len(batch), len(source.rows))
    return new, existing


def _is_same_image(pictures: Pictures, row: SourceRow, stored: str) -> bool:
    if not (row.image and stored):
        return row.image == stored
    if is_downloaded_from(stored, row.image):
        return True
    if is_address(stored) or pictures.source.is_linked(row):
        return row.image == stored
    return pictures.is_stored(row, stored)
