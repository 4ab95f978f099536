"""An item as JSON, for the players' API and for a player's own data."""

from typing import Any

from django.core.files.storage import default_storage

from games.tasks.items import ITEM_KINDS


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
