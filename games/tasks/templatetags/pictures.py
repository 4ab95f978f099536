"""Tags that show a task. Each adds the image hosts that it needs to the page's security policy."""

from typing import Any

from django import template
from django.core.files.storage import default_storage

from games.catalog.models import Game
from games.tasks.middleware import allow_picture, allow_tiles
from games.tasks.showing import contents

register = template.Library()
register.simple_tag(contents)


@register.simple_tag(takes_context=True)
def media_url(context: Any, name: str) -> str:
    """The address of a stored file, or of a linked image."""
    allow_picture(context.request, name)
    return default_storage.url(name)


@register.simple_tag(takes_context=True)
def tile_url(context: Any, game: Game) -> str:
    allow_tiles(context.request, game)
    return game.tile_url
