"""Reports are figures that a job works out and stores. Viewing an outdated one starts that job."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db.models import Max
from django.utils import timezone

from games.catalog.days import today
from games.catalog.models import Game
from games.datasets.models import Report
from games.jobs.models import Job
from games.jobs.queue import Work, job, start_again
from games.jobs.status import JobStatus, status_of
from games.reports.evaluation import evaluate_game
from games.reports.statistics import game_statistics

# Between two runs, a report rests for 20 times as long as it took, and for at least 30 seconds.
REST_FACTOR, SHORTEST_REST = 20, 30


@job
def work_out_statistics(game_id: int) -> None:
    store_report(game_id, "statistics", game_statistics)


@job
def work_out_evaluation(game_id: int) -> None:
    store_report(game_id, "evaluation", evaluation_figures)


WORK: dict[str, Work] = {"statistics": work_out_statistics, "evaluation": work_out_evaluation}


def evaluation_figures(game: Game) -> dict[str, Any]:
    evaluation = evaluate_game(game)
    # This is a list, because PostgreSQL does not keep the order of a JSON object's keys.
    methods = [{"method": name, **row._asdict()} for name, row in evaluation.agreements.items()]
    return asdict(evaluation) | {"redundancy": evaluation.redundancy, "agreements": methods}


def latest_report(
    game: Game, name: str, refresh: bool = False
) -> tuple[Report | None, bool, JobStatus]:
    """The stored report if there is one, whether it is outdated, and the status of its job.

    This starts a job if the report is missing or outdated. After a failure, only `refresh` does.
    """
    # The job is read first, because it stores its report before it leaves the queue.
    status, report = status_of(WORK[name], game.pk), game.reports.filter(name=name).first()
    outdated = not report or report.basis != basis_of(game)
    is_due = not report or (outdated and has_rested(report))
    if not status.working and (refresh or (is_due and not status.failed)):
        start_again(WORK[name], game.pk)
        status = JobStatus(Job.State.WAITING)
    return report, outdated, status


def has_rested(report: Report) -> bool:
    rest = timedelta(seconds=max(SHORTEST_REST, REST_FACTOR * report.seconds))
    return abs(timezone.now() - report.as_of) >= rest  # The clock may have stepped back.


def basis_of(game: Game) -> str:
    """A mark that changes whenever the game's figures may have changed."""
    decision = game.decisions.aggregate(last=Max("pk"))["last"]
    marks = game.rounds_closed, game.last_seq, decision, game.changed_at.timestamp(), today()
    return " ".join(map(str, marks))


def store_report(game_id: int, name: str, work_out: Callable[[Game], dict[str, Any]]) -> None:
    games, as_of = Game.objects.filter(pk=game_id, deleted=False), timezone.now()
    if not (game := games.first()):
        return
    # The basis is read before the snapshot, so old figures never pass for new.
    found = {"basis": basis_of(game), "figures": work_out(game), "as_of": as_of}
    if games.exists():
        seconds = (timezone.now() - as_of).total_seconds()
        game.reports.update_or_create(name=name, defaults=found | {"seconds": seconds})
