"""The paper's Tables 1 and 2, for one game."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.reports.evaluation import NOT_COVERED
from games.studio.charting import answer_counts
from games.studio.pages.dashboard import report_page
from games.studio.paging import game_page, render_page


@game_page("dashboard/evaluation/", Ability.DESIGN)
def evaluation(request: HttpRequest, game: Game) -> HttpResponse:
    title = "The paper's evaluation"
    if not game.kind.one_of_a_list:
        return render_page(request, game, "no_evaluation", title=title, reason=NOT_COVERED)
    return report_page(request, game, "evaluation", title, describe_evaluation)


def describe_evaluation(game: Game, figures: dict[str, Any]) -> dict[str, Any]:
    if not (tasks := figures["tasks"]):
        return {}
    counts = [
        (name, f"{count:,}", f"{count / tasks:.2f}", f"{count / figures['redundancy'] - 1:+.0%}")
        for name, count in answer_counts(figures).items()
    ]
    counts[0] = (*counts[0][:3], "")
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
