"""What a game's pages in the admin share: addresses, tabs, access, and the staff's answers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from games.catalog.models import Game
from games.catalog.roles import Ability, abilities, games_for, may
from games.inference.questions.base import NotAnAnswer
from games.tasks.middleware import View
from games.tasks.models import Task


class Page(NamedTuple):
    route: str
    name: str
    needs: Ability
    view: View

    def respond(self, request: HttpRequest, game_id: int, **arguments: Any) -> HttpResponseBase:
        game = get_object_or_404(games_for(request.user, Ability.ENTER), pk=game_id)
        if not may(request.user, self.needs, game.pk):
            raise PermissionDenied
        return self.view(request, game, **arguments)


class Tab(NamedTuple):
    name: str
    group: str
    url_name: str
    needs: Ability | None = None  # Only Django's own pages give it here. A Page has its own.
    in_game_list: bool = True  # Whether the list of games links to it too.

    def address(self, game: Game) -> str:
        if self.url_name.endswith("_changelist"):
            return reverse(f"admin:{self.url_name}", query={"game": game.pk})
        return reverse(f"admin:{self.url_name}", args=[game.pk])


PAGES: list[Page] = []
TABS = [
    Tab("Set up", "Prepare", "game_set_up"),
    Tab("Dashboard", "Watch", "game_dashboard"),
    Tab("Settings", "Prepare", "catalog_game_change", Ability.DESIGN),
    Tab("Import", "Prepare", "game_imports"),
    Tab("Review", "Check", "game_review"),
    Tab("Audit", "Check", "game_audit"),
    Tab("Tasks", "Watch", "tasks_task_changelist", Ability.REVIEW, in_game_list=False),
    Tab("Rounds", "Watch", "rounds_round_changelist", Ability.DESIGN, in_game_list=False),
    Tab("Players", "Watch", "players_participant_changelist", Ability.DESIGN, in_game_list=False),
    Tab("Undo", "Check", "game_undo"),
    Tab("Export", "Take the results", "game_exports"),
    Tab("Publish", "Take the results", "game_publishing"),
    Tab("Settings file", "Prepare", "game_settings_file"),
    Tab("Team", "Prepare", "game_staff"),
    Tab("History", "Watch", "catalog_game_history", Ability.DESIGN, in_game_list=False),
]


def tabs_for(can: set[Ability]) -> list[Tab]:
    needs = {page.name: page.needs for page in PAGES}
    return [tab for tab in TABS if (tab.needs or needs[tab.url_name]) in can]


def game_page(route: str, needs: Ability) -> Callable[[View], View]:
    """Serve `view(request, game, ...)` under the game, as the URL `admin:game_<view's name>`."""

    def register(view: View) -> View:
        PAGES.append(Page(route, f"game_{view.__name__}", needs, view))
        return view

    return register


def render_page(request: HttpRequest, game: Game, name: str, **context: Any) -> HttpResponse:
    """Render `studio/<name>.html`, which extends `studio/page.html` and needs a `title`."""
    context |= {"game": game, "can": abilities(request.user, game)}
    return render(request, f"studio/{name}.html", admin.site.each_context(request) | context)


def log(user: Any, game: Game, message: str) -> None:
    """Add a line to the game's history."""
    LogEntry.objects.log_actions(user.pk, [game], CHANGE, message, single_object=True)


@contextmanager
def showing_refusal(request: HttpRequest, *opening: str) -> Iterator[None]:
    """A ValidationError ends the block, and is shown as a message that starts with `opening`."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, " ".join([*opening, *dict.fromkeys(error.messages)]))


def posted_answer(request: HttpRequest, game: Game, task: Task) -> str:
    """The form's answer to the task. If it is invalid, leave a message and return ""."""
    try:
        return game.kind.answer(request.POST.getlist("label"), task.candidates)
    except NotAnAnswer as error:
        messages.error(request, str(error))
        return ""


def answer_name(game: Game, answer: str) -> str:
    """The answer in words. A missing answer gives "", unlike the answer "none of these"."""
    return answer and game.kind.name(answer)
