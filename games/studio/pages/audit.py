"""The Audit tab, where an expert checks a random draw of solved tasks."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from games.audits.checks import (
    DRAWN_AT_ONCE,
    answer_check,
    audit_of,
    cancel_draw,
    counted_checks,
    draw_checks,
)
from games.audits.models import Check
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.studio.game_pages import answer_name, game_page, log, posted_answer, render_page

OWN_CHECK = "own_check"  # The session's key for the id of the check that was answered last.


@game_page("audit/", Ability.REVIEW)
def audit(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        if "cancel" in request.POST:
            if not is_of_present_draw(game, request.POST["cancel"]):
                messages.info(request, "That draw has ended already, so nothing was cancelled.")
            elif dropped := cancel_draw(game):
                done = f"Cancelled the audit's draw, with {dropped} left to check."
                log(request.user, game, done)
                messages.success(request, done)
        elif game.checks.filter(done=False).exists():
            messages.info(request, "A draw is under way already. Here is its next task.")
        elif waiting := draw_checks(game):
            log(request.user, game, f"Audit: {waiting} tasks drawn to check.")
        else:
            messages.info(request, "Every task that players have solved is in the audit already.")
        return redirect(request.path)
    check = game.checks.filter(done=False).order_by("pk").first()
    if check and "results" not in request.GET:
        return audit_page(request, game, "audit_check", check=check)
    answered = counted_checks(game).select_related("task").order_by("pk")
    answers = [(check, answer_name(game, check.label)) for check in answered]
    return audit_page(request, game, "audit", answers=answers, batch=DRAWN_AT_ONCE)


def is_of_present_draw(game: Game, check_id: str) -> bool:
    """Whether the check that a page showed belongs to the draw that is under way."""
    present = game.checks.exclude(done=True, held_back=False)
    return check_id.isdecimal() and present.filter(pk=int(check_id[:18])).exists()


@game_page("audit/<int:check_id>/", Ability.REVIEW)
def audit_check(request: HttpRequest, game: Game, check_id: int) -> HttpResponse:
    """Show one check, so that its answer can be corrected, or take its answer."""
    if request.method != "POST":
        check = get_object_or_404(game.checks, pk=check_id)
        said = answer_name(game, check.label)
        return audit_page(request, game, "audit_check", check=check, said=said)
    if Check.objects.filter(pk=check_id).exists():
        take_answer(request, game, get_object_or_404(game.checks, pk=check_id))
    else:
        messages.error(request, "That draw was cancelled, so your answer was not stored.")
    return redirect("admin:game_audit", game.pk)


def take_answer(request: HttpRequest, game: Game, check: Check) -> None:
    unsure = "unsure" in request.POST
    label = "" if unsure else posted_answer(request, game, check.task)
    if not (label or unsure):
        return
    if answer_check(check, label, replacing=request.POST.get("replacing")):
        request.session[OWN_CHECK] = check.pk
    else:
        messages.error(
            request,
            "Your answer was not stored, because that task got another after your page was loaded.",
        )


def audit_page(request: HttpRequest, game: Game, name: str, **context: object) -> HttpResponse:
    result, kind = audit_of(game), game.kind
    misses = [
        (check, kind.name(check.task.label), kind.name(check.label), kind.given(check.label))
        for check in (result.misses if result else ())
    ]
    return render_page(
        request,
        game,
        name,
        title="Audit",
        audit=result,
        misses=misses,
        left=game.checks.filter(done=False).count(),
        previous=game.checks.filter(pk=request.session.get(OWN_CHECK, 0)).first(),
        **context,
    )
