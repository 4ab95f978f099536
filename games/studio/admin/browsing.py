"""What the read-only pages share."""

from functools import cached_property
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from games.catalog.models import Game
from games.catalog.roles import Ability, games_for
from games.inference.state import Outcome
from games.rounds.models import Card


class CappedPaginator(Paginator):
    """Counts only up to `cap`, so that a list of a million rows costs no more than a short one."""

    cap = 10_000

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return int(rows.order_by().values("pk")[: self.cap].count())

    def page(self, number: Any) -> Page:
        """Find the page's ids first, since sorting whole rows with their joins is much slower."""
        page, rows = super().page(number), cast(QuerySet, self.object_list)
        keys = list(cast(QuerySet, page.object_list).values_list("pk", flat=True))
        found = rows.filter(pk__in=keys).order_by()
        page.object_list = sorted(found, key=lambda row: keys.index(row.pk))
        return page


class ReadOnly:
    """Play writes these rows, and scores are rebuilt from them."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


class BrowsingAdmin(ReadOnly, admin.ModelAdmin):
    list_per_page = 50
    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    change_list_template = "studio/browse.html"

    class Media:
        css = {"all": ["studio/studio.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        # Ties are broken by rising id. Rows are read in that order, so ties need no sorting.
        return super().get_queryset(request).order_by("pk")

    def get_list_display(self, request: HttpRequest) -> Any:
        """One game's list names it at the top, and needs the width for the other columns."""
        columns = super().get_list_display(request)
        return [name for name in columns if name != "game"] if request.GET.get("game") else columns

    def get_paginator(self, request: HttpRequest, *args: Any, **options: Any) -> Paginator:
        paginator: Any = super().get_paginator(request, *args, **options)
        page = request.GET.get(PAGE_VAR, "")
        if page.isdecimal():  # The cap moves ahead of the reader, so every row can be reached.
            paginator.cap += int(page[:9]) * paginator.per_page
        return paginator  # type: ignore[no-any-return]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = str(self.opts.verbose_name_plural).capitalize()
        games = {str(game.pk): game for game in games_for(request.user, Ability.ENTER)}
        context = {"title": title, "game": games.get(request.GET.get("game", ""))}
        return super().changelist_view(request, context | (extra_context or {}))


def answer_text(game: Game, card: Card) -> str:
    text = game.kind.name(card.label) if card.outcome == Outcome.ANSWERED else f"({card.outcome})"
    if card.recheck:
        return f"{text} (a recheck)"
    return f"{text} (a repeat, not counted)" if card.duplicate else text
