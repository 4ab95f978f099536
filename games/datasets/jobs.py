"""Exports and reports made in the background, for the admin and the API to offer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.catalog.models import Game
from games.datasets.exports import Progress, check_choice, export_game
from games.datasets.models import Export
from games.db.outages import is_database_outage
from games.jobs.models import Job
from games.jobs.queue import enqueue, job, periodic, upkeep
from games.jobs.retrying import describe, try_each
from games.jobs.running import repeating
from games.jobs.scratch import scratch_folder

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=7)
KEPT_AT_LEAST = timedelta(hours=1)
MOST_KEPT = 20  # for each game
REPORT_SECONDS = 0.5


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
    unfinished.update(state=Export.State.RUNNING)
    try:
        with scratch_folder() as folder, reporting_to(unfinished) as progress:
            path = folder / f"{uuid4().hex}.{export.format}"
            written = export_game(export.game, export.what, path, export.format, progress)
            with path.open("rb") as file:
                name = storages["private"].save(f"exports/{path.name}", File(file))
            found = written._asdict() | {"size": path.stat().st_size}
    except Exception as error:  # whoever waits is told at once, and can ask again
        if is_database_outage(error):
            raise  # the job is tried again
        logger.exception("Export %s failed", export_id)
        fail(unfinished, describe(error))
        return
    if not unfinished.update(
        state=Export.State.DONE,
        file=name,
        done=written.rows,
        total=written.rows,
        finished_at=timezone.now(),
        **found,
    ):
        storages["private"].delete(name)  # deleted meanwhile, or another run came first


@contextmanager
def reporting_to(export: QuerySet[Export]) -> Iterator[Progress]:
    latest: dict[str, int] = {}
    with repeating(REPORT_SECONDS, lambda: export.update(**latest)):
        yield lambda done, total: latest.update(done=done, total=total)


@periodic
def tidy_exports() -> None:
    try_each(
        remove_old_export, expired(Export.objects.all(), KEPT_FOR).values_list("pk", flat=True)
    )
    for dead in Job.objects.filter(name=write_export.__name__, state=Job.State.FAILED):
        fail(Export.objects.filter(pk=dead.subject, finished_at=None), dead.error)
        dead.delete()


def fail(exports: QuerySet[Export], error: str) -> None:
    exports.update(state=Export.State.FAILED, error=error, finished_at=timezone.now())


@upkeep
def remove_old_export(export_id: int) -> None:
    expired(Export.objects.filter(pk=export_id), KEPT_FOR).delete()


def expired(exports: QuerySet[Export], age: timedelta) -> QuerySet[Export]:
    return exports.filter(finished_at__lt=timezone.now() - age, publication=None)
