"""COCO and COCO Camera Traps: each image is a row, and its categories are its known answer."""

from collections import defaultdict
from typing import Any

from games.tables.cells import Table, as_text
from games.tables.errors import Note, SourceError
from games.tables.records import Records, Unusable, read_records, with_fields


def is_coco(document: Any) -> bool:
    match document:
        case {"images": [{"id": _} as image, *_]} if _path(image):
            return any(isinstance(document.get(key), list) for key in ("annotations", "categories"))
    return False


def read_coco(title: str, document: dict[str, Any], encoding: str) -> Table:
    categories = _objects(title, document, "categories")
    names = {as_text(category.get("id")): as_text(category.get("name")) for category in categories}
    ids = {as_text(image.get("id")) for image in _objects(title, document, "images")}
    found: defaultdict[str, set[str]] = defaultdict(set)
    unused = 0
    for annotation in _objects(title, document, "annotations"):
        image, category = (as_text(annotation.get(key)) for key in ("image_id", "category_id"))
        if category and image in ids:
            found[image].add(category)
        else:
            unused += 1

    def record(image: dict[str, Any]) -> dict[str, Any] | Unusable:
        own = found.get(as_text(image.get("id")), set())
        if unknown := sorted(category for category in own if not names.get(category)):
            return Unusable(f"its category {unknown[0][:100]!r} has no name under 'categories'")
        truth = "|".join(sorted({names[category] for category in own}))
        ours = {"id": image.get("id"), "image": _path(image), "truth": truth}
        theirs = {key: value for key, value in image.items() if key not in ("id", "file_name")}
        return with_fields(ours, theirs, "images")

    def records() -> Records:
        return enumerate(map(record, document["images"]), 1)

    table = read_records(title, records, encoding, "entry", ["id", "image", "truth"])
    if unused:
        text = f"Annotations that name no category, or no image of {title}, were left out"
        table.notes.append(Note(f"{text}: {unused:,}."))
    return table


def _path(image: dict[str, Any]) -> Any:
    return image.get("file_name") or image.get("coco_url")


def _objects(title: str, document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = document.get(key) or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise SourceError(f"{title} looks like COCO, but its {key!r} are not a list of objects.")
    return entries
