"""A game's dashboard, and the paper's Tables 1 and 2 for it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.aggregation.ending import standstill
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.reports.evaluation import NOT_COVERED
from games.reports.jobs import latest_report
from games.studio.charts import Figures, answer_counts, describe_statistics
from games.studio.game_pages import game_page, render_page

Describe = Callable[[Game, Figures], Figures]


@game_page("dashboard/", Ability.DESIGN)
def dashboard(request: HttpRequest, game: Game) -> HttpResponse:
    return report_page(request, game, "statistics", "Dashboard", describe_dashboard)


def describe_dashboard(game: Game, figures: Figures) -> Figures:
    crowd = standstill(game)
    return {"crowd": crowd} | (describe_statistics(game, figures, crowd) if figures else {})


def report_page(
    request: HttpRequest, game: Game, name: str, title: str, describe: Describe
) -> HttpResponse:
    """Show the stored report in `studio/<name>.html`. A POST asks for a new one."""
    report, outdated, job = latest_report(game, name, refresh=request.method == "POST")
    if request.method == "POST":
        return redirect(request.path)
    if "waiting" in request.GET:  # The page's script asks whether to reload.
        return HttpResponse(status=202 if job.working else 204)
    context = describe(game, report.figures if report else {})
    context |= {"report": report, "outdated": outdated, "job": job}
    return render_page(request, game, name, title=title, **context)


@game_page("dashboard/evaluation/", Ability.DESIGN)
def evaluation(request: HttpRequest, game: Game) -> HttpResponse:
    title = "The paper's evaluation"
    if not game.kind.one_of_a_list:
        return render_page(request, game, "no_evaluation", title=title, reason=NOT_COVERED)
    return report_page(request, game, "evaluation", title, describe_evaluation)


def describe_evaluation(game: Game, figures: Figures) -> Figures:
    if not (tasks := figures.get("tasks")):
        return {}
    counts = [
        (name, f"{count:,}", f"{count / tasks:.2f}", f"{count / figures['redundancy'] - 1:+.0%}")
        for name, count in answer_counts(figures).items()
    ]
    counts[0] = (*counts[0][:3], "")  # The first row is the one that the others are compared with.
    methods = [
        (
            row["method"].capitalize(),
            *(
                f"{x:.2%}"
                for x in (1 - row["accuracy"], row["accuracy"], row["kappa"], row["rand"])
            ),
        )
        for row in figures["agreements"]
    ]
    return {"figures": figures, "counts": counts, "methods": methods}
