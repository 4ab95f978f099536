"""What players may see of a task. Pages get this, and never the task's other columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils.translation import gettext

from games.catalog.models import Game
from games.db.sql import fetch
from games.inference.questions.base import Question
from games.inference.state import NONE, Status
from games.tasks.items import ITEM_KINDS
from games.tasks.models import Task, TaskFile
from games.tasks.places import without_hidden_place

VISIBLE = Game.objects.exclude(state=Game.State.DRAFT)
FILE_IN_USE = f"""
    SELECT 1 FROM tasks_taskfile file JOIN tasks_task task ON task.id = file.task_id
    WHERE file.name = %s AND task.status != '{Status.WITHDRAWN}' LIMIT 1
"""


def shown(
    game: Game,
    text: str,
    image: str,
    items: Mapping[str, Any],
    data: Mapping[str, str],
    status: str,
) -> dict[str, Any]:
    """The context of play/item.html. It holds nothing of a withdrawn task."""
    if status == Status.WITHDRAWN:
        return contents(game, "", "", {}, {}) | {"withdrawn": True}
    return contents(game, text, image, items, data) | {"withdrawn": False}


def contents(
    game: Game, text: str, image: str, items: Mapping[str, Any], data: Mapping[str, str]
) -> dict[str, Any]:
    """What a task shows while it is in the game. Its staff see this of a withdrawn one too."""
    items = without_hidden_place(game, text, image, items)
    columns = (column for column in game.shown_columns if not game.hides(column))
    return {
        "text": text,
        "image": image,
        "parts": [(k.template, items[name]) for name, k in ITEM_KINDS.items() if name in items],
        "kinds": [name for name in ITEM_KINDS if name in items],
        "facts": [(column, data[column]) for column in columns if data.get(column)],
    }


def shown_task(game: Game, task: Task) -> dict[str, Any]:
    item = shown(game, task.text, task.image.name or "", task.items, task.data, task.status)
    return item | {"claim": claim_of(game, task.candidates, task.status)}


def is_withdrawn_file(name: str) -> bool:
    """Whether a stored file belongs to withdrawn tasks and to nothing else."""
    if fetch(FILE_IN_USE, name):  # nearly every request ends here
        return False
    return (
        TaskFile.objects.filter(name=name).exists() and not Game.objects.filter(cover=name).exists()
    )


def claim_of(game: Game, candidates: Sequence[str], status: str) -> str:
    """A lone candidate, which players judge with Yes or No."""
    is_shown = game.kind.per_task and status != Status.WITHDRAWN
    return candidates[0] if is_shown and len(candidates) == 1 else ""


def in_words(kind: Question, answer: str, candidates: Sequence[str] = ()) -> str:
    """An answer's name as its card's button had it. Tables and the API say "(none)"."""
    if kind.per_task and len(candidates) == 1:
        return gettext("No") if answer == NONE else gettext("Yes")
    return gettext("none of these") if answer == NONE else kind.name(answer)


def lessons(game: Game, *kinds: str) -> QuerySet[Task]:
    # lesson__gt is the condition of the index.
    tasks = game.tasks.filter(lesson__gt="", lesson__in=kinds)
    return tasks.exclude(status=Status.WITHDRAWN).order_by("seq")


def item_of(shown: dict[str, Any]) -> dict[str, Any]:
    """It gets what a page gets, and never the task."""
    parts = zip(shown["kinds"], shown["parts"], strict=True)
    return {
        "text": shown["text"],
        "image": default_storage.url(shown["image"]) if shown["image"] else None,
        "parts": {name: ITEM_KINDS[name].public(value) for name, (_, value) in parts},
        "columns": dict(shown["facts"]),
        "withdrawn": shown["withdrawn"],
    }
