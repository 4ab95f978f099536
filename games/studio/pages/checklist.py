"""The steps from a new game to an open one, and its link to share."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.design.changes import obstacles, open_game
from games.design.controls import move_before, stock_of
from games.studio.estimates import estimate
from games.studio.game_pages import game_page, log, render_page, showing_refusal
from games.studio.pages.preview import was_previewed
from games.tasks.models import Task
from games.tasks.showing import lessons


class Move(forms.Form):
    """Names both examples, so that it means the same from a page that was left open."""

    example = forms.IntegerField()
    before = forms.IntegerField()


@game_page("setup/", Ability.DESIGN)
def set_up(request: HttpRequest, game: Game) -> HttpResponse:
    if "example" in request.POST:
        return move_example(request, game)
    if request.method == "POST":
        with showing_refusal(request, "The game cannot open."):
            open_game(game)
            log(request.user, game, "Opened.")
            return redirect(f"{request.path}#share")
        return redirect(request.path)

    stock, link = stock_of(game), play_link(request, game)
    controls = sum(label.controls for label in stock)
    return render_page(
        request,
        game,
        "checklist",
        title="Set up",
        stock=stock,
        controls=controls,
        lacking=[label.name for label in stock if not label.controls],
        rounds_covered=controls // max(1, game.controls_per_round),
        examples=examples_of(game),
        previewed=was_previewed(request, game),
        meaning=game.rule.in_words(),
        estimate=estimate(game.rule, game.tasks_total if game.tasks_open else 0, controls),
        fewest_answers=game.tasks_total * game.rule.agreeing,
        obstacles=obstacles(game),
        link=link,
        is_local=is_local(link),
    )


def examples_of(game: Game) -> list[tuple[Task, str, Task | None]]:
    """Each example of the tutorial, with its answer and the example before it."""
    tasks, kind = list(lessons(game, Task.Lesson.TUTORIAL)), game.kind
    pairs = zip(tasks, [None, *tasks], strict=False)
    return [(task, kind.name(task.truth), previous) for task, previous in pairs]


def move_example(request: HttpRequest, game: Game) -> HttpResponse:
    form = Move(request.POST)
    if form.is_valid() and move_before(game, *form.cleaned_data.values()):
        log(request.user, game, "Reordered the tutorial.")
    else:
        messages.warning(request, "The tutorial's examples have changed, so nothing was moved.")
    return redirect(f"{request.path}#tutorial")


def play_link(request: HttpRequest, game: Game) -> str:
    return request.build_absolute_uri(game.get_absolute_url())


def is_local(link: str) -> bool:
    """Whether the link means "this computer" to whoever opens it."""
    host = urlsplit(link).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.split(".")[-1] == "localhost"
    return address.is_loopback or address.is_unspecified


@game_page("setup/qr.png", Ability.DESIGN)
def qr_code(request: HttpRequest, game: Game) -> HttpResponse:
    response = HttpResponse(content_type="image/png")
    code = segno.make_qr(play_link(request, game), error="m")
    code.save(response, kind="png", scale=30)  # type: ignore[arg-type]
    return response
