from typing import Any

from django import template
from django.urls import reverse

from games.catalog.models import Game
from games.catalog.roles import Ability, abilities
from games.datasets.publishing import published_warning
from games.studio.game_pages import PAGES

register = template.Library()

# What the staff are doing, and the tabs for it. A page's `order` places it within its group.
TAB_GROUPS = {
    "Prepare": {"Set up", "Settings", "Import", "Settings file", "Team"},
    "Watch": {"Dashboard", "Tasks", "Rounds", "Players", "History"},
    "Check": {"Review", "Audit", "Undo"},
    "Take the results": {"Export", "Publish"},
}
GROUP_OF = {tab: group for group, tabs in TAB_GROUPS.items() for tab in tabs}


@register.inclusion_tag("studio/tabs.html", takes_context=True)
def game_tabs(context: Any, game: Game) -> dict[str, Any]:
    request = context["request"]
    can = abilities(request.user, game)
    tabs = [
        (page.order, page.tab, reverse(f"admin:{page.name}", args=[game.pk]), page.needs)
        for page in PAGES
        if page.tab
    ]
    for order, tab, model, needs in [
        (50, "Tasks", "tasks_task", Ability.REVIEW),
        (51, "Rounds", "rounds_round", Ability.DESIGN),
        (52, "Players", "players_participant", Ability.DESIGN),
    ]:
        address = reverse(f"admin:{model}_changelist", query={"game": game.pk})
        tabs.append((order, tab, address, needs))
    for order, tab, view in [(20, "Settings", "change"), (90, "History", "history")]:
        address = reverse(f"admin:catalog_game_{view}", args=[game.pk])
        tabs.append((order, tab, address, Ability.DESIGN))
    groups: dict[str, list[tuple[str, str, bool]]] = {group: [] for group in TAB_GROUPS}
    for _, tab, address, needs in sorted(tabs):
        if needs in can:
            is_here = request.path.startswith(address.partition("?")[0])
            groups[GROUP_OF[tab]].append((tab, address, is_here))
    return {
        "game": game,
        "can": can,
        "published_warning": published_warning(game),
        "groups": {group: links for group, links in groups.items() if links},
    }
