"""Carrying out a plan, in short batches that leave room for play."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from games.catalog.models import Game
from games.db.rows import analyse, batches
from games.files.downloads import is_address
from games.imports.planning import BATCH, CORES, Plan, Progress, no_progress, truth_reader
from games.imports.sources import Item
from games.tables.names import fold
from games.tasks.adding import NewTask, insert_tasks, living_game, recast_tasks
from games.tasks.images import ImageError, encode_image, store_image
from games.tasks.items import ITEM_KINDS, ItemError, files_of, stored_files
from games.tasks.models import LinkingGame, Task

IMAGE_BATCH = 32 * CORES
ENCODERS = CORES + 2  # some are waiting for the disk
DOWNLOADS = max(8, ENCODERS)  # at once


@dataclass
class Result:
    opened: int = 0  # new open tasks
    controls: int = 0  # new expert controls
    skipped: int = 0
    recast: int = 0

    @property
    def added(self) -> int:
        return self.opened + self.controls


def run_import(plan: Plan, dry_run: bool = False, progress: Progress = no_progress) -> Result:
    """Store the plan's tasks. Images that prove unusable join the source's problems."""
    result = Result(skipped=plan.skipped)
    # Not before there is a task to store, so that a failed import leaves no game behind.
    read = _save_game(plan) if plan.skipped and not dry_run else None

    def truth(item: Item) -> str:
        return read(item) if read and item.name in plan.controls else ""

    def new_task(ready: "Prepared") -> NewTask:
        item, data = ready.item, plan.source.data(ready.item)
        return NewTask(
            item.name, item.text, ready.image, data, truth(item), ready.items, item.candidates
        )

    for batch in batches(plan.recast, BATCH):
        truths = {item.name: truth(item) for item in batch}
        result.recast += len(batch) if dry_run else recast_tasks(plan.game, truths)

    for name, item in () if dry_run else plan.lost_images.items():
        try:
            default_storage.save(name, ContentFile(encode_image(plan.source.read_image(item))))
        except ImageError as error:
            plan.source.reject(item, str(error), "image")
        with _unless_deleted([name]):
            Game.objects.get(pk=plan.game.pk, deleted=False)

    for item, name, stored in () if dry_run else plan.lost_parts:
        try:
            ITEM_KINDS[name].restore(stored, (item.parts or {})[name], plan.source.beside)
        except ItemError as error:
            plan.source.reject(item, str(error))
        with _unless_deleted(files_of({name: stored})):
            Game.objects.get(pk=plan.game.pk, deleted=False)

    done = 0
    has_files = any(map(plan.source.has_files, plan.new))
    for batch in batches(plan.new, IMAGE_BATCH if has_files else BATCH):
        usable = prepare_items(plan, batch, dry_run)
        added = {ready.item.name for ready in usable}
        if usable and not dry_run:
            with _unless_deleted(name for ready in usable for name in ready.files):
                read = read or _save_game(plan)
                added = insert_tasks(plan.game, list(map(new_task, usable)))
            for ready in usable:
                if ready.item.name not in added:  # another import stored it meanwhile
                    ready.delete_files()
        controls = len(plan.controls & added)
        result.controls += controls
        result.opened += len(added) - controls
        result.skipped += len(usable) - len(added)
        done += len(batch)
        progress("Checking" if dry_run else "Importing", done, len(plan.new))

    if read:
        plan.game.refresh_from_db()
        # Only when the game has doubled: it reads the whole table, however little was added.
        size = plan.game.last_seq
        if result.recast or size.bit_length() > (size - result.added).bit_length():
            analyse(Task)  # Dealing needs the planner to know the new sizes.
    return result


@contextmanager
def _unless_deleted(files: Iterable[str]) -> Iterator[None]:
    """If the game proves deleted, remove the files just stored: its own job cannot find them."""
    try:
        yield
    except Game.DoesNotExist:
        for name in files:
            default_storage.delete(name)
        raise


def settings_of(game: Game) -> dict[str, Any]:
    fields = (f for f in Game._meta.fields if f.editable and not f.primary_key)
    return {f.name: getattr(game, f.name) for f in fields}


def _save_game(plan: Plan) -> Callable[[Item], str]:
    """Make the game and labels that are missing, and return the reader of known answers."""
    with transaction.atomic():
        if not plan.game.pk:
            settings = settings_of(plan.game)
            plan.game, _ = Game.objects.get_or_create(slug=plan.game.slug, defaults=settings)
        with living_game(plan.game.pk) as game:
            if plan.changed:
                for name in plan.changed:
                    setattr(game, name, getattr(plan.game, name))
                game.save()
            for column in plan.source.hidden_columns:
                if column in plan.source.columns and not game.hides(column):
                    game.hidden_columns.append(column)
                    game.save(update_fields=["hidden_columns"])
            if any(map(plan.source.is_linked, plan.new)):
                LinkingGame.objects.get_or_create(game=game)
            labels = {fold(label.name): label for label in game.labels.all()}
            for folded, name in plan.labels.items():
                if folded not in labels:
                    last = max((label.position for label in labels.values()), default=-1)
                    labels[folded] = game.labels.create(name=name, position=last + 1)
    return truth_reader(replace(game.kind, labels={x.key: x.name for x in labels.values()}))


@dataclass(slots=True)
class Prepared:
    """A usable item, with the values for its task that name stored files."""

    item: Item
    image: str = ""
    items: dict[str, Any] = field(default_factory=dict)

    @property
    def files(self) -> list[str]:
        return stored_files(self.image, self.items)

    def delete_files(self) -> None:
        for name in self.files:
            default_storage.delete(name)


def prepare_items(plan: Plan, batch: Sequence[Item], dry_run: bool) -> list[Prepared]:
    source = plan.source

    def prepare(item: Item) -> Prepared:
        ready = Prepared(item)
        if source.is_linked(item):
            ready.image = item.image
        elif item.image and dry_run:
            encode_image(source.read_image(item))
        elif item.image:
            address = item.image if is_address(item.image) else ""
            ready.image = store_image(source.read_image(item), address)
        try:
            for name, value in item.parts.items() if item.parts and not dry_run else ():
                ready.items[name] = ITEM_KINDS[name].store(value, source.beside)
        except BaseException:
            ready.delete_files()
            raise
        return ready

    usable = []
    work: dict[str, Future[Prepared]] = {}
    # Pillow works without the interpreter's lock.
    pool = ThreadPoolExecutor(DOWNLOADS if any(is_address(i.image) for i in batch) else ENCODERS)
    try:
        work.update((i.name, pool.submit(prepare, i)) for i in batch if source.has_files(i))
        for item in batch:
            try:
                usable.append(work[item.name].result() if item.name in work else prepare(item))
            except ItemError as error:
                column = "image" if item.image else next(iter(item.parts or ()), "")
                source.reject(item, str(error), error.column or column)
    except BaseException:  # Ctrl-C or a full disk: leave no file without a task
        pool.shutdown(cancel_futures=True)
        for future in work.values():
            if not future.cancelled() and not future.exception():
                future.result().delete_files()
        raise
    pool.shutdown()
    return usable
