"""The list of tasks, a task's page, and choosing which controls teach players."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from games.aggregation.jobs import recompute_game
from games.catalog.models import Game
from games.catalog.plurals import counted
from games.catalog.roles import Ability, abilities, games_for, may
from games.design.controls import set_lesson
from games.inference.state import OPEN_POOL, Outcome, Status
from games.jobs.status import status_of
from games.reports.flags import passed_cards, passes_by_task
from games.studio.admin.browsing import BrowsingAdmin
from games.studio.admin.mixins import GameFilter, PerGame, RefusableForm, RefusingAdmin
from games.studio.admin.task_history import describe_history, describe_passes
from games.studio.game_pages import answer_name, showing_refusal
from games.tasks.middleware import allow_picture
from games.tasks.models import NEEDS_REVIEW, Task

LESSON_FIELDS = ["lesson", "explanation"]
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
class TaskAdmin(RefusingAdmin, BrowsingAdmin, PerGame):
    needs = Ability.REVIEW
    list_display = [
        *("name", "item", "game", "status", "label_name", "control"),
        *("top_scores", "difficulty", "reason", "skips_and_flags"),
    ]
    list_filter = [GameFilter, "status", "review", FlagFilter, ControlFilter, "lesson"]
    list_select_related = ["game"]
    ordering = ["game_id", "name"]  # An index has this order.
    search_fields = ["name"]
    search_help_text = "Search by imported id."
    fields = [
        *("name", "game_name", "control", *LESSON_FIELDS),
        *("difficulty", "skips_and_flags", "imported_columns"),
    ]
    change_form_template = "studio/task.html"
    form = RefusableForm
    formfield_overrides = {TextField: {"widget": forms.Textarea({"rows": 3})}}
    actions = ["show_in_tutorial", "show_in_guide", "stop_showing"]

    def has_change_permission(self, request: HttpRequest, obj: Task | None = None) -> bool:
        expert = obj is None or bool(obj.truth)
        return expert and may(request.user, Ability.DESIGN, obj.game_id if obj else None)

    def get_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        shown = super().get_fields(request, obj)
        return [name for name in shown if name not in LESSON_FIELDS or (obj and obj.truth)]

    def get_readonly_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        return [name for name in self.fields or () if name not in LESSON_FIELDS]

    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        # obj.save() would overwrite the columns that play has changed since they were read.
        task = Task.objects.filter(pk=obj.pk)
        set_lesson(obj.game_id, task, obj.lesson, explanation=obj.explanation)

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

    @admin.action(description="Show in the tutorial", permissions=["change"])
    def show_in_tutorial(self, request: HttpRequest, tasks: QuerySet[Task]) -> None:
        self.show_in(request, tasks, Task.Lesson.TUTORIAL, "now in the tutorial")

    @admin.action(description="Show in the field guide", permissions=["change"])
    def show_in_guide(self, request: HttpRequest, tasks: QuerySet[Task]) -> None:
        self.show_in(request, tasks, Task.Lesson.GUIDE, "now in the field guide")

    @admin.action(description="Take out of the tutorial and field guide", permissions=["change"])
    def stop_showing(self, request: HttpRequest, tasks: QuerySet[Task]) -> None:
        self.show_in(request, tasks.exclude(lesson=""), "", "no longer shown")

    def show_in(self, request: HttpRequest, tasks: QuerySet[Task], lesson: str, done: str) -> None:
        tasks = tasks.filter(game__in=games_for(request.user, Ability.DESIGN))
        if left := tasks.filter(truth="").count():
            text = "Only an expert control can teach players. Left as they were"
            self.message_user(request, f"{text}: {counted(left, 'task')}.", messages.WARNING)
        for game in Game.objects.filter(pk__in=tasks.exclude(truth="").values("game")):
            with showing_refusal(request, f"“{game}” is unchanged."):
                changed = counted(set_lesson(game.pk, tasks, lesson), "task")
                self.log_change(request, game, f"{changed} {done}.")
                self.message_user(request, f"“{game}”: {changed} {done}.")

    @admin.display(description="game")
    def game_name(self, task: Task) -> str:
        return task.game.name  # Django would link to the settings, which a reviewer cannot open.

    def item(self, task: Task) -> str:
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

    def skips_and_flags(self, task: Any) -> str:
        return describe_passes(task.counted_passes) or "-"

    def imported_columns(self, task: Task) -> str:
        return format_html_join("", '<span class="line">{}: {}</span>', task.data.items()) or "-"


def ranked_scores(task: Task) -> list[tuple[str, float]]:
    if task.truth:  # An expert control's scores come only from the adaptive rule's self-test.
        return []
    return task.game.kind.ranking(task.scores)
