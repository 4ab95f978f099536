from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from games.rounds.models import Card, Round
from games.studio.admin.browsing import BrowsingAdmin, ReadOnly, answer_text
from games.studio.admin.mixins import GameFilter, PerGame
from games.studio.game_pages import answer_name


class CardInline(ReadOnly, admin.TabularInline):
    model = Card
    fields = readonly_fields = ("place", "task", "dealt_as", "answer", "known", "time", "points")
    ordering = ["position"]

    def has_view_permission(self, request: HttpRequest, obj: Round | None = None) -> bool:
        return True  # Whoever may see the round may see its cards.

    def get_queryset(self, request: HttpRequest) -> QuerySet[Card]:
        return super().get_queryset(request).select_related("task__game")

    @admin.display(description="card")
    def place(self, card: Card) -> int:
        return card.position + 1

    def dealt_as(self, card: Card) -> str:
        return "control" if card.control else "open task"

    def answer(self, card: Card) -> str:
        return answer_text(card.task.game, card)

    @admin.display(description="task's label")
    def known(self, card: Card) -> str:
        return answer_name(card.task.game, card.task.label) or "-"

    @admin.display(description="seconds")
    def time(self, card: Card) -> str:
        return "-" if card.seconds is None else f"{card.seconds:.2f}"


@admin.register(Round)
class RoundAdmin(BrowsingAdmin, PerGame):
    list_display = ["__str__", "game", "who", "size", "mistakes", "weight", "fast", "closed"]
    list_filter = [GameFilter, "hasty"]
    list_select_related = ["game", "player"]
    ordering = ["-game_id", "-number"]  # An index has this order.
    fields = ["game", "who", "mistakes", "weight", "fast", "dealt_at", "closed_at"]
    inlines = [CardInline]

    @admin.display(description="player")
    def who(self, round: Round) -> str:
        return round.player.name

    @admin.display(description="errors on controls", ordering="errors")
    def mistakes(self, round: Round) -> str:
        return "-" if round.errors is None else f"{round.errors:.3g}"

    @admin.display(description="reliability", ordering="reliability")
    def weight(self, round: Round) -> str:
        return "-" if round.reliability is None else f"{round.reliability:.2f}"

    @admin.display(description="closed at", ordering="number")  # It sorts alike, and has an index.
    def closed(self, round: Round) -> object:
        return round.closed_at

    @admin.display(description="too fast", ordering="hasty")
    def fast(self, round: Round) -> str:
        return "yes" if round.hasty else "no"
