"""What an import would do: which items are new, and which are controls. Nothing is written."""

import hashlib
import os
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.template.defaultfilters import pluralize

from games.catalog.models import MAX_LABELS, Game, Label
from games.db.rows import batches
from games.design.changes import Refused, check_more_labels
from games.files.downloads import is_address
from games.imports.sources import Item, Source, SourceError
from games.inference.questions.base import NotAnAnswer, Question
from games.inference.state import NONE, stratum
from games.tables.names import fold
from games.tasks.adding import OWN_FIELDS, is_played, stored_names
from games.tasks.images import ImageError, encode_image, is_downloaded_from, is_stored_as
from games.tasks.items import ITEM_KINDS, ItemError
from games.tasks.places import Place, hides_place

BATCH = 1000
CORES = os.cpu_count() or 1

Progress = Callable[[str, int, int], None]  # the step, how many are done, and of how many


def no_progress(step: str, done: int, total: int) -> None:
    pass


@dataclass
class Plan:
    game: Game  # unsaved if it is new
    source: Source
    labels: dict[str, str]  # names by their folded form, the game's own and the new ones
    changed: Sequence[str] = ()  # settings of `game` to save too
    new: list[Item] = field(default_factory=list)  # in the order of play
    skipped: int = 0  # already in the game
    controls: set[str] = field(default_factory=set)  # ids, of new and skipped items alike
    recast: list[Item] = field(default_factory=list)  # skipped, but to become or stop as controls
    lost_images: dict[str, Item] = field(default_factory=dict)  # by the missing file's name
    lost_parts: list[tuple[Item, str, Any]] = field(default_factory=list)  # kind, stored value
    hidden_places: int = 0  # rows whose place players will not see


def labels_of(game: Game) -> list[str]:
    return list(game.labels.values_list("name", flat=True)) if game.pk else []


def truth_reader(kind: Question) -> Callable[[Item], str]:
    """Gives an item's known answer, or raises NotAnAnswer. Most rows repeat a few cells."""
    read = lru_cache(maxsize=4096)(kind.read)
    return lambda item: item.truth and read(item.truth, item.candidates)


def plan_import(
    game: Game,
    source: Source,
    labels: Sequence[str] = (),
    controls: int | None = None,
    progress: Progress = no_progress,
) -> Plan:
    """`controls` is how many known answers of each label to keep as controls; None keeps all."""
    for column in source.hidden_columns:
        if column in game.shown_columns:
            raise SourceError(
                f"The game shows the column {column!r} to players, "
                "so it cannot hold the known answers or files' paths."
            )
    plan = Plan(game, source, _choose_labels(game, source, labels))
    unseen, stored = _compare(plan, progress) if game.pk else (source.items, [])
    plan.skipped = len(stored)
    listed = ", ".join(list(plan.labels.values())[:20]) + (", ..." * (len(plan.labels) > 20))
    # New labels have no keys yet.
    kind = replace(game.kind, labels={str(n): name for n, name in enumerate(plan.labels.values())})
    truth = truth_reader(kind)
    for item in _without_bare_places(plan, unseen):
        try:
            truth(item)
            plan.new.append(item)
        except NotAnAnswer as error:
            unknown = [n for n in kind.labels_spelled(item.truth) if fold(n) not in plan.labels]
            cause = f"its known answer is not usable: {str(error)[:300]}"
            if unknown:
                cause = f"{unknown[0][:100]!r} is not one of the labels ({listed})"
                cause = ". ".join([cause, *kind.label_problems([unknown[0][:100]], guessed=True)])
            source.reject(item, cause, "truth")
    if controls is None:
        plan.controls.update(item.name for item in plan.new if item.truth)
    else:
        _choose_controls(plan, stored, controls, truth)
    source.notes += giveaways(kind, plan.new, plan.controls, truth) if not stored else []
    _tell_of_places(plan)
    random.Random(game.slug).shuffle(plan.new)
    return plan


def _hides_place(game: Game, item: Item) -> bool:
    return hides_place(game, item.text, item.image, item.parts or {})


def _has_place(item: Item) -> bool:
    return Place.name in (item.parts or {})


def _without_bare_places(plan: Plan, items: Sequence[Item]) -> Iterator[Item]:
    """Where other rows hide their place, a row with an empty cell would give the camera's away."""
    plan.hidden_places = sum(_hides_place(plan.game, item) for item in plan.source.items)
    for item in items:
        if plan.hidden_places and _has_place(item) and not _hides_place(plan.game, item):
            cause = (
                "it has only a place, which players would see, though the other rows hide theirs"
            )
            plan.source.reject(item, cause)
        else:
            yield item


def _tell_of_places(plan: Plan) -> None:
    game, notes = plan.game, plan.source.notes
    with_place = sum(map(_has_place, plan.source.items))
    shown = 0 if plan.hidden_places else with_place
    if plan.hidden_places:
        notes.append(
            f"Players do not see the place of {plan.hidden_places:,} "
            f"row{pluralize(plan.hidden_places)}, as it stands beside another item. "
            "You can show it with --show-place."
        )
    if shown:
        grid = "" if game.tile_url else " Its map is a plain grid, as the game has no tile address."
        notes.append(f"Players see the place of {shown:,} row{pluralize(shown)}.{grid}")


def _choose_labels(game: Game, source: Source, given: Sequence[str]) -> dict[str, str]:
    labels = {fold(name): name for name in labels_of(game)}
    if len({fold(name) for name in given}) < len(given):
        raise SourceError(f"A label is given twice: {', '.join(given)}.")
    kind, had = game.kind, len(labels)
    if not labels and not given:
        # The commonest spelling of each comes first.
        cells = (item.truth for item in source.items if item.truth)
        spellings = Counter(name for cell in cells for name in kind.labels_spelled(cell))
        given = sorted((name for name, _ in spellings.most_common()), key=fold)
        given = [name for name in given if not _label_fault(name)]  # their rows get rejected
        given = [name for name in given if not kind.label_problems([name], guessed=True)]
    for name in given:
        if fault := _label_fault(name):
            raise SourceError(f"{name!r} cannot be a label. {fault}")
        labels.setdefault(fold(name), " ".join(name.split()))
    if problems := kind.label_problems(given):
        raise SourceError(" ".join(problems))
    if new := [*labels.values()][had:]:
        try:
            check_more_labels(game, len(labels))
        except Refused as refusal:
            if len(labels) > MAX_LABELS:
                raise SourceError(f"{refusal} Name the real ones with --labels.") from None
            raise SourceError(f"The game cannot gain {', '.join(new)}. {refusal}") from None
    return labels


def _label_fault(name: str) -> str:
    try:
        Label(name=name.strip()).clean_fields(exclude=["game"])
    except ValidationError as error:
        return " ".join(error.messages)
    return ""


def _compare(plan: Plan, progress: Progress) -> tuple[list[Item], list[Item]]:
    """Split the items into new and already stored, rejecting those that have changed."""
    source, kind, hidden = plan.source, plan.game.kind, plan.source.hidden_columns
    new, stored = [], []

    def difference(item: Item, task: Any) -> str:
        # A designer may have labelled the task, or renamed its label, since it was imported.
        imported = task.data.get(source.truth_column, "")
        control = task.truth and kind.name(task.truth)
        if fold(item.truth) not in (fold(imported), fold(control or imported)):
            return f"truth ({control or imported or 'none'}, not {item.truth or 'none'})"
        if item.text != task.text:
            return "text"
        if list(item.candidates) != task.candidates:
            return "list of candidates"
        parts = item.parts or {}
        for name in sorted(parts.keys() ^ task.items.keys()):
            return str(name)
        for name, value in parts.items():
            if not ITEM_KINDS[name].is_stored_as(task.items[name], value, source.beside):
                return str(name)
        for column, value in source.data(item).items():  # a file may have moved: its content counts
            if column not in hidden and value != task.data.get(column, ""):
                return f"value for {column!r}"
        if bool(item.image) != bool(task.image):
            return "image"
        if is_address(task.image) or source.is_linked(item):
            same = item.image == task.image or is_downloaded_from(task.image, item.image)
            return "" if same else "image"
        if item.image and not (
            is_downloaded_from(task.image, item.image)
            or is_stored_as(task.image, source.read_image(item))
        ):
            return "image"
        if item.image and not default_storage.exists(task.image):
            plan.lost_images[task.image] = item
        for name, value in task.items.items():
            if not all(map(default_storage.exists, ITEM_KINDS[name].stored_files(value))):
                plan.lost_parts.append((item, name, value))
        return ""

    def fault(item: Item) -> str:
        try:
            what = difference(item, tasks[item.name])
        except ItemError as error:
            return str(error)
        return what and f"the game has this id with a different {what}, and keeps its own"

    with ThreadPoolExecutor(CORES) as pool:
        for number, batch in enumerate(batches(source.items, BATCH)):
            known = stored_names(plan.game, [item.name for item in batch])
            rows = plan.game.tasks.filter(name__in=known)
            tasks = {task.name: task for task in rows.values_list(*OWN_FIELDS, "truth", named=True)}
            new += [item for item in batch if item.name not in tasks]
            met = [item for item in batch if item.name in tasks]
            run: Any = pool.map if any(map(source.has_files, met)) else map
            for item, cause in zip(met, run(fault, met), strict=True):
                if cause:
                    source.reject(item, cause, "id")
                    continue
                stored.append(item)
                if tasks[item.name].truth:
                    plan.controls.add(item.name)
            progress("Comparing", number * BATCH + len(batch), len(source.items))
    return new, stored


def _choose_controls(
    plan: Plan, stored: list[Item], count: int, truth: Callable[[Item], str]
) -> None:
    """Those already stored first, then by a hash of the id: every run makes the same choice."""
    were = plan.controls
    # Once there are rounds, a task's role is part of the record.
    fixed = {item.name for item in stored} if stored and is_played(plan.game) else set()
    by_label = defaultdict(list)
    for item in (*stored, *plan.new):
        try:
            if item.truth:
                by_label[stratum(truth(item))].append(item)
        except NotAnAnswer:  # stored, and its label has been renamed since
            continue

    def rank(item: Item) -> bytes:
        return b"" if item.name in were else hashlib.sha256(item.name.encode()).digest()[:8]

    plan.controls = were - {item.name for items in by_label.values() for item in items}
    off_count = False
    for items in by_label.values():
        chosen = [item.name for item in items if item.name in fixed and item.name in were]
        for item in sorted(items, key=rank):
            if len(chosen) >= count:
                break
            if item.name not in fixed and (item.name in were or _is_usable(plan.source, item)):
                chosen.append(item.name)
        plan.controls.update(chosen)
        off_count |= len(chosen) != min(count, len(items))
    plan.recast = [item for item in stored if (item.name in were) != (item.name in plan.controls)]
    if fixed and off_count:
        plan.source.notes.append(
            f"The game has been played, so its tasks keep their roles despite --controls {count}."
        )


def _is_usable(source: Source, item: Item) -> bool:
    """A broken image must not take a control's place."""
    if not item.image or source.is_linked(item):
        return True
    try:
        return bool(encode_image(source.read_image(item)))
    except ImageError:
        return False


def giveaways(
    kind: Question, items: Sequence[Item], names: Set[str], truth: Callable[[Item], str]
) -> Iterator[str]:
    """`names` are the ids of the controls."""
    controls = [item for item in items if item.name in names] if kind.per_task else []
    sizes = {len(item.candidates) for item in controls}
    if sizes == {1} and len(nones := {truth(item) == NONE for item in controls}) == 1:
        given, lacking = ("No", "right") if nones.pop() else ("Yes", "wrong")
        yield (
            f"Every control here is a {given}, so a player who always answers {given} passes "
            f"them all. Add controls whose link is {lacking}."
        )
    others = {len(item.candidates) for item in items if item.name not in names} if sizes else set()
    if others and not others & sizes:
        yield (
            "No control here has as many candidates as an open task, so players can tell them "
            "apart by counting. Give both alike."
        )
