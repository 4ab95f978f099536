from functools import cache
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import display_for_field, flatten_fieldsets
from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.html import format_html, format_html_join

from games.catalog.models import Game, Membership, locked_game
from games.catalog.roles import ROLES_WITH, Ability, abilities, games_for, may
from games.catalog.setting_fields import setting_field
from games.design.changes import Change, Rescoring, obstacles, open_game
from games.design.jobs import request_deletion
from games.inference.settings import SETTINGS
from games.studio.admin.covers import CoverAdmin
from games.studio.admin.game_forms import GameForm, NewGameForm, UnplayedGameForm
from games.studio.admin.labels import LabelInline, search_for_deleted
from games.studio.admin.mixins import RefusingAdmin
from games.studio.game_pages import showing_refusal, tabs_for
from games.studio.rule_form import ROUND_FIELDS, explain_rule, kind_fields, rule_fields, with_fields

CONTROLS = "A control is a task whose label is known. Controls measure how careful a player is."
PLAY_BEGAN = "Play began while this page was open, so the rule stays as it was."


def listed_abilities(game: Any) -> set[Ability]:
    return {ability for ability, roles in ROLES_WITH.items() if game.role in roles}


@cache
def fixed_row(name: str) -> Any:
    """A setting as a read-only row. Fieldsets and read-only fields must name the same function."""
    field = setting_field(name)

    @admin.display(description=field.verbose_name)
    def row(game: Game) -> str:
        return display_for_field(game.setting(name), field, "-")

    row.__name__ = name  # The admin takes the row's class and help from it.
    return row


def pages_of(game: Game) -> list[tuple[str, str]]:
    """The address and name of each page that the user may open, in the order of the tabs."""
    tabs = tabs_for(listed_abilities(game))
    return [(tab.address(game), tab.name) for tab in tabs if tab.in_game_list]


@admin.register(Game)
class GameAdmin(CoverAdmin, RefusingAdmin):
    list_display = ["title", "state", "progress", "played", "pages"]
    list_display_links = None
    list_filter = ["state"]
    search_fields = ["name", "slug"]
    actions = ["open_games", "pause_games"]
    view_on_site = False  # The page has its own link, with the address to share.

    class Media:
        css = {"all": ["studio/studio.css"]}

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(explain_rule)
        return [path("meaning/", view, name="catalog_game_meaning"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Game]:
        roles = Membership.objects.filter(game=OuterRef("pk"), user=request.user.pk).values("role")
        role = Value(Membership.Role.OWNER.value) if request.user.is_superuser else Subquery(roles)
        return games_for(request.user, Ability.ENTER).annotate(role=role)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Game | None = None) -> bool:
        return not obj or self.has_change_permission(request, obj)

    def has_change_permission(self, request: HttpRequest, obj: Game | None = None) -> bool:
        return may(request.user, Ability.DESIGN, obj.pk if obj else None)

    def has_delete_permission(self, request: HttpRequest, obj: Game | None = None) -> bool:
        return may(request.user, Ability.OWN, obj.pk if obj else None)

    def response_action(self, request: HttpRequest, queryset: QuerySet[Game]) -> Any:
        needs = (
            Ability.OWN if "delete_selected" in request.POST.getlist("action") else Ability.DESIGN
        )
        return super().response_action(request, queryset & games_for(request.user, needs))

    def change_view(self, request: Any, object_id: str, *args: Any, **options: Any) -> Any:
        game = self.get_object(request, object_id) if request.method == "POST" else None
        if game and self.has_change_permission(request, game):
            # Before the view's transaction, which holds up play.
            request.label_searches = search_for_deleted(game, request.POST)
        return super().change_view(request, object_id, *args, **options)

    def save_model(self, request: HttpRequest, obj: Game, form: Any, change: bool) -> None:
        if change:
            with locked_game(obj.pk) as stored:  # The page's transaction keeps the lock.
                form.change = Change(stored)
        super().save_model(request, obj, form, change)
        if not change:
            obj.memberships.create(user=request.user, role=Membership.Role.OWNER)  # type: ignore[misc]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        form = NewGameForm if not obj else GameForm if obj.rounds_closed else UnplayedGameForm
        names = set(flatten_fieldsets(self.get_fieldsets(request, obj)))
        names -= set(self.get_readonly_fields(request, obj))
        # Read-only rows take their help from here.
        options["help_texts"] = {name: setting.help for name, setting in SETTINGS.items()}
        return super().get_form(request, obj, *args, form=with_fields(form, names), **options)

    def get_inlines(self, request: HttpRequest, obj: Game | None = None) -> Any:
        return [LabelInline] if obj and (obj.kind.fewest_labels or not obj.tasks.exists()) else []

    def get_readonly_fields(self, request: HttpRequest, obj: Game | None = None) -> Any:
        if not obj:
            return ["meaning"]
        # Tasks are imported for one kind of question, which then cannot change.
        kind = ["kind_name"] if obj.tasks.exists() else []
        return [*kind, "meaning", "change_rule", *map(fixed_row, obj.fixed_settings)]

    def get_fieldsets(self, request: HttpRequest, obj: Game | None = None) -> Any:
        if not obj:
            own = ["question", "kind_name", "label_lines", *kind_fields(), "agreeing", "meaning"]
            return [
                (None, {"fields": ["name", "start", "settings_file"]}),
                (None, {"fields": own, "classes": ["from-nothing"]}),
            ]
        fixed = obj.fixed_settings
        of_kind = obj.kind.settings() if obj.tasks.exists() else kind_fields()
        kind = ["kind_name", *(name for name in of_kind if name not in fixed)]
        rounds = [*ROUND_FIELDS, "round_seconds"]
        slugs = ["slug", "ended_slugs"] if obj.former_slugs.exists() else ["slug"]
        general = [
            (None, {"fields": ["name", *slugs, "question", *kind, "description", "state"]}),
            ("Cards", {"fields": ["shown_columns", "show_place", "tile_url", "tile_credit"]}),
            ("Looks", {"fields": ["accent", "cover"]}),
            ("Players", {"fields": ["listed", "sign_in_required", "show_leaderboards", "consent"]}),
            ("Rounds", {"fields": rounds, "description": CONTROLS}),
        ]
        solving = [*rule_fields(), "meaning"]
        if obj.rounds_closed:
            free = [name for name in obj.rule.settings() if name not in [*fixed, *rounds]]
            solving = ["meaning", "change_rule", *map(fixed_row, fixed), *free]
            solving += ["rescore"] if obj.rule.learns else []
        return [*general, ("Solving", {"fields": solving})]

    @admin.display(description="In words")
    def meaning(self, game: Game) -> str:
        return format_html('<span id="meaning" role="status">{}</span>', game.rule.in_words())

    @admin.display(description="To change it")
    def change_rule(self, game: Game) -> str:
        return format_html(
            'Answers were scored under this rule. <a href="{}">Change the rule</a>: '
            "you first see how many labels would change.",
            reverse("admin:game_change_rule", args=[game.pk]),
        )

    @admin.display(description="Name", ordering="name")
    def title(self, game: Game) -> str:
        pages = pages_of(game)
        if game.rounds_closed:  # It has been set up, so another page comes first.
            pages.sort(key=lambda page: page[1] == "Set up")
        if not pages:
            return game.name
        return format_html('<a href="{}"><b>{}</b></a>', pages[0][0], game.name)

    def progress(self, game: Game) -> str:
        context = {"game": game, "can": listed_abilities(game)}
        return render_to_string("studio/progress.html", context)

    @admin.display(description="rounds", ordering="rounds_closed")
    def played(self, game: Game) -> str:
        return f"{game.rounds_closed:,}"

    def pages(self, game: Game) -> str:
        play = [] if game.state == Game.State.DRAFT else [(game.get_absolute_url(), "Play")]
        return format_html_join(" · ", '<a href="{}">{}</a>', pages_of(game) + play)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Games", **(extra_context or {})})

    def render_change_form(self, request: HttpRequest, context: Any, **options: Any) -> Any:  # type: ignore[override]
        if options.get("obj"):
            game = Game.objects.get(pk=options["obj"].pk)
            context.update(game=game, can=abilities(request.user, game), obstacles=obstacles(game))
        else:
            context.update(show_save_and_continue=False, show_save_and_add_another=False)
        return super().render_change_form(request, context, **options)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        game = form.instance
        game.refresh_from_db()
        if change:
            advice = "To go on, tick “Score again” under Solving."
            form.change.check(Rescoring(form.cleaned_data.get("rescore", False), advice, "rescore"))
        if game.rounds_closed and "rule_name" in request.POST:
            self.message_user(request, PLAY_BEGAN, messages.WARNING)

    def response_add(self, request: HttpRequest, obj: Game, *args: Any, **options: Any) -> Any:
        self.message_user(request, f"“{obj}” is saved as a draft.")
        return redirect("admin:game_set_up", obj.pk)

    @admin.action(description="Open selected games", permissions=["change"])
    def open_games(self, request: HttpRequest, queryset: QuerySet[Game]) -> None:
        for game in queryset:
            with showing_refusal(request, f"“{game}” cannot open."):
                open_game(game)
                self.log_change(request, game, "Opened.")
                self.message_user(request, f"“{game}” is open.")

    @admin.action(description="Pause selected games", permissions=["change"])
    def pause_games(self, request: HttpRequest, queryset: QuerySet[Game]) -> None:
        for game in queryset:
            if game.state == Game.State.DRAFT:  # Pausing would show it to players.
                self.message_user(request, f"“{game}” stays a draft.", messages.WARNING)
                continue
            game.state = Game.State.PAUSED
            game.save(update_fields=["state"])
            self.log_change(request, game, "Paused.")
            self.message_user(request, f"“{game}” is paused.")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Totals. The stock page loads and lists every row."""
        lines = [
            f"{game}: {game.tasks.count():,} tasks with their labels and pictures, "
            f"{game.rounds_closed:,} rounds with their answers and points, and its exports"
            for game in objs
        ]
        return lines, {"games": len(lines)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Game) -> None:
        request_deletion(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Game]) -> None:
        for game in queryset:
            request_deletion(game)
