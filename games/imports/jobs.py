"""An uploaded file's preview and import, in the background."""

import re
import shutil
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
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

from games.catalog.models import Game
from games.imports.planning import labels_of, plan_import
from games.imports.preview import SHOWN, describe, for_page, foresee
from games.imports.reading import read_source
from games.imports.sources import Layout, Options, SourceError
from games.imports.storing import run_import
from games.jobs.queue import enqueue, job, periodic, start_again, upkeep
from games.jobs.retrying import try_each
from games.jobs.scratch import scratch_folder
from games.jobs.status import report_progress
from games.tables.writing import Table, write_table
from games.tasks.models import Upload

KEPT_FOR = timedelta(days=7)


class Superseded(Exception):
    """The upload or its game was deleted, or the designer asked for something else."""


def receive_upload(game: Game, file: UploadedFile) -> Upload:
    name = Path(re.sub(r"[^\w.() -]", "_", file.name or ""))
    upload = Upload(game=game, name=(name.stem[:50].strip(". ") or "upload") + name.suffix[:10])
    try:
        storages["private"].save(upload.file, file)
        with transaction.atomic():
            upload.save()
            enqueue(process_upload, upload.pk)
    except BaseException:
        with suppress(Exception):  # the first error is the cause
            upload.remove_files()
        raise
    return upload


@transaction.atomic
def advance(upload: Upload, state: Upload.State, choices: dict[str, Any]) -> bool:
    """Have it previewed again or imported. False if another request came first."""
    changes = {"state": state, "choices": choices}
    if taken := _current(upload).update(turn=F("turn") + 1, touched_at=timezone.now(), **changes):
        start_again(process_upload, upload.pk)
    return bool(taken)


def _current(upload: Upload) -> QuerySet[Upload]:
    same = Upload.objects.filter(pk=upload.pk, turn=upload.turn, state=upload.state)
    return same.filter(game__deleted=False)


@job
def process_upload(upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id, game__deleted=False).first()
    if not upload or not upload.is_busy:
        return
    importing, layout = upload.state == Upload.State.IMPORTING, Layout()
    try:
        with scratch_folder() as scratch:
            path = _on_this_machine(upload, scratch)
            report, rejected = _process(upload, path, layout, importing)
            _store_rejected(upload, rejected, scratch / f"{upload.token}.csv")
    except (Superseded, Game.DoesNotExist):
        return
    except FileNotFoundError:
        if _current(upload).exists():
            raise
        return  # its file went with it
    except SourceError as error:
        report, importing = (
            {"error": for_page(str(error).replace(f"{path.parent}/", ""))},
            False,
        )
    finished = _current(upload).update(
        state=Upload.State.DONE if importing else Upload.State.PREVIEWED,
        report=report | {"layout": asdict(layout)},
        touched_at=timezone.now(),
    )
    if finished and importing:
        upload.remove_source()


def _on_this_machine(upload: Upload, scratch: Path) -> Path:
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
        storage.delete(name)  # another run came first, or the upload was deleted meanwhile


def _process(
    upload: Upload, path: Path, layout: Layout, importing: bool
) -> tuple[dict[str, Any], Table]:
    """The report, and the rejected rows."""

    def progress(step: str, done: int, total: int) -> None:
        if not _current(upload).exists():
            raise Superseded
        report_progress(step, done, total)

    game, choices = upload.game, dict(upload.choices)
    labels, controls = choices.pop("labels", []), choices.pop("controls", None)
    if show_place := choices.pop("show_place", False):
        game.show_place = True
    options = Options(**choices, uploaded=True, per_task=game.kind.per_task)
    source = read_source(path, [*labels_of(game), *labels], options, layout)
    plan = plan_import(game, source, labels, controls, progress)
    plan.changed = ["show_place"] if show_place else []
    report = describe(plan)
    progress("Importing" if importing else "Checking", 0, len(plan.new))
    if importing:
        result = run_import(plan, progress=progress)
    else:
        result, report["untried"] = foresee(plan)
    progress("Finishing", 0, 0)
    problems = sorted(source.problems)
    rows = ((line or None, name, cause) for line, name, cause, _ in problems)
    report |= asdict(result) | {
        "added": result.added,
        "rejected": len(problems),
        "problems": [problem.describe(source.unit)[:500] for problem in problems[:SHOWN]],
    }
    return report, Table([source.unit, "id", "cause"], rows)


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
