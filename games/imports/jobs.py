"""An uploaded file's preview and import, in the background."""

import hashlib
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from games.catalog.models import MAX_LABELS, Game
from games.files.downloads import is_address
from games.imports.allowance import Allowance, upload_allowance
from games.imports.file_access import safe_name
from games.imports.formats import read_source
from games.imports.known_answers import labels_of
from games.imports.planning import Plan, plan_import
from games.imports.sources import Layout, Options, SourceRow
from games.imports.storing import Result, prepare_rows, run_import
from games.jobs.queue import enqueue, job, periodic, start_again, upkeep
from games.jobs.retrying import try_each
from games.jobs.scratch import scratch_folder
from games.jobs.status import report_progress
from games.tables.errors import Note, SourceError
from games.tables.names import resembling
from games.tables.writing import Table, write_table
from games.tasks.items import ITEM_KINDS
from games.tasks.models import Upload

KEPT_FOR = timedelta(days=7)
SHOWN = 10  # The page shows this many rows, and this many problems.
SPELLINGS = 2000  # The page counts the labels in this many different cells, the commonest.
TRIED_FILES, TRIED_ADDRESSES = 100, 8  # A preview opens this many images.
GAME_CHANGED = (
    "The game's tasks have changed since the preview, so this file would now make other updates. "
    "Check them, and press Import again."
)


class Superseded(Exception):
    """The upload or its game was deleted, or the designer asked for something else."""


def receive_upload(game: Game, file: UploadedFile) -> Upload:
    upload = Upload(game=game, name=safe_name(file.name or ""))
    try:
        storages["private"].save(upload.file, file)
        with transaction.atomic():
            upload.save()
            enqueue(process_upload, upload.pk)
    except BaseException:
        with suppress(Exception):  # The first error is the one to report.
            upload.remove_files()
        raise
    return upload


@transaction.atomic
def advance(upload: Upload, state: Upload.State, choices: dict[str, Any]) -> bool:
    """Have the upload previewed again or imported. Returns False if another request came first."""
    changes = {"state": state, "choices": choices}
    if taken := _current(upload).update(turn=F("turn") + 1, touched_at=timezone.now(), **changes):
        start_again(process_upload, upload.pk)
    return bool(taken)


def _current(upload: Upload) -> QuerySet[Upload]:
    """The upload's row, unless it has been deleted or has moved on since it was read."""
    same = Upload.objects.filter(pk=upload.pk, turn=upload.turn, state=upload.state)
    return same.filter(game__deleted=False)


@job
def process_upload(upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id, game__deleted=False).first()
    if not upload or not upload.is_busy:
        return
    layout = Layout()
    try:
        with scratch_folder() as scratch, upload_allowance() as allowance:
            path = _local_path(upload, scratch)
            report, rejected = _process(upload, path, layout, allowance)
            _store_rejected(upload, rejected, scratch / f"{upload.token}.csv")
    except (Superseded, Game.DoesNotExist):
        return
    except FileNotFoundError:
        if _current(upload).exists():
            raise
        return  # The upload was deleted, and its file with it.
    except SourceError as error:
        report = {"error": error.on_page, "advised_options": _advised_options([error])}
    imported = report.get("imported")
    finished = _current(upload).update(
        state=Upload.State.DONE if imported else Upload.State.PREVIEWED,
        report=report | {"layout": asdict(layout)},
        touched_at=timezone.now(),
    )
    if finished and imported:
        upload.remove_source()


def _local_path(upload: Upload, scratch: Path) -> Path:
    """The readers need a path, so a bucket's file is copied."""
    storage = storages["private"]
    if isinstance(storage, FileSystemStorage):
        return Path(storage.path(upload.file))
    with storage.open(upload.file) as stored, (scratch / upload.name).open("wb") as copy:
        shutil.copyfileobj(stored, copy)
    return scratch / upload.name


def _store_rejected(upload: Upload, rows: Table, path: Path) -> None:
    storage = storages["private"]
    write_table(rows, path, "csv")
    storage.delete(upload.rejected_file)
    with path.open("rb") as file:
        name = storage.save(upload.rejected_file, File(file))
    if name != upload.rejected_file or not Upload.objects.filter(pk=upload.pk).exists():
        storage.delete(name)  # Another run came first, or the upload was deleted meanwhile.


def _process(
    upload: Upload, path: Path, layout: Layout, allowance: Allowance
) -> tuple[dict[str, Any], Table]:
    """Preview or import the file. Returns the report for its page, and the rejected rows."""

    def progress(step: str, done: int, total: int) -> None:
        if not _current(upload).exists():
            raise Superseded
        report_progress(step, done, total)

    game, choices = upload.game, dict(upload.choices)
    labels, controls = choices.pop("labels", []), choices.pop("controls", None)
    if show_place := choices.pop("show_place", False):
        game.show_place = True
    options = Options(
        **choices, uploaded=True, needs_candidates=game.kind.per_task, allowance=allowance
    )
    source = read_source(path, [*labels_of(game), *labels], options, layout)
    plan = plan_import(game, source, labels, controls, progress, update=True)
    plan.changed_settings = ["show_place"] if show_place else []
    report = _describe(plan)
    importing = upload.state == Upload.State.IMPORTING
    if importing and plan.existing.updates and report["updates"] != upload.report.get("updates"):
        source.notes.insert(0, Note(GAME_CHANGED))
        importing = False
    progress("Importing" if importing else "Checking", 0, len(plan.new))
    if importing:
        result = run_import(plan, progress=progress)
    else:
        result, report["untried"] = _estimate(plan)
    progress("Finishing", 0, 0)
    problems = sorted(source.problems)
    rows = ((problem.line or None, problem.name, problem.cause) for problem in problems)
    report |= asdict(result) | {
        "imported": importing,
        "added": result.added,
        "notes": [note.text if importing else note.on_page for note in source.notes],
        "advised_options": _advised_options(source.notes),
        "rejected": len(problems),
        "problems": [problem.describe(source.unit)[:500] for problem in problems[:SHOWN]],
    }
    return report, Table([source.unit, "id", "cause"], rows)


def _advised_options(notes: list[Note]) -> list[str]:
    """The preview offers a field for each of these, even where it otherwise would not."""
    return [option for note in notes for advice in note.advice for option in advice.options]


def _estimate(plan: Plan) -> tuple[Result, int]:
    """The likely result, and how many images were left unopened to keep the preview quick."""
    images = [row for row in plan.new if row.image and not plan.source.is_linked(row)]
    tried = images[: TRIED_ADDRESSES if any(is_address(i.image) for i in images) else TRIED_FILES]
    usable = {task.name for task in prepare_rows(plan, tried, dry_run=True)}
    plan.source.notes += plan.pictures.notes()
    broken = {row.name for row in tried} - usable
    is_control = Counter(row.name in plan.controls for row in plan.new if row.name not in broken)
    result = Result.of_existing_rows(plan)
    result.opened, result.controls = is_control[False], is_control[True]
    result.recast = len(plan.recast)
    return result, len(images) - len(tried)


def _describe(plan: Plan) -> dict[str, Any]:
    """What the import page shows of a plan."""
    source = plan.source
    counts: Counter[str] = Counter()
    kind, labels = plan.game.kind, plan.labels.values()
    for truth, count in Counter(row.truth for row in source.rows if row.truth).most_common(
        SPELLINGS
    ):
        for name in kind.labels_spelled(truth):
            like = resembling(name, labels)
            counts[like[0] if len(like) == 1 else name] += count
    return {
        "encoding": source.encoding.replace("_", "-"),
        "rows": [
            [cell[:200] for cell in (row.name, row.text, _other_items(row), row.truth)]
            for row in source.rows[:SHOWN]
        ],
        "labels": [
            (name[:100], count, name in labels) for name, count in counts.most_common(MAX_LABELS)
        ],
        "updates": hashlib.sha256(repr(plan.existing.updates).encode()).hexdigest(),
        "changes": list(islice(plan.changes(), SHOWN)),
        "addresses": any(is_address(row.image) for row in source.rows),
        "hidden_places": plan.hidden_places,
    }


def _other_items(row: SourceRow) -> str:
    items = (ITEM_KINDS[name].describe(value) for name, value in row.items.items())
    return "; ".join(filter(None, [row.image, *items, " | ".join(row.candidates)]))


@periodic
def remove_stale_uploads() -> None:
    try_each(remove_stale_upload, stale_uploads().values_list("pk", flat=True))


@upkeep
def remove_stale_upload(upload_id: int) -> None:
    stale_uploads().filter(pk=upload_id).delete()


def stale_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(touched_at__lt=timezone.now() - KEPT_FOR)


@receiver(post_delete, sender=Upload)
def remove_upload_files(instance: Upload, **_: Any) -> None:
    transaction.on_commit(instance.remove_files, robust=True)
