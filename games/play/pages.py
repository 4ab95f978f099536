"""What the players' views share: finding the game, and rendering a page or an htmx fragment."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect, push_url
from django_htmx.middleware import HtmxDetails

from games.catalog.models import Game
from games.db.compiled import Query
from games.tasks.middleware import allow_any_card
from games.tasks.showing import VISIBLE


def visible_game(slug: str) -> Game:
    if not (game := visible_games.first(slug)):
        raise Http404
    return game


@Query
def visible_games(slug: str) -> QuerySet[Game]:
    return VISIBLE.filter(slug=slug).order_by()


def page(
    request: HttpRequest, name: str, status: int = 200, address: str = "", **context: Any
) -> HttpResponse:
    """Render the whole page, or for htmx only the content of its #stage element.

    `address` is where a GET shows the same screen. The browser is put there, so that a reload,
    Back or a change of language keeps it.
    """
    htmx = HtmxDetails(request)
    if htmx:
        context["layout"] = "play/stage.html"
    elif address and request.method == "POST" and status == 200 and is_navigation(request):
        return redirect(address)
    else:
        context["layout"] = "base.html"
        if "game" in context:
            allow_any_card(request, context["game"])
    if request.method == "POST" and (token := request.POST.get("csrfmiddlewaretoken")):
        # This token has just been accepted, and masking a new one takes a tenth of a card's time.
        context["csrf_token"] = token
    response = render(request, f"play/{name}.html", context, status=status)
    response["Cache-Control"] = "no-store"
    if address and htmx and address != htmx.current_url_abs_path:
        push_url(response, address)
    return response


def leave_for(request: HttpRequest, address: str) -> HttpResponse:
    return HttpResponseClientRedirect(address) if HtmxDetails(request) else redirect(address)


def is_navigation(request: HttpRequest) -> bool:
    """Whether a browser will show the reply as a new page. Scripts and htmx accept any type."""
    return "text/html" in request.headers.get("Accept", "")
