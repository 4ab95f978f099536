from typing import Any

from django import template

from games.catalog.models import Game
from games.catalog.roles import abilities
from games.datasets.publishing import published_warning
from games.studio.game_pages import TABS, tabs_for

register = template.Library()


@register.inclusion_tag("studio/tabs.html", takes_context=True)
def game_tabs(context: Any, game: Game) -> dict[str, Any]:
    request = context["request"]
    can = abilities(request.user, game)
    groups: dict[str, list[tuple[str, str, bool]]] = {tab.group: [] for tab in TABS}
    for tab in tabs_for(can):
        address = tab.address(game)
        is_here = request.path.startswith(address.partition("?")[0])
        groups[tab.group].append((tab.name, address, is_here))
    return {
        "game": game,
        "can": can,
        "published_warning": published_warning(game),
        "groups": {group: links for group, links in groups.items() if links},
    }
