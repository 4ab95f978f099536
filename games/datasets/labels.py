"""The labels table: one row for each task."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from games.catalog.models import Game
from games.inference.state import Status, TaskState
from games.players.knowledge import load_crowd
from games.tables.writing import Cell, Table
from games.tasks.items import ITEM_KINDS, ItemKind
from games.tasks.models import Task
from games.tasks.places import LIMITS, without_hidden_place

Tick = Callable[[int], None]  # It is told how many more tasks, or rounds, were read.
PAGE = 2000

COLUMNS: dict[str, type] = {
    "task": str,
    "label": str,
    "status": str,
    "answers": int,
    "confidence": float,
    "decided_by": str,
    "review": str,
}
ALWAYS_READ = "label status answers truth review scores solved_at text top decided accepted image"


def unwatched(steps: int) -> None:
    pass


def task_rows(tasks: QuerySet[Task], fields: Sequence[str], tick: Tick) -> Iterator[Any]:
    """A named tuple, (name, *fields), for each task, by name."""
    values = tasks.order_by("name").values_list("name", *fields, named=True)
    page = list(values[:PAGE])
    while page:
        yield from page
        tick(len(page))
        page = list(values.filter(name__gt=page[-1][0])[:PAGE]) if len(page) == PAGE else []


def labels_table(
    game: Game, tasks: QuerySet[Task], tick: Tick = unwatched, public: bool = False
) -> Table:
    """The tasks in the order of their ids. A `public` table has no place kept from players."""
    kinds, images = item_kinds(game), "image" in game.item_kinds
    scores = {name: column.type for name, column in game.kind.export_columns.items()}
    ours = {**COLUMNS, **scores, "solved_at": datetime, "text": str}
    items = ["image_file"] * images + [name for kind in kinds for name in item_columns(kind)]
    ours |= {name: float if name in LIMITS else str for name in imported_names(items, list(ours))}
    ours |= dict.fromkeys(imported_names(game.columns, list(ours)), str)
    rows = label_rows(game, tasks, kinds, images, tick, public)
    return Table(list(ours), rows, list(ours.values()))


def item_kinds(game: Game) -> list[ItemKind]:
    """The kinds of item that any of the game's tasks has."""
    return [kind for kind in ITEM_KINDS.values() if kind.name in game.item_kinds]


def item_columns(kind: ItemKind) -> list[str]:
    return [f"{kind.name}_file"] if kind.has_file else list(kind.columns)


def item_cells(kind: ItemKind, value: Any) -> list[Cell]:
    """One for each of `item_columns`, such as a place's `lat` and `lon`."""
    if kind.has_file:
        return [None if value is None else next(iter(kind.stored_files(value)), None)]
    if not (isinstance(value, dict) and value.keys() >= set(kind.columns)):
        value = {kind.columns[0]: value}
    return [value.get(c) if c in LIMITS else as_text(value.get(c)) for c in kind.columns]


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def imported_names(columns: list[str], ours: list[str]) -> list[str]:
    """Lower-case names. One that is in use gets `imported_` in front, until it is free."""
    used = {name.lower() for name in ours}
    given = {column.lower() for column in columns}
    names = []
    for column in map(str.lower, columns):
        name = column
        while name in used or (name != column and name in given):
            name = f"imported_{name}"
        used.add(name)
        names.append(name)
    return names


def decided_by(task: Any) -> str:
    if task.accepted:
        return "accepted"
    return "expert" if task.truth or task.decided else "players"


def results(
    game: Game, tasks: QuerySet[Task], fields: Sequence[str], tick: Tick = unwatched
) -> Iterator[tuple[Any, Sequence[str], list[Cell]]]:
    """Each task with `fields` besides those always read, its candidates, and its `COLUMNS`."""
    kind, rule, crowd = game.kind, game.rule, load_crowd(game)
    # JSON is slow to read, so it is read only for a game that uses it.
    used = {"votes": rule.has_confidence, "candidates": kind.per_task}
    fields = [*ALWAYS_READ.split(), *fields, *filter(used.get, used)]
    deciding = game.rounds.filter(number=OuterRef("solved_in"))
    tasks = tasks.annotate(solved_at=Subquery(deciding.values("closed_at")))
    for task in task_rows(tasks, fields, tick):
        solved = task.status == Status.SOLVED
        label = task.label if solved or task.status == Status.DISPUTED else ""
        decider = decided_by(task)
        confidence = None
        if rule.has_confidence and label and decider != "expert":
            state = TaskState(
                scores=task.scores, top=task.top, votes=task.votes, answers=task.answers
            )
            confidence = rule.confidence(state, crowd)
        cells = [
            task.name,
            kind.name(label) if label else None,
            task.status,
            task.answers,
            confidence,
            decider if solved else None,
            task.review or None,
        ]
        yield task, task.candidates if kind.per_task else (), cells


def label_rows(
    game: Game, tasks: QuerySet[Task], kinds: list[ItemKind], images: bool, tick: Tick, public: bool
) -> Iterator[list[Cell]]:
    kind, columns = game.kind, game.columns
    no_scores = [None] * len(kind.export_columns)
    used = {"items": kinds, "data": columns}
    for task, candidates, row in results(game, tasks, list(filter(used.get, used)), tick):
        row += no_scores if task.truth else kind.export_cells(task.scores, candidates)
        row += [task.solved_at, task.text]
        if images:
            row.append(task.image or None)
        if kinds:
            items = task.items
            if public:
                items = without_hidden_place(game, task.text, task.image, items)
            for item in kinds:
                row += item_cells(item, items.get(item.name))
        if columns:
            row += map(as_text, map(task.data.get, columns))
        yield row
