"""Accepting the leading labels of a game's open tasks, and taking that back."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.aggregation.ending import forget_acceptance, played_open_tasks, preview
from games.aggregation.jobs import accept_leading_labels, jobs_of, recompute_game
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.inference.deciding import Verb
from games.jobs.models import Job
from games.jobs.queue import enqueue
from games.studio.pages.undo import watching
from games.studio.paging import game_page, log

MOST_LABELS = 30
GROWTH = 1.1  # Play may go on beside a preview, which holds until it would cover so many more.


@game_page("end/", Ability.DESIGN)
def end(request: HttpRequest, game: Game) -> HttpResponse:
    jobs = jobs_of(accept_leading_labels, game.pk) | jobs_of(recompute_game, game.pk)
    job = jobs.exclude(state=Job.State.FAILED).last()
    if request.method == "POST":
        if job:  # A second click, or a colleague's. The page shows the work that is under way.
            pass
        elif "take_back" in request.POST:
            take_back(request, game)
        else:
            accept(request, game)
        return redirect(request.path)

    found = preview(game)
    return watching(
        request,
        game,
        "end",
        job or jobs.last(),
        title="End the game",
        preview=found,
        unplayed=game.tasks_open - found.played,
        by_label=[(game.kind.name(key), n) for key, n in found.by_label.most_common(MOST_LABELS)],
        by_agreeing=sorted(found.by_agreeing.items(), reverse=True),
        accepted=game.tasks.filter(accepted=True).count() if was_ended(game) else None,
    )


def was_ended(game: Game) -> bool:
    return game.decisions.filter(verb=Verb.ACCEPT).exists()


@transaction.atomic
def accept(request: HttpRequest, game: Game) -> None:
    previewed, now = request.POST.get("previewed", "")[:18], played_open_tasks(game).count()
    if not previewed.isdecimal() or now > GROWTH * int(previewed):
        messages.error(request, "The game has moved on, so nothing was changed. Look again.")
    elif now:
        jobs_of(accept_leading_labels, game.pk).delete()  # Only failed ones are left.
        enqueue(accept_leading_labels, game.pk)
        log(request.user, game, f"Accepted the leading labels of {now:,} open tasks.")


@transaction.atomic
def take_back(request: HttpRequest, game: Game) -> None:
    if forget_acceptance(game):
        enqueue(recompute_game, game.pk)
        log(request.user, game, "Took back the accepted labels.")
