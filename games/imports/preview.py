"""What the import page says of a plan."""

import re
from collections import Counter
from typing import Any

from games.catalog.models import MAX_LABELS
from games.files.downloads import is_address
from games.imports.planning import Plan
from games.imports.sources import Item
from games.imports.storing import Result, prepare_items
from games.tables.names import fold
from games.tasks.items import ITEM_KINDS

SHOWN = 10  # rows, and problems
TRIED_FILES, TRIED_ADDRESSES = 100, 8  # images that a preview opens
OPTION_NAMES = re.compile(r"with --[a-z-]+( or --[a-z-]+)?")


def foresee(plan: Plan) -> tuple[Result, int]:
    """The likely result, and how many images were left unopened to keep the preview quick."""
    images = [item for item in plan.new if item.image and not plan.source.is_linked(item)]
    tried = images[: TRIED_ADDRESSES if any(is_address(i.image) for i in images) else TRIED_FILES]
    usable = {ready.item.name for ready in prepare_items(plan, tried, dry_run=True)}
    broken = {item.name for item in tried} - usable
    roles = Counter(item.name in plan.controls for item in plan.new if item.name not in broken)
    result = Result(roles[False], roles[True], plan.skipped, len(plan.recast))
    return result, len(images) - len(tried)


def describe(plan: Plan) -> dict[str, Any]:
    source = plan.source
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    kind = plan.game.kind
    for truth, count in Counter(item.truth for item in source.items if item.truth).most_common():
        for name in kind.labels_spelled(truth):
            counts[spellings.setdefault(fold(name), name)] += count
    return {
        "encoding": source.encoding.replace("_", "-"),
        "rows": [
            [cell[:200] for cell in (item.name, item.text, _other_items(item), item.truth)]
            for item in source.items[:SHOWN]
        ],
        "labels": [
            (plan.labels.get(fold(name), name[:100]), count, fold(name) in plan.labels)
            for name, count in counts.most_common(MAX_LABELS)
        ],
        "addresses": any(is_address(item.image) for item in source.items),
        "hidden_places": plan.hidden_places,
        "notes": [for_page(note) for note in source.notes],
    }


def _other_items(item: Item) -> str:
    parts = (ITEM_KINDS[name].describe(value) for name, value in (item.parts or {}).items())
    return "; ".join(filter(None, [item.image, *parts, " | ".join(item.candidates)]))


def for_page(message: str) -> str:
    """The page has a field where the command has an option."""
    return OPTION_NAMES.sub("below", message)
