import pytest
from django.urls import reverse

from tests.factories import make_game

pytestmark = pytest.mark.django_db


def test_tabs_are_grouped_by_what_the_designer_is_doing(admin_client):
    page = admin_client.get(reverse("admin:game_review", args=[make_game().pk]))
    groups = {group: [tab for tab, *_ in tabs] for group, tabs in page.context["groups"].items()}
    assert list(groups) == ["Prepare", "Watch", "Check", "Take the results"]
    assert groups["Check"] == ["Review", "Audit", "Undo"]
    assert sum(map(len, groups.values())) == 15
