from typing import Any

from django import template
from django.core.files.storage import default_storage

from games.tasks.models import Task
from games.tasks.showing import contents

register = template.Library()


@register.filter
def picture(name: str) -> str:
    """The address of a stored file, or of a linked image."""
    return default_storage.url(name)


@register.simple_tag(takes_context=True)
def shown(context: template.Context, task: Task) -> dict[str, Any]:
    """A task for its staff, withdrawn or not. The page may then load the tiles of its game."""
    if task.items and (request := context.get("request")):
        request.mapped_game = task.game_id
    return contents(task.game, task)
