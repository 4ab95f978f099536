from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html

from games.players.accounts import erase_player, runs_a_game
from games.players.models import Participant
from games.players.names import random_name
from games.studio.admin.browsing import BrowsingAdmin
from games.studio.admin.mixins import GameFilter, PerGame
from games.studio.game_pages import log


@admin.register(Participant)
class ParticipantAdmin(BrowsingAdmin, PerGame):
    fields = ("who", "game", "points", "played", "graded", "errors", "joined", "exclusion")
    list_display = fields
    list_filter = [GameFilter, "excluded"]
    list_select_related = ["game", "player"]
    ordering = ["game_id", "-points"]
    search_fields = ["player__name", "alias"]
    search_help_text = "Search by name."
    actions = ["replace_names", "restore_names", "erase"]

    @admin.action(description="Replace selected names on the leaderboards", permissions=["view"])
    def replace_names(self, request: HttpRequest, rows: QuerySet[Participant]) -> None:
        """A name belongs to the site, so a designer changes only what their own game shows."""
        changed = 0
        for row in rows.filter(player__erased=False):
            if rows.filter(pk=row.pk, alias="").update(alias=random_name()):
                log(request.user, row.game, f"Replaced the name of player {row.player_id}.")
                changed += 1
        self.message_user(request, f"Names replaced: {changed}. Other games are not affected.")

    @admin.action(description="Restore selected names on the leaderboards", permissions=["view"])
    def restore_names(self, request: HttpRequest, rows: QuerySet[Participant]) -> None:
        replaced = rows.exclude(alias="")
        for row in replaced:
            log(request.user, row.game, f"Restored the name of player {row.player_id}.")
        self.message_user(request, f"Names restored: {replaced.update(alias='')}.")

    def has_erase_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.is_superuser)  # A player belongs to the site, not to one game.

    @admin.action(description="Erase selected players", permissions=["erase"])
    def erase(self, request: HttpRequest, rows: QuerySet[Participant]) -> HttpResponse | None:
        if "sure" not in request.POST:
            context = self.admin_site.each_context(request) | {"title": "Erase", "rows": rows}
            return render(request, "studio/erase.html", context)
        players, kept = {row.player for row in rows}, set()
        for player in players:  # Erasing one owner may make the next one a game's only owner.
            if player.user and runs_a_game(player.user):
                kept.add(player)
            else:
                erase_player(player)
        self.message_user(request, f"Players erased: {len(players - kept)}.")
        if kept:
            text = f"Kept, as staff or as a game's only owner: {len(kept)}. See Users."
            self.message_user(request, text, messages.WARNING)
        return None

    @admin.display(description="player", ordering="player__name")
    def who(self, participant: Participant) -> str:
        name, alias = participant.player.name, participant.alias
        return f"{name} (shown as {alias})" if alias else name

    @admin.display(description="rounds", ordering="rounds")
    def played(self, participant: Participant) -> str:
        query = {"game": participant.game_id, "player": participant.player_id}
        link = reverse("admin:rounds_round_changelist", query=query)
        return format_html('<a href="{}">{}</a>', link, f"{participant.rounds:,}")

    @admin.display(description="recent error rate", ordering="error_rate")
    def errors(self, participant: Participant) -> str:
        return f"{participant.error_rate:.0%}" if participant.graded else "not measured"

    @admin.display(ordering="player__joined_at")
    def joined(self, participant: Participant) -> object:
        return participant.player.joined_at

    @admin.display(ordering="excluded")
    def exclusion(self, participant: Participant) -> str:
        link = reverse("admin:game_exclude", args=[participant.game_id, participant.pk])
        if participant.excluded:
            return format_html('Excluded. <a href="{}">Restore</a>', link)
        return format_html('<a href="{}">Exclude</a>', link)
