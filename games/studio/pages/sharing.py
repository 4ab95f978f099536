"""A game's link, and its QR code."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django.http import HttpRequest, HttpResponse

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.studio.game_pages import game_page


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
