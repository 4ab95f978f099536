from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from games.aggregation.deciding import decide
from games.catalog.models import Game
from games.catalog.roles import Ability, abilities
from games.inference.deciding import Verb
from games.studio.answering import answer_name, posted_answer
from games.studio.paging import game_page, log, render_page
from games.tasks.models import NEEDS_REVIEW

DONE = {
    Verb.LABEL: "Labelled “{task}” as “{label}”.",
    Verb.REOPEN: "Put “{task}” back in play.",
    Verb.WITHDRAW: "Withdrew “{task}”.",
    Verb.KEEP: "Kept “{task}” as it is.",
}


@game_page("review/", Ability.REVIEW, tab="Review", order=40)
def review(request: HttpRequest, game: Game) -> HttpResponse:
    queue, after = game.tasks.filter(NEEDS_REVIEW).order_by("seq"), request.GET.get("after", "")
    later = queue.filter(seq__gt=int(after[:18])) if after.isdecimal() else queue
    task = later.first() or queue.first()
    votes = sorted(task.votes.items(), key=lambda vote: -vote[1]) if task else []
    return render_page(
        request,
        game,
        "review",
        title="Review",
        task=task,
        left=queue.count(),
        label=task and answer_name(game, task.label),
        votes=[(game.kind.name(key), count) for key, count in votes],
    )


@game_page("review/<int:task_id>/", Ability.REVIEW)
@require_POST
def decide_task(request: HttpRequest, game: Game, task_id: int) -> HttpResponse:
    task = get_object_or_404(game.tasks, pk=task_id)
    back = request.POST.get("next", "")
    if not (url_has_allowed_host_and_scheme(back, None) and back.startswith("/")):
        back = reverse("admin:game_review", args=[game.pk])
    if (verb := request.POST.get("verb", Verb.LABEL)) not in DONE:
        raise BadRequest(f"Give a label, or one of: {', '.join(DONE)}.")
    label = ""
    if verb == Verb.LABEL and not (label := posted_answer(request, game, task)):
        return redirect(back)
    if (
        task.truth
        and label not in ("", task.truth)
        and Ability.DESIGN in abilities(request.user, game)
    ):
        return redirect(
            reverse("admin:game_correct", args=[game.pk, task.pk], query={"answer": label})
        )
    try:
        decide(task, Verb(verb), label)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        done = DONE[Verb(verb)].format(task=task, label=answer_name(game, label))
        log(request.user, game, done)
        messages.success(request, done)
    return redirect(back)
