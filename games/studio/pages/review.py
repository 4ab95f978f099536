"""The Review tab, and the decisions that the staff make about a task."""

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from games.aggregation.decisions import DecidedMeanwhile, decide, revocable_decision, take_back
from games.aggregation.models import Decision
from games.catalog.models import Game
from games.catalog.roles import Ability, may
from games.db.transactions import snapshot
from games.inference.decisions import Verb
from games.reports.flags import passes_since_review
from games.studio.admin.task_history import describe_decision, describe_passes
from games.studio.game_pages import answer_name, game_page, log, posted_answer, render_page
from games.studio.stale_pages import posted_page_state
from games.tasks.models import NEEDS_REVIEW, Task

DONE = {
    Verb.LABEL: "Labelled “{task}” as “{label}”.",
    Verb.REOPEN: "Put “{task}” back in play.",
    Verb.WITHDRAW: "Withdrew “{task}”.",
    Verb.KEEP: "Kept “{task}” as it is.",
}
STILL_A_LESSON = "“{task}” is in the {lesson}, and is not dealt until you take it out of there."
OWN_DECISION = "own_decision"  # The session's key for the id of the reviewer's latest decision.


@game_page("review/", Ability.REVIEW)
@snapshot()  # The form must name the latest decision as of the state that the page shows.
def review(request: HttpRequest, game: Game) -> HttpResponse:
    queue, after = game.tasks.filter(NEEDS_REVIEW).order_by("seq"), request.GET.get("after", "")
    later = queue.filter(seq__gt=int(after[:18])) if after.isdecimal() else queue
    task = later.first() or queue.first()
    votes = sorted(task.votes.items(), key=lambda vote: -vote[1]) if task else []
    own = game.decisions.filter(pk=request.session.get(OWN_DECISION, 0)).first()
    return render_page(
        request,
        game,
        "review",
        title="Review",
        task=task,
        left=queue.count(),
        label=task and answer_name(game, task.label),
        votes=[(game.kind.name(key), count) for key, count in votes],
        passes=task and describe_passes(passes_since_review(task)),
        revocable=own if own and own == revocable_decision(own.task) else None,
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
    corrects_control = task.truth and label not in ("", task.truth)
    if corrects_control and may(request.user, Ability.DESIGN, game.pk):
        return redirect(
            reverse("admin:game_correct", args=[game.pk, task.pk], query={"answer": label})
        )
    try:
        decision = decide(task, Verb(verb), label, seen=seen_decision(request))
    except DecidedMeanwhile as conflict:
        latest = conflict.latest
        if latest and (latest.verb, latest.label) == (verb, label):
            messages.info(request, f"“{task}” has that decision already.")
        else:
            tell_of_conflict(request, task, latest)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        request.session[OWN_DECISION] = decision.pk
        done = (STILL_A_LESSON if task.lesson and verb == Verb.REOPEN else DONE[Verb(verb)]).format(
            task=task, label=answer_name(game, label), lesson=task.get_lesson_display().lower()
        )
        log(request.user, game, done)
        messages.success(request, done)
    return redirect(back)


@game_page("review/<int:task_id>/take-back/", Ability.REVIEW)
@require_POST
def take_back_decision(request: HttpRequest, game: Game, task_id: int) -> HttpResponse:
    task = get_object_or_404(game.tasks, pk=task_id)
    try:
        decision = take_back(task, seen_decision(request) or 0)
    except DecidedMeanwhile as conflict:
        tell_of_conflict(request, task, conflict.latest)
    else:
        if decision:
            done = f"Took back a decision on “{task}”: {describe_decision(decision)}."
            log(request.user, game, done)
            messages.success(request, done)
        else:
            messages.info(request, "That decision was taken back already.")
    return redirect(reverse("admin:tasks_task_change", args=[task.pk], query={"waiting": 1}))


def seen_decision(request: HttpRequest) -> int | None:
    """The id that the page put in its form: the task's latest decision at that time."""
    if (seen := posted_page_state(request.POST, "seen")) is None:
        return None
    if not seen.isdecimal():
        raise BadRequest("`seen` must be the id of a decision, or 0.")
    return int(seen[:18])


def tell_of_conflict(request: HttpRequest, task: Task, latest: Decision | None) -> None:
    messages.error(
        request,
        format_html(
            "Nothing was changed, because “{}” was decided after your page was loaded: {}. "
            '<a href="{}">Look at it again</a>.',
            task,
            describe_decision(latest) if latest else "Its decision was taken back",
            reverse("admin:tasks_task_change", args=[task.pk]),
        ),
    )
