"""Adding tasks to a game, changing their columns, and switching them between control and open."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet

from games.catalog.models import Game, locked_game
from games.db.compiled import Query
from games.db.rows import batches, insert_rows, update_rows
from games.inference.state import TaskState
from games.tasks.items import stored_files
from games.tasks.models import TASK_FIELDS, Task, TaskFile


class NewTask(NamedTuple):
    name: str
    text: str
    image: str
    data: dict[str, str]
    truth: str
    items: Mapping[str, Any] = {}
    candidates: Sequence[str] = ()
    fingerprint: str = ""

    @property
    def files(self) -> list[str]:
        return stored_files(self.image, self.items)


OWN_FIELDS = ["name", "text", "image", "data", "items", "candidates", "fingerprint"]
SHARED_FIELDS = [  # These are the same for all new tasks of a game that have the same truth.
    field
    for field in Task._meta.fields
    if not field.primary_key and field.name not in ("seq", "revision", *OWN_FIELDS)
]
COLUMNS = ["seq", "revision", *OWN_FIELDS, *(field.column for field in SHARED_FIELDS)]


@contextmanager
def living_game(game_id: int) -> Iterator[Game]:
    """Lock the game, or raise if it is being deleted, since that job could miss new rows."""
    with locked_game(game_id) as game:
        if game.deleted:
            raise Game.DoesNotExist(f"Game {game_id} is deleted.")
        yield game


def add_tasks(game: Game, tasks: Sequence[Task]) -> list[Task]:
    """`insert_tasks` for unsaved models. Returns those that were new, as they are stored."""
    rows = [
        NewTask(t.name, t.text, t.image.name or "", t.data, t.truth, t.items, t.candidates)
        for t in tasks
    ]
    return list(game.tasks.filter(name__in=insert_tasks(game, rows)).order_by("seq"))


def insert_tasks(game: Game, tasks: Sequence[NewTask]) -> set[str]:
    """Put one batch of tasks at the tail of their pools, and return the names that were new.

    Tasks enter play in the order given, so shuffle the whole source before cutting it into batches.
    """
    # The rows are built before the lock is taken, and without models, which are far slower.
    shared = {truth: _shared_values(game, truth) for truth in {task.truth for task in tasks}}
    rows = {t.name: (*_own_values(t), *shared[t.truth]) for t in tasks}
    with living_game(game.pk) as game:
        known = stored_names(game, list(rows))
        new = [task for task in tasks if task.name not in known]
        revision = game.revise()
        numbered = enumerate(new, game.last_seq + 1)
        insert_rows(Task, COLUMNS, [(seq, revision, *rows[t.name]) for seq, t in numbered])
        _list_files(game, new)
        game.last_seq += len(new)
        game.columns = list(dict.fromkeys([*game.columns, *(c for t in new for c in t.data)]))
        kinds = {kind for t in new for kind in t.items} | {"image" for t in new if t.image}
        game.item_kinds = sorted(kinds.union(game.item_kinds))
        game.save(update_fields=["last_seq", "columns", "item_kinds"])
        _count_open(game, sum(not task.truth for task in new))
    return {task.name for task in new}


def _list_files(game: Game, tasks: Sequence[NewTask]) -> None:
    files = {t.name: t.files for t in tasks if t.image or t.items}
    with_files = game.tasks.filter(name__in=[name for name in files if files[name]])
    TaskFile.objects.bulk_create(
        TaskFile(task_id=pk, name=file)
        for pk, name in with_files.values_list("pk", "name")
        for file in files[name]
    )


def stored_names(game: Game, names: Iterable[str]) -> set[str]:
    """Which of these names the game's tasks have."""
    return {name for some in batches(names) for (name,) in _names_among(game.pk, some)}


@Query
def _names_among(game_id: int, names: list[str]) -> QuerySet[Task, tuple[str]]:
    return Task.objects.filter(game=game_id, name__in=names).values_list("name")


def _own_values(task: NewTask) -> tuple[str, ...]:
    items = json.dumps(task.items) if task.items else "{}"
    candidates = json.dumps(task.candidates) if task.candidates else "[]"
    return (
        task.name,
        task.text,
        task.image,
        json.dumps(task.data),
        items,
        candidates,
        task.fingerprint,
    )


def _shared_values(game: Game, truth: str) -> list[Any]:
    task = Task(game=game, truth=truth)
    task.state = TaskState.imported(truth)
    return [f.get_db_prep_save(getattr(task, f.attname), connection) for f in SHARED_FIELDS]


def update_columns(game: Game, cells: Mapping[str, Mapping[str, str]]) -> None:
    """Store new values in imported columns, which are given by the tasks' names."""
    with living_game(game.pk) as game:
        tasks = list(game.tasks.filter(name__in=cells).only("name", "data"))
        revision = game.revise()
        for task in tasks:
            task.data, task.revision = task.data | cells[task.name], revision
        update_rows(Task, ["data", "revision"], ((task.pk, task) for task in tasks))
        game.columns = list(dict.fromkeys([*game.columns, *(c for t in tasks for c in t.data)]))
        game.save(update_fields=["columns"])


def recastable(game: Game) -> QuerySet[Task]:
    """Tasks that can switch between control and open, since no round or decision has them.

    A lesson stays a control, since players are shown its label.
    """
    return game.tasks.filter(lesson="", cards=None, decisions=None)


def not_recastable(game: Game, names: Collection[str]) -> set[str]:
    return {*names} - {*recastable(game).filter(name__in=names).values_list("name", flat=True)}


def recast_tasks(game: Game, truths: Mapping[str, str]) -> int:
    """Make the named tasks controls, or open where the key is empty, if they are `recastable`."""
    with living_game(game.pk) as game:
        tasks = list(recastable(game).filter(name__in=truths))
        were_open, played = sum(not task.truth for task in tasks), game.rounds.exists()
        revision = game.revise()
        for task in tasks:
            task.truth, task.revision = truths[task.name], revision
            task.state = TaskState.imported(task.truth)
            if played:  # In its new pool, players' cursors may have passed its old number.
                task.seq = game.last_seq = game.last_seq + 1
        update_rows(
            Task, ["truth", "seq", "revision", *TASK_FIELDS], ((task.pk, task) for task in tasks)
        )
        game.save(update_fields=["last_seq"])
        _count_open(game, sum(not task.truth for task in tasks) - were_open)
    return len(tasks)


def _count_open(game: Game, more: int) -> None:
    game.tasks_total += more
    game.tasks_open += more
    game.save(update_fields=["tasks_total", "tasks_open"])
