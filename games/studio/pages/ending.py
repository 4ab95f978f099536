"""Accepting the leading labels of a game's open tasks, and taking that back."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.aggregation.ending import forget_acceptance, played_open_tasks, preview
from games.aggregation.jobs import accept_leading_labels, jobs_of, recompute_game
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.inference.decisions import Verb
from games.jobs.models import Job
from games.jobs.queue import Work, enqueue
from games.studio.game_pages import game_page, log
from games.studio.pages.undo import watching

BUSY = "Nothing was changed, because other work is updating the labels. Try again after it."
MOVED_ON = "The game has moved on, so nothing was changed. Look again."
MOST_LABELS = 30
GROWTH = 1.1  # Play may go on beside a preview, which holds until it would cover so many more.


@game_page("end/", Ability.DESIGN)
def end(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        if "take_back" in request.POST:
            take_back(request, game)
        else:
            accept(request, game)
        return redirect(request.path)

    jobs = jobs_of(accept_leading_labels, game.pk) | jobs_of(recompute_game, game.pk)
    found, acceptance = preview(game), last_acceptance(game)
    return watching(
        request,
        game,
        "end",
        jobs.exclude(state=Job.State.FAILED).last() or jobs.last(),
        title="End the game",
        preview=found,
        basis=basis_of(game, acceptance),
        acceptance=acceptance,
        unplayed=game.tasks_open - found.played,
        by_label=[(game.kind.name(key), n) for key, n in found.by_label.most_common(MOST_LABELS)],
        by_agreeing=sorted(found.by_agreeing.items(), reverse=True),
        accepted=game.tasks.filter(accepted=True).count() if acceptance else None,
    )


def last_acceptance(game: Game) -> int:
    accepted = game.decisions.filter(verb=Verb.ACCEPT)
    return int(accepted.aggregate(last=Max("pk", default=0))["last"])


def basis_of(game: Game, acceptance: int) -> str:
    """Changes when tasks are accepted, imported or put back in play."""
    return f"{acceptance}-{game.last_seq}"


def is_under_way(work: Work, game: Game) -> bool:
    return jobs_of(work, game.pk).exclude(state=Job.State.FAILED).exists()


@transaction.atomic
def accept(request: HttpRequest, game: Game) -> None:
    count, previewed = played_open_tasks(game).count(), request.POST.get("previewed", "")[:18]
    if not count or is_under_way(accept_leading_labels, game):
        return  # This is a second click, or a colleague came first.
    has_grown = not previewed.isdecimal() or count > GROWTH * int(previewed)
    if is_under_way(recompute_game, game):
        messages.error(request, BUSY)
    elif has_grown or request.POST.get("basis") != basis_of(game, last_acceptance(game)):
        messages.error(request, MOVED_ON)
    else:
        enqueue(accept_leading_labels, game.pk)
        log(request.user, game, f"Accepted the leading labels of {count:,} open tasks.")


@transaction.atomic
def take_back(request: HttpRequest, game: Game) -> None:
    acceptance = last_acceptance(game)
    if is_under_way(accept_leading_labels, game):
        messages.error(request, BUSY)
    elif not acceptance:
        messages.info(request, "Those tasks were put back in play already.")
    elif request.POST["take_back"] != str(acceptance):
        messages.error(request, MOVED_ON)
    elif forget_acceptance(game):
        enqueue(recompute_game, game.pk)
        log(request.user, game, "Took back the accepted labels.")
