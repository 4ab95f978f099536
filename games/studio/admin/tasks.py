from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from games.aggregation.jobs import recompute_game
from games.catalog.roles import Ability, abilities
from games.inference.state import OPEN_POOL, Outcome, Status
from games.jobs.status import status_of
from games.reports.flags import passed_cards, passes_by_task
from games.studio.admin.browsing import BrowsingAdmin
from games.studio.admin.lessons import LESSON_FIELDS, LessonAdmin
from games.studio.admin.mixins import GameFilter, PerGame
from games.studio.admin.task_history import describe_history, describe_passes
from games.studio.game_pages import answer_name
from games.tasks.middleware import allow_picture
from games.tasks.models import NEEDS_REVIEW, Task

DEALT_AS_CONTROL = ~Q(pool__in=[OPEN_POOL, ""])


class ControlFilter(admin.SimpleListFilter):
    title = parameter_name = "control"
    choices_by_name = {
        "expert": DEALT_AS_CONTROL & ~Q(truth=""),
        "promoted": DEALT_AS_CONTROL & Q(truth=""),
        "no": ~DEALT_AS_CONTROL,
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in self.choices_by_name]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(self.choices_by_name.get(self.value() or "", Q()))


class FlagFilter(admin.SimpleListFilter):
    title = "flags"
    parameter_name = "flagged"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("waiting", "waiting for review"),
            (Outcome.FLAGGED, "ever flagged as unsuitable"),
            (Outcome.BROKEN, "ever reported as broken"),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (choice := self.value()):
            return queryset
        if choice == "waiting":
            return queryset.filter(NEEDS_REVIEW, flags__gt=0)
        return queryset.filter(Exists(passed_cards().filter(task=OuterRef("pk"), outcome=choice)))


@admin.register(Task)
class TaskAdmin(LessonAdmin, BrowsingAdmin, PerGame):
    needs = Ability.REVIEW
    list_display = [
        *("name", "thumbnail", "game", "status", "label_name", "control"),
        *("top_scores", "difficulty", "reason", "passed"),
    ]
    list_filter = [GameFilter, "status", "review", FlagFilter, ControlFilter, "lesson"]
    list_select_related = ["game"]
    ordering = ["game_id", "name"]  # An index has this order.
    search_fields = ["name"]
    search_help_text = "Search by imported id."
    fields = [
        *("name", "game_name", "control", *LESSON_FIELDS),
        *("difficulty", "passed", "columns"),
    ]
    change_form_template = "studio/task.html"

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Count the skips and flags of a whole page in one query."""
        changelist = super().get_changelist_instance(request)
        passes = passes_by_task(changelist.result_list)
        for task in changelist.result_list:
            task.counted_passes = passes[task.pk]
            allow_picture(request, task.image.name)  # The list shows it as a thumbnail.
        return changelist

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        task = options["obj"]
        task.counted_passes = passes_by_task([task])[task.pk]
        rescoring = status_of(recompute_game, task.game_id).working
        context |= describe_history(task) | {
            "title": f"Task {task}",
            "subtitle": None,
            "task": task,
            "rescoring": rescoring,
            "label": self.label_name(task),
            "scores": ranked_scores(task),
            "can": abilities(request.user, task.game),
            # After a decision is taken back, the page reloads when rescoring has finished.
            "awaits_job": rescoring and "waiting" in request.GET,
        }
        return super().render_change_form(request, context, *args, **options)

    @admin.display(description="game")
    def game_name(self, task: Task) -> str:
        return task.game.name  # Django would link to the settings, which a reviewer cannot open.

    @admin.display(description="item")
    def thumbnail(self, task: Task) -> str:
        if task.image:
            return format_html(
                '<img class="thumbnail" src="{}" alt="" loading="lazy">', task.image.url
            )
        return Truncator(task.text or ", ".join(task.items)).chars(80)

    @admin.display(description="label")
    def label_name(self, task: Task) -> str:
        name = answer_name(task.game, task.label) or "-"
        return f"{name} (best guess)" if task.label and task.status == Status.DISPUTED else name

    def control(self, task: Task) -> str:
        if task.lesson:
            return f"expert, in the {task.get_lesson_display().lower()}"
        if task.pool in (OPEN_POOL, ""):
            return "expert, no longer dealt" if task.truth else "no"
        return "expert" if task.truth else "promoted"

    @admin.display(description="scores")
    def top_scores(self, task: Task) -> str:
        lines = [(name, f"{score:.2f}") for name, score in ranked_scores(task)[:3]]
        return format_html_join("", '<span class="line">{} {}</span>', lines) or "-"

    @admin.display(description="answers (difficulty)", ordering="answers")
    def difficulty(self, task: Task) -> int:
        return task.answers

    @admin.display(description="in review for", ordering="review")
    def reason(self, task: Task) -> str:
        return task.review or "-"

    @admin.display(description="skips and flags")
    def passed(self, task: Any) -> str:
        return describe_passes(task.counted_passes) or "-"

    @admin.display(description="imported columns")
    def columns(self, task: Task) -> str:
        return format_html_join("", '<span class="line">{}: {}</span>', task.data.items()) or "-"


def ranked_scores(task: Task) -> list[tuple[str, float]]:
    if task.truth:  # On an expert control, scores only test the adaptive rule.
        return []
    return task.game.kind.ranking(task.scores)
