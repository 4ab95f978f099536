"""A designer labels tasks from the keyboard, which makes them expert controls."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import BigIntegerField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.design.controls import set_truth, stock_of, unlabelled
from games.studio.game_pages import game_page, log, posted_answer, render_page, showing_refusal
from games.tasks.models import Task

TAKEN = "That task has just been dealt to a player or decided, so it stays as it was."


class Progress(forms.Form):
    """How far the designer is. It is kept in the URL, so that two tabs do not share it."""

    # Tasks are shown from the highest `seq` down, and the next one is below this.
    below = forms.IntegerField(required=False, max_value=BigIntegerField.MAX_BIGINT)
    task = forms.IntegerField(required=False)  # The task to show or label.
    last = forms.IntegerField(required=False)  # The task that Undo takes back.


@game_page("setup/controls/", Ability.DESIGN)
def label_controls(request: HttpRequest, game: Game) -> HttpResponse:
    form = Progress(request.POST if request.method == "POST" else request.GET)
    if not form.is_valid():
        raise BadRequest("A task is named by a number.")
    progress = form.cleaned_data
    if request.method == "POST":
        query = {name: value for name, value in act(request, game, **progress).items() if value}
        return redirect(reverse("admin:game_label_controls", args=[game.pk], query=query))

    tasks = unlabelled(game)
    ahead = tasks.filter(seq__lt=progress["below"]) if progress["below"] else tasks
    queue = [*tasks.filter(pk=progress["task"]), *ahead[:2]]
    last = game.tasks.exclude(truth="").filter(pk=progress["last"]).first()
    stock = stock_of(game)
    return render_page(
        request,
        game,
        "labelling",
        title="Label controls",
        task=queue[0] if queue else None,
        upcoming=queue[1:2],
        below=progress["below"],
        last=last,
        last_label=last and game.kind.name(last.truth),
        stock=stock,
        controls=sum(label.controls for label in stock),
    )


def act(
    request: HttpRequest, game: Game, below: int | None, task: int | None, last: int | None
) -> dict[str, int | None]:
    """Do what the button says, and return the new Progress."""
    if "undo" in request.POST:
        labelled = get_object_or_404(game.tasks, pk=last)
        if labelled.truth != request.POST["undo"]:  # The button names the label that it showed.
            messages.warning(request, f"“{labelled}” has changed since, so nothing was undone.")
            return {"below": below, "task": task}
        undone = change(request, game, labelled, "")
        return {"below": below, "task": last if undone else task}
    shown = get_object_or_404(game.tasks, pk=task)
    if "skip" not in request.POST:
        if not (key := posted_answer(request, game, shown)):
            return {"below": below, "task": task, "last": last}
        if shown.truth:  # The form was sent twice, or another tab labelled the task.
            messages.warning(request, f"“{shown}” was labelled already, and stays as it was.")
            return {"below": below, "last": task}
        if change(request, game, shown, key):
            last = task
    return {"below": min(shown.seq, below or shown.seq), "last": last}


def change(request: HttpRequest, game: Game, task: Task, key: str) -> bool:
    with showing_refusal(request):
        if set_truth(game, task, key):
            role = f"a control for “{game.kind.name(key)}”" if key else "open again"
            log(request.user, game, f"Made “{task}” {role}.")
            return True
        messages.warning(request, TAKEN)
    return False
