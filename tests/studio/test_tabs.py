import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from tests.factories import PlayerFactory, make_game
from tests.playing import play_round

pytestmark = pytest.mark.django_db


def test_tabs_are_grouped_by_what_the_designer_is_doing(admin_client):
    page = admin_client.get(reverse("admin:game_review", args=[make_game().pk]))
    groups = {group: [tab for tab, *_ in tabs] for group, tabs in page.context["groups"].items()}
    assert list(groups) == ["Prepare", "Watch", "Check", "Take the results"]
    assert groups["Check"] == ["Review", "Audit", "Undo"]
    assert sum(map(len, groups.values())) == 15


def test_breadcrumbs_name_no_package(admin_client):
    game = make_game()
    play_round(game, PlayerFactory())
    round = game.rounds.get()
    expected = {
        f"catalog/game/{game.pk}/change/": f"Home > Games > {game} > Settings",
        f"catalog/game/{game.pk}/delete/": f"Home > Games > {game} > Delete",
        "catalog/game/add/": "Home > Games > Add game",
        "catalog/game/": "Home > Games",
        "rounds/round/": "Home > Rounds",
        f"rounds/round/{round.pk}/change/": f"Home > Games > {game} > {round}",
        f"rounds/round/{round.pk}/history/": f"Home > Rounds > {round} > History",
    }

    def breadcrumbs(route):
        page = admin_client.get(f"/admin/{route}").text
        markup = page.partition('<div class="breadcrumbs">')[2].partition("</div>")[0]
        return " ".join(strip_tags(markup).replace("&rsaquo;", ">").split())

    assert {route: breadcrumbs(route) for route in expected} == expected
