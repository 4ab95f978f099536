"""Changes that reach into the past: each is previewed, confirmed and then recomputed."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from games.aggregation.jobs import confirm, preview_proposal, propose, recompute_game
from games.aggregation.models import Proposal
from games.aggregation.proposals import About, check, is_stale
from games.catalog.models import COLUMNS, Game
from games.catalog.roles import Ability
from games.design.changes import unanswerable_control
from games.jobs.queue import enqueue
from games.jobs.status import status_of
from games.studio.game_pages import game_page, log, posted_answer, render_page, showing_refusal
from games.studio.proposals import describe, effects, player_names, rule_in_words
from games.studio.rule_form import RuleForm, form_for, rule_fields

SHOWN = 20


@game_page("undo/", Ability.DESIGN)
def undo(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":  # The page offers this after a recompute has failed.
        enqueue(recompute_game, game.pk)
        log(request.user, game, "Asked for a recompute.")
        return redirect(request.path)
    controls, sought = game.tasks.exclude(truth=""), request.GET.get("control", "").strip()
    if sought and (task := controls.filter(name=sought.replace("\0", "")).first()):
        return redirect("admin:game_correct", game.pk, task.pk)

    confirmed = game.proposals.exclude(confirmed_at=None).select_related("confirmed_by")
    recent = list(confirmed.order_by("-confirmed_at")[:SHOWN])
    names, job = player_names(game, recent), status_of(recompute_game, game.pk)
    return render_page(
        request,
        game,
        "undo",
        job=job,
        awaits_job=job.working,
        title="Undo",
        sought=sought,
        meaning=game.rule.in_words(),
        excluded=game.participants.filter(excluded=True).select_related("player")[: SHOWN + 1],
        changes=[(change, describe(game, change, names)) for change in recent],
    )


@game_page("undo/player/<int:participant_id>/", Ability.DESIGN)
def exclude(request: HttpRequest, game: Game, participant_id: int) -> HttpResponse:
    player = get_object_or_404(game.participants, pk=participant_id)
    if request.method == "POST":
        # The form says which, or a page left open would undo a colleague's change.
        return start(request, game, About.PLAYER, player.pk, excluded="restore" not in request.POST)
    title = f"{'Restore' if player.excluded else 'Exclude'} {player}"
    played = game.rounds.filter(player=player.player_id).exclude(number=None).count()
    return render_page(request, game, "undo_player", title=title, player=player, played=played)


@game_page("undo/control/<int:task_id>/", Ability.DESIGN)
def correct(request: HttpRequest, game: Game, task_id: int) -> HttpResponse:
    task = get_object_or_404(game.tasks.exclude(truth=""), pk=task_id)
    if request.method == "POST":
        if not (truth := posted_answer(request, game, task)):
            return redirect(request.path)
        return start(request, game, About.CONTROL, task.pk, truth=truth)
    kind, chosen = game.kind, request.GET.get("answer", "")
    context: dict[str, Any] = {"task": task, "present": kind.name(task.truth)}
    if kind.accepts(chosen, task.candidates):
        context |= {"chosen": kind.name(chosen), "given": kind.given(chosen)}
    return render_page(request, game, "undo_control", title=f"Correct control {task}", **context)


@game_page("undo/rule/", Ability.DESIGN)
def change_rule(request: HttpRequest, game: Game) -> HttpResponse:
    names = list(dict.fromkeys([*rule_fields(), *game.scoring_settings]))
    form = form_for(RuleForm, names)(request.POST or None, instance=copy(game))
    changes_kind = form.is_valid() and form.instance.kind != game.kind
    if changes_kind and (problem := unanswerable_control(form.instance)):
        form.add_error(None, problem)
    if form.is_valid():
        columns = [name for name in [*names, "extra_settings"] if name in COLUMNS]
        values = {name: getattr(form.instance, name) for name in columns}
        return start(request, game, About.RULE, game.pk, **values)
    context = {"form": form, "meaning": game.rule.in_words()}
    return render_page(request, game, "undo_rule", title="Change the rule", **context)


@game_page("undo/weights/", Ability.DESIGN)
def weigh_again(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        if game.first_release_rounds:
            return start(request, game, About.RULE, game.pk)
        messages.info(request, "The rounds from gwap 0.1.0 have been weighed again already.")
    return redirect("admin:game_undo", game.pk)


def start(
    request: HttpRequest, game: Game, about: str, subject: int, **values: Any
) -> HttpResponse:
    with showing_refusal(request):
        change = propose(game, about, subject, **values)
        return redirect("admin:game_proposal", game.pk, change.pk)
    return redirect(request.path)


@game_page("undo/<int:proposal_id>/", Ability.DESIGN)
def proposal(request: HttpRequest, game: Game, proposal_id: int) -> HttpResponse:
    # Read first: a job stores its preview before it leaves the queue.
    job = status_of(preview_proposal, proposal_id)
    change = get_object_or_404(game.proposals, pk=proposal_id)
    if request.method == "POST":
        if "confirm" in request.POST:
            return carry_out(request, game, change)
        enqueue(preview_proposal, change.pk)
        return redirect(request.path)

    problems = []
    if not change.confirmed_at:
        try:
            check(change)
        except ValidationError as error:
            problems = error.messages
    return render_page(
        request,
        game,
        "undo_proposal",
        job=job,
        awaits_job=job.working,
        title="What would change" if not change.confirmed_at else "What changed",
        change=change,
        what=describe(game, change, player_names(game, [change])),
        meaning=rule_in_words(game, change),
        problems=problems,
        stale=is_stale(change, game),
        effects=effects(game, change),
    )


def carry_out(request: HttpRequest, game: Game, change: Proposal) -> HttpResponse:
    try:
        with transaction.atomic():
            if confirm(change, request.user):
                # No player's name: the log outlives an account that is erased.
                log(request.user, game, describe(game, change, {}))
                messages.success(request, "The change is made. No answer is lost.")
            else:
                messages.info(request, "That change was made already.")
    except ValidationError:
        messages.error(request, "Nothing was changed.")
        return redirect(request.path)  # That page says why.
    return redirect("admin:game_undo", game.pk)
