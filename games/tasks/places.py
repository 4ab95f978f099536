"""A point on a map."""

import re
from collections.abc import Mapping
from typing import Any

from games.catalog.models import Game
from games.tasks.items import Files, ItemError, ItemKind, register

LIMITS = {"lat": 90, "lon": 180}
DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


@register
class Place(ItemKind):
    name, columns, template = "place", ("lat", "lon"), "play/items/place.html"
    usual_names = {"lat": ("latitude",), "lon": ("longitude", "lng", "long")}

    def read(self, cells: Mapping[str, str], files: Files) -> dict[str, float]:
        place = {column: _degrees(column, cells[column]) for column in self.columns}
        for column, limit in LIMITS.items():
            if abs(place[column]) > limit:
                swapped = abs(place["lon"]) <= 90 and abs(place["lat"]) <= 180
                raise ItemError(
                    f"its {column}, {cells[column][:40]}, is not between -{limit} and {limit}"
                    + ": are lat and lon swapped?" * swapped,
                    column,
                )
        return place

    def public(self, stored: dict[str, float]) -> dict[str, float]:
        return stored

    def describe(self, value: dict[str, float]) -> str:
        return f"{value['lat']}, {value['lon']}"


def hides_place(game: Game, text: str, image: str, items: Mapping[str, Any]) -> bool:
    """Whether a task has a place that is kept from players: it may be where a camera stands."""
    return Place.name in items and not game.show_place and bool(text or image or len(items) > 1)


def without_hidden_place(
    game: Game, text: str, image: str, items: Mapping[str, Any]
) -> Mapping[str, Any]:
    if hides_place(game, text, image, items):
        return {name: value for name, value in items.items() if name != Place.name}
    return items


def _degrees(column: str, cell: str) -> float:
    if not cell:
        raise ItemError(f"it has no {column}", column)
    number = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").rstrip("° ")
    if not DECIMAL.fullmatch(number):
        raise ItemError(
            f"its {column}, {cell[:40]!r}, is not in decimal degrees, such as 45.46", column
        )
    return round(float(number), 6)  # More digits could tell controls from open tasks.
