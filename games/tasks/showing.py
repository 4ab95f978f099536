"""What players may see of a task. Pages get this, and never the task's other columns."""

from collections.abc import Sequence
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils.translation import gettext

from games.catalog.models import Game
from games.db.compiled import Query
from games.inference.questions.base import Question
from games.inference.state import Status
from games.tasks.items import ITEM_KINDS
from games.tasks.models import Task, TaskFile
from games.tasks.places import without_hidden_place

VISIBLE = Game.objects.exclude(state=Game.State.DRAFT)
SHOWN_FIELDS = ["text", "image", "items", "data", "candidates", "status"]  # Pages need no others.


def shown_task(game: Game, task: Task) -> dict[str, Any]:
    """The context of play/item.html. It holds nothing of a withdrawn task."""
    withdrawn = task.status == Status.WITHDRAWN
    task = Task() if withdrawn else task
    return contents(game, task) | {
        "withdrawn": withdrawn,
        "claim": game.kind.claim(task.candidates),
    }


def contents(game: Game, task: Task) -> dict[str, Any]:
    """What a task shows while it is in the game. Its staff see this of a withdrawn one too."""
    image = task.image.name or ""
    items = without_hidden_place(game, task.text, image, task.items)
    columns = (column for column in game.shown_columns if not game.hides(column))
    return {
        "text": task.text,
        "image": image,
        "parts": [(k.template, items[name]) for name, k in ITEM_KINDS.items() if name in items],
        "kinds": [name for name in ITEM_KINDS if name in items],
        "facts": [(column, task.data[column]) for column in columns if task.data.get(column)],
    }


def is_withdrawn_file(name: str) -> bool:
    """Whether a stored file belongs to withdrawn tasks and to nothing else."""
    if uses_of_file(name):  # Nearly every request ends here.
        return False
    return (
        TaskFile.objects.filter(name=name).exists() and not Game.objects.filter(cover=name).exists()
    )


@Query
def uses_of_file(name: str) -> QuerySet[TaskFile, tuple[int]]:
    files = TaskFile.objects.filter(name=name).exclude(task__status=Status.WITHDRAWN.value)
    return files.values_list("pk")[:1]


def in_words(kind: Question, answer: str, candidates: Sequence[str] = ()) -> str:
    """An answer's name as its card's button had it. Tables and the API say "(none)"."""
    return kind.in_words(answer, candidates, gettext)


def lessons(game: Game, *shown_in: str) -> QuerySet[Task]:
    # The index of lessons is used only if the query repeats its condition, `lesson__gt`.
    tasks = game.tasks.filter(lesson__gt="", lesson__in=shown_in)
    return tasks.exclude(status=Status.WITHDRAWN).order_by("seq")


def item_of(shown: dict[str, Any]) -> dict[str, Any]:
    """A task as the API gives it to players, made from what `shown_task` returned."""
    parts = zip(shown["kinds"], shown["parts"], strict=True)
    return {
        "text": shown["text"],
        "image": default_storage.url(shown["image"]) if shown["image"] else None,
        "parts": {name: ITEM_KINDS[name].public(value) for name, (_, value) in parts},
        "columns": dict(shown["facts"]),
        "withdrawn": shown["withdrawn"],
    }
