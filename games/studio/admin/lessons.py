"""Choosing expert controls for the tutorial and the field guide, in the admin of tasks."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from games.catalog.models import Game
from games.catalog.roles import Ability, games_for
from games.design.changes import Refused
from games.design.controls import set_lesson
from games.studio.admin.mixins import RefusableForm, RefusingAdmin
from games.tasks.models import Task

LESSON_FIELDS = ["lesson", "explanation"]


class LessonForm(RefusableForm):
    class Meta:
        widgets = {"explanation": forms.Textarea({"rows": 3})}


class LessonAdmin(RefusingAdmin):
    may: Any  # TaskAdmin gets this method from PerGame.
    form = LessonForm
    actions = ["show_in_tutorial", "show_in_guide", "stop_showing"]

    def has_change_permission(self, request: HttpRequest, obj: Task | None = None) -> bool:
        expert = obj is None or bool(obj.truth)
        return expert and self.may(request, Ability.DESIGN, obj)

    def get_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        shown = super().get_fields(request, obj)
        return [name for name in shown if name not in LESSON_FIELDS or (obj and obj.truth)]

    def get_readonly_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        return [name for name in self.fields or () if name not in LESSON_FIELDS]

    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        # obj.save() would overwrite the columns that play has changed since they were read.
        task = Task.objects.filter(pk=obj.pk)
        set_lesson(obj.game_id, task, obj.lesson, explanation=obj.explanation)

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
            text = f"Only an expert control can teach players. Left as they were: {count(left)}."
            self.message_user(request, text, messages.WARNING)
        for game in Game.objects.filter(pk__in=tasks.exclude(truth="").values("game")):
            try:
                changed = set_lesson(game.pk, tasks, lesson)
            except Refused as refusal:
                self.message_user(request, f"“{game}” is unchanged. {refusal}", messages.ERROR)
            else:
                self.log_change(request, game, f"{count(changed)} {done}.")
                self.message_user(request, f"“{game}”: {count(changed)} {done}.")


def count(tasks: int) -> str:
    return "1 task" if tasks == 1 else f"{tasks:,} tasks"
