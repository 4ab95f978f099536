"""A page may load images from other sites only if the code that renders it asks for that."""

from collections.abc import Callable
from typing import Any

from csp.constants import SELF
from csp.middleware import CSPMiddleware
from django.http import HttpRequest, HttpResponseBase

from games.catalog.models import Game
from games.catalog.tiles import tile_origin
from games.files.downloads import is_address
from games.tasks.models import LinkingGame

View = Callable[..., HttpResponseBase]
ANY_HOST = ["https:", "http:"]  # An image server may redirect to any other.


class ImageHostsMiddleware(CSPMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if "HX-Request" in request.headers:
            # A browser ignores a fragment's policy, and building it takes time. Without one, the
            # reply must never come back from a cache as a whole page.
            response["Cache-Control"] = "no-store"
            return response
        return super().process_response(request, response)

    def get_policy_parts(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        parts = super().get_policy_parts(request, *args, **options)
        if hosts := getattr(request, "image_hosts", None):
            parts.update = {"img-src": [SELF, *dict.fromkeys(hosts)]}
        return parts


def allow_hosts(request: Any, hosts: list[str]) -> None:
    request.image_hosts = getattr(request, "image_hosts", []) + hosts


def allow_picture(request: HttpRequest, name: str) -> None:
    if is_address(name):
        allow_hosts(request, ANY_HOST)


def allow_tiles(request: HttpRequest, game: Game) -> None:
    if origin := tile_origin(game.tile_url):
        allow_hosts(request, [origin, "data:"])  # Leaflet cancels a tile with an empty data: image.


def allow_any_card(request: HttpRequest, game: Game) -> None:
    """For a page that htmx will put cards into, since they come under the page's policy."""
    if LinkingGame.objects.filter(game=game).exists():
        allow_hosts(request, ANY_HOST)
    allow_tiles(request, game)
