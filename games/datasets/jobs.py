"""Exports written in the background, for the admin and the API to offer."""

import logging
from datetime import timedelta
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.catalog.models import Game
from games.datasets.exports import check_choice, export_game
from games.datasets.models import Export
from games.db.outages import is_database_outage
from games.jobs.models import Job
from games.jobs.queue import enqueue, forget_failure, job, periodic, subjects_of, upkeep
from games.jobs.retrying import describe, try_each
from games.jobs.scratch import scratch_folder
from games.jobs.status import JobStatus, status_of

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=7)
KEPT_AT_LEAST = timedelta(hours=1)
MOST_KEPT = 20  # Each game keeps this many.


@transaction.atomic
def request_export(game: Game, what: str, format: str = "") -> Export:
    """Raises ValidationError, keyed by `what` or `format`."""
    export = game.exports.create(what=what, format=check_choice(game, what, format))
    enqueue(write_export, export.pk)
    newest = list(game.exports.order_by("-pk").values_list("pk", flat=True)[:MOST_KEPT])
    expired(game.exports.exclude(pk__in=newest), KEPT_AT_LEAST).delete()
    return export


@job
def write_export(export_id: int) -> None:
    unfinished = Export.objects.filter(pk=export_id, finished_at=None)
    if not (export := unfinished.first()):
        return
    try:
        with scratch_folder() as folder:
            path = folder / f"{uuid4().hex}.{export.format}"
            written = export_game(export.game, export.what, path, export.format)
            with path.open("rb") as file:
                name = storages["private"].save(f"exports/{path.name}", File(file))
            found = written._asdict() | {"size": path.stat().st_size}
    except Exception as error:
        if is_database_outage(error):
            raise  # The job is tried again.
        # Any other error is final, so that whoever waits is told at once and can ask again.
        logger.exception("Export %s failed", export_id)
        fail(export_id, describe(error))
        return
    if not unfinished.update(file=name, finished_at=timezone.now(), **found):
        storages["private"].delete(name)  # The export was deleted, or another run came first.


def status_of_export(export: Export) -> JobStatus:
    """Its result if it has ended, and until then its job's status."""
    if export.file:
        return JobStatus("done", done=export.rows or 0, total=export.rows or 0)
    if export.finished_at:
        return JobStatus(Job.State.FAILED, export.error)
    status = status_of(write_export, export.pk)
    if status.working:  # An export tells of an error only once it has failed for good.
        return status._replace(error="")
    return status if status.failed else JobStatus(Job.State.RUNNING)  # It has only just ended.


@periodic
def tidy_exports() -> None:
    try_each(
        remove_old_export, expired(Export.objects.all(), KEPT_FOR).values_list("pk", flat=True)
    )
    for export_id in subjects_of(write_export):
        if (status := status_of(write_export, export_id)).failed:  # Its worker kept dying.
            fail(export_id, status.error)
            forget_failure(write_export, export_id)


def fail(export_id: int, error: str) -> None:
    unfinished = Export.objects.filter(pk=export_id, finished_at=None)
    unfinished.update(error=error, finished_at=timezone.now())


@upkeep
def remove_old_export(export_id: int) -> None:
    expired(Export.objects.filter(pk=export_id), KEPT_FOR).delete()


def expired(exports: QuerySet[Export], age: timedelta) -> QuerySet[Export]:
    return exports.filter(finished_at__lt=timezone.now() - age, publication=None)
