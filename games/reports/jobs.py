"""Stored figures: a job works them out from a snapshot, again when a viewer finds them stale."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Max
from django.utils import timezone

from games.catalog.days import today
from games.catalog.models import Game
from games.datasets.models import Report
from games.jobs.models import Job
from games.jobs.queue import Work, enqueue, job
from games.reports.evaluation import evaluate_game
from games.reports.statistics import game_statistics

SHORTEST_REST = 30  # seconds
REST_FACTOR = 20  # so that viewers keep the worker busy for a twentieth of its time at most


class Latest(NamedTuple):
    report: Report | None  # None until the first run ends
    working: bool
    outdated: bool
    error: str


@job
def work_out_statistics(game_id: int) -> None:
    store_report(game_id, "statistics", game_statistics)


@job
def work_out_evaluation(game_id: int) -> None:
    store_report(game_id, "evaluation", evaluation_figures)


WORK: dict[str, Work] = {"statistics": work_out_statistics, "evaluation": work_out_evaluation}


def evaluation_figures(game: Game) -> dict[str, Any]:
    evaluation = evaluate_game(game)
    # A list, because PostgreSQL does not keep the order of a JSON object's keys.
    methods = [{"method": name, **row._asdict()} for name, row in evaluation.agreements.items()]
    return asdict(evaluation) | {"redundancy": evaluation.redundancy, "agreements": methods}


def latest_report(game: Game, kind: str, refresh: bool = False) -> Latest:
    """What is stored. Starts a job if that is stale, or on `refresh`. A failure waits for that."""
    jobs = Job.objects.filter(name=WORK[kind].__name__, subject=game.pk)
    if refresh:
        jobs.filter(state=Job.State.FAILED).delete()
    # The job first: it stores its report before it leaves the queue.
    pending, report = jobs.last(), game.reports.filter(kind=kind).first()
    outdated = not report or report.basis != basis_of(game)
    if not pending and (refresh or not report or (outdated and has_rested(report))):
        pending = enqueue(WORK[kind], game.pk)
    if not pending:
        return Latest(report, False, outdated, "")
    return Latest(report, pending.state != Job.State.FAILED, outdated, pending.error)


def has_rested(report: Report) -> bool:
    rest = timedelta(seconds=max(SHORTEST_REST, REST_FACTOR * report.seconds))
    return abs(timezone.now() - report.as_of) >= rest  # the clock may have stepped back


def basis_of(game: Game) -> str:
    decision = game.decisions.aggregate(last=Max("pk"))["last"]
    marks = game.rounds_closed, game.last_seq, decision, game.changed_at.timestamp(), today()
    return " ".join(map(str, marks))


def store_report(game_id: int, kind: str, work_out: Callable[[Game], dict[str, Any]]) -> None:
    games, as_of = Game.objects.filter(pk=game_id, deleted=False), timezone.now()
    if not (game := games.first()):
        return
    # The basis is read before the snapshot, so old figures never pass for new.
    found = {"basis": basis_of(game), "figures": work_out(game), "as_of": as_of}
    if games.exists():
        seconds = (timezone.now() - as_of).total_seconds()
        game.reports.update_or_create(kind=kind, defaults=found | {"seconds": seconds})
