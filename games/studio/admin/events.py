from typing import Any

from django.contrib import admin
from django.db.models import ForeignKey
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from games.catalog.models import Game
from games.catalog.roles import games_for
from games.rewards.models import Event
from games.studio.admin.mixins import GameFilter, PerGame


@admin.register(Event)
class EventAdmin(PerGame):
    list_display = ["name", "game", "first_day", "last_day", "leaderboard"]
    list_filter = [GameFilter]
    list_select_related = ["game"]
    search_fields = ["name"]

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **options: Any
    ) -> Any:
        games = games_for(request.user, self.needs)
        return super().formfield_for_foreignkey(db_field, request, queryset=games, **options)

    def leaderboard(self, event: Event) -> str:
        if event.game.state == Game.State.DRAFT:
            return "Not shown: the game is a draft"
        if not event.game.show_leaderboards:
            return "Not shown: the game hides its leaderboards"
        page = reverse("leaderboard", args=[event.game.slug])
        return format_html('<a href="{}?board=event-{}">View</a>', page, event.pk)
