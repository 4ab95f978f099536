"""Storing a plan's tasks and files, in short batches so that play can go on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from games.catalog.models import SETTING_COLUMNS, Game
from games.db.rows import analyse, batches
from games.design.controls import make_controls
from games.files.downloads import is_address
from games.imports.identity import free_name
from games.imports.known_answers import truth_reader
from games.imports.planning import Plan
from games.imports.sources import BATCH, CORES, SourceRow
from games.jobs.status import Progress, report_progress
from games.tables.names import fold
from games.tasks.adding import NewTask, insert_tasks, living_game, recast_tasks, update_columns
from games.tasks.items import ITEM_KINDS, ItemError, stored_files
from games.tasks.models import LinkingGame, Task

IMAGE_BATCH = 32 * CORES
ENCODERS = CORES + 2  # Some of the threads are always waiting for the disk.
DOWNLOADS = max(8, ENCODERS)  # This many downloads run at once.


@dataclass
class Result:
    opened: int = 0  # This counts the new open tasks.
    controls: int = 0  # This counts the new controls.
    skipped: int = 0
    recast: int = 0  # This many skipped tasks were switched between control and open.
    updated: int = 0  # This many tasks got new cells or a new known answer.
    made_controls: int = 0  # So many of those were open, and are controls now.

    @classmethod
    def of_existing_rows(cls, plan: Plan) -> Self:
        existing = plan.existing
        return cls(
            skipped=len(existing.rows) - len(existing.updates),
            updated=len(existing.updates),
            made_controls=sum(row.name not in existing.controls for row in plan.answered),
        )

    @property
    def added(self) -> int:
        return self.opened + self.controls


def run_import(plan: Plan, dry_run: bool = False, progress: Progress = report_progress) -> Result:
    """Store the plan's tasks. Images that prove unusable join the source's problems."""
    result = Result.of_existing_rows(plan)
    # The game is saved only once it has a task, so that a failed import leaves no game behind.
    read_truth = _save_game(plan) if plan.existing.rows and not dry_run else None

    def truth(row: SourceRow) -> str:
        return read_truth(row) if read_truth and row.name in plan.controls else ""

    for batch in batches(plan.recast, BATCH):
        truths = {row.name: truth(row) for row in batch}
        result.recast += len(batch) if dry_run else recast_tasks(plan.game, truths)

    if read_truth:
        _restore_lost_files(plan)
        _update_tasks(plan, truth)

    done = 0
    has_files = any(map(plan.source.has_files, plan.new))
    for batch in batches(plan.new, IMAGE_BATCH if has_files else BATCH):
        usable = prepare_rows(plan, batch, dry_run)
        added = {task.name for task in usable}
        if usable and not dry_run:
            with _unless_deleted(name for task in usable for name in task.files):
                if not read_truth:
                    read_truth = _save_game(plan)
                    _hide_columns(plan)
                plan.pictures.save_scales(plan.game)
                known = {row.name: truth(row) for row in batch if row.name in plan.controls}
                tasks = [t._replace(truth=known[t.name]) if t.name in known else t for t in usable]
                added = insert_tasks(plan.game, tasks)
                by_path = {row.name for row in batch if row.named_for_file} - added
                added |= {t.name for t in tasks if t.name in by_path and _insert_renamed(plan, t)}
            for task in usable:
                if task.name not in added:  # Another import stored it meanwhile.
                    _delete_files(task.files)
        controls = len(plan.controls & added)
        result.controls += controls
        result.opened += len(added) - controls
        result.skipped += len(usable) - len(added)
        done += len(batch)
        progress("Checking" if dry_run else "Importing", done, len(plan.new))

    plan.source.notes += plan.pictures.notes()
    if read_truth:
        plan.game.refresh_from_db()
        # `analyse` reads the whole table, so it runs only each time that the game doubles.
        size = plan.game.last_seq
        if (
            result.recast
            or result.made_controls
            or size.bit_length() > (size - result.added).bit_length()
        ):
            analyse(Task)  # Dealing needs the planner to know the new sizes.
    return result


def _insert_renamed(plan: Plan, task: NewTask) -> bool:
    """Another import has just taken the task's id. Unless it had the same file, find another."""
    while not plan.game.tasks.filter(fingerprint=task.fingerprint, fingerprint__gt="").exists():
        name = free_name(plan.game, plan.source, task.name, {row.name for row in plan.new})
        if insert_tasks(plan.game, [task._replace(name=name)]):
            return True
    return False


def _restore_lost_files(plan: Plan) -> None:
    source = plan.source
    for name, row in plan.existing.lost_images.items():
        try:
            default_storage.save(name, ContentFile(plan.pictures.make(row)))
        except ItemError as error:
            source.reject(row, error, "image")
        with _unless_deleted([name]):
            plan.pictures.save_scales(plan.game)
            Game.objects.get(pk=plan.game.pk, deleted=False)
    for row, name, stored in plan.existing.lost_items:
        try:
            ITEM_KINDS[name].restore(stored, row.items[name], source.files)
        except ItemError as error:
            source.reject(row, error)
        with _unless_deleted(stored_files("", {name: stored})):
            Game.objects.get(pk=plan.game.pk, deleted=False)


@contextmanager
def _unless_deleted(files: Iterable[str]) -> Iterator[None]:
    """If the game proves deleted, remove the files just stored. Nothing else leads to them."""
    try:
        yield
    except Game.DoesNotExist:
        _delete_files(files)
        raise


def _delete_files(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)


def settings_of(game: Game) -> dict[str, Any]:
    return {name: getattr(game, name) for name in SETTING_COLUMNS}


def _save_game(plan: Plan) -> Callable[[SourceRow], str]:
    """Make the game and labels that are missing, and return the reader of known answers."""
    with transaction.atomic():
        if not plan.game.pk:
            settings = settings_of(plan.game)
            plan.game, _ = Game.objects.get_or_create(slug=plan.game.slug, defaults=settings)
        with living_game(plan.game.pk) as game:
            if plan.changed_settings:
                for name in plan.changed_settings:
                    setattr(game, name, getattr(plan.game, name))
                game.save()
            if any(map(plan.source.is_linked, plan.new)):
                LinkingGame.objects.get_or_create(game=game)
            labels = {fold(label.name): label for label in game.labels.all()}
            for folded, name in plan.labels.items():
                if folded not in labels:
                    last = max((label.position for label in labels.values()), default=-1)
                    labels[folded] = game.labels.create(name=name, position=last + 1)
    return truth_reader(replace(game.kind, labels={x.key: x.name for x in labels.values()}))


def _hide_columns(plan: Plan) -> None:
    with living_game(plan.game.pk) as game:
        for column in plan.source.hidden_columns:
            if column in plan.source.columns and not game.hides(column):
                game.hidden_columns.append(column)
                game.save(update_fields=["hidden_columns"])


def _update_tasks(plan: Plan, truth: Callable[[SourceRow], str]) -> None:
    """A task changes whole or not at all, so the run after a stop finds what is left to do."""
    answers = {row.name: truth(row) for row in plan.answered}
    for updates in batches(plan.existing.updates.items(), BATCH):
        with transaction.atomic():
            if truths := {name: answers[name] for name, _ in updates if name in answers}:
                make_controls(plan.game, truths)
            update_columns(plan.game, {name: update.new_cells for name, update in updates})
    _hide_columns(plan)


def prepare_rows(plan: Plan, batch: Sequence[SourceRow], dry_run: bool) -> list[NewTask]:
    """The usable rows as open tasks. Their files are stored, or in a dry run only checked."""
    source, pictures = plan.source, plan.pictures

    def prepare(row: SourceRow) -> NewTask:
        image, items = "", {}
        if source.is_linked(row):
            image = row.image
        elif row.image and dry_run:
            pictures.make(row)
        elif row.image:
            image = pictures.store(row)
        try:
            if not dry_run:
                for name, value in row.items.items():
                    items[name] = ITEM_KINDS[name].store(value, source.files)
        except BaseException:
            _delete_files(stored_files(image, items))
            raise
        data = source.data(row)
        return NewTask(row.name, row.text, image, data, "", items, row.candidates, row.fingerprint)

    usable = []
    work: dict[str, Future[NewTask]] = {}
    # Threads are enough, since Pillow releases the interpreter's lock.
    pool = ThreadPoolExecutor(DOWNLOADS if any(is_address(i.image) for i in batch) else ENCODERS)
    try:
        work.update((i.name, pool.submit(prepare, i)) for i in batch if source.has_files(i))
        for row in batch:
            try:
                usable.append(work[row.name].result() if row.name in work else prepare(row))
            except ItemError as error:
                column = "image" if row.image else next(iter(row.items), "")
                source.reject(row, error, column)
    except BaseException:  # After Ctrl-C or on a full disk, no file may stay without a task.
        pool.shutdown(cancel_futures=True)
        for future in work.values():
            if not future.cancelled() and not future.exception():
                _delete_files(future.result().files)
        raise
    pool.shutdown()
    return usable
