"""Accepting the leading labels of a game's open tasks, and taking that back."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.aggregation.ending import forget_acceptance, played_open_tasks, preview
from games.aggregation.jobs import accept_leading_labels, recompute_game
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.inference.decisions import Verb
from games.jobs.queue import enqueue
from games.jobs.status import status_of
from games.studio.game_pages import game_page, log, render_page

BUSY = "Nothing was changed, because other work is updating the labels. Try again after it."
MOVED_ON = "The game has moved on, so nothing was changed. Look again."
MOST_LABELS = 30
# Play goes on while a designer reads the preview, which stays valid for 10% more played tasks.
GROWTH = 1.1


@game_page("end/", Ability.DESIGN)
def end(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        if "take_back" in request.POST:
            take_back(request, game)
        else:
            accept(request, game)
        return redirect(request.path)

    jobs = [status_of(work, game.pk) for work in (accept_leading_labels, recompute_game)]
    job = max(jobs, key=lambda status: (status.working, status.failed))
    found, acceptance = preview(game), last_acceptance(game)
    return render_page(
        request,
        game,
        "end",
        job=job,
        awaits_job=job.working,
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
    """A mark that changes when tasks are accepted, imported or put back in play."""
    return f"{acceptance}-{game.last_seq}"


@transaction.atomic
def accept(request: HttpRequest, game: Game) -> None:
    count, previewed = played_open_tasks(game).count(), request.POST.get("previewed", "")[:18]
    if not count or status_of(accept_leading_labels, game.pk).working:
        return  # This is a second click, or a colleague came first.
    has_grown = not previewed.isdecimal() or count > GROWTH * int(previewed)
    if status_of(recompute_game, game.pk).working:
        messages.error(request, BUSY)
    elif has_grown or request.POST.get("basis") != basis_of(game, last_acceptance(game)):
        messages.error(request, MOVED_ON)
    else:
        enqueue(accept_leading_labels, game.pk)
        log(request.user, game, f"Accepted the leading labels of {count:,} open tasks.")


@transaction.atomic
def take_back(request: HttpRequest, game: Game) -> None:
    acceptance = last_acceptance(game)
    if status_of(accept_leading_labels, game.pk).working:
        messages.error(request, BUSY)
    elif not acceptance:
        messages.info(request, "Those tasks were put back in play already.")
    elif request.POST["take_back"] != str(acceptance):
        messages.error(request, MOVED_ON)
    elif forget_acceptance(game):
        enqueue(recompute_game, game.pk)
        log(request.user, game, "Took back the accepted labels.")
