"""The tutorial and the field guide. Nothing that a player does here is stored."""

from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from games.inference.questions.base import NotAnAnswer
from games.play.pages import leave_for, page, visible_game
from games.tasks.models import Task
from games.tasks.showing import in_words, lessons, shown_task


@require_safe
def tutorial_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    game = visible_game(slug)
    tasks = list(lessons(game, Task.Lesson.TUTORIAL))
    if not 1 <= number <= len(tasks):
        return leave_for(request, game.get_absolute_url())
    task, kind = tasks[number - 1], game.kind
    given, right, problem = "", False, ""
    if "label" in request.GET:
        try:
            answer = kind.answer(request.GET.getlist("label"), task.candidates)
            given, right = in_words(kind, answer, task.candidates), kind.agrees(answer, task.truth)
        except NotAnAnswer as error:
            problem = error.code
    return page(
        request,
        "tutorial",
        address=request.get_full_path(),
        game=game,
        number=number,
        size=len(tasks),
        **shown_task(game, task),
        next_image=tasks[number].image.name if number < len(tasks) else "",
        candidates=task.candidates,
        given=given,
        right=right,
        problem=problem,
        known=in_words(kind, task.truth, task.candidates),
        explanation=task.explanation,
    )


@require_safe
def guide_page(request: HttpRequest, slug: str) -> HttpResponse:
    game = visible_game(slug)
    examples = list(lessons(game, *Task.Lesson))
    kind, shown = game.kind, defaultdict(list)
    for task in examples:
        if task.lesson == Task.Lesson.GUIDE:
            names = [game.label_names[key] for key in kind.labels_in(task.truth)]
            for name in names or [in_words(kind, task.truth, task.candidates)]:
                shown[name].append(shown_task(game, task) | {"explanation": task.explanation})
    labels = game.labels.all() if kind.fewest_labels else []
    entries = [(label.name, label.description, shown.pop(label.name, [])) for label in labels]
    entries += [(name, "", tasks) for name, tasks in shown.items()]
    has_tutorial = any(task.lesson == Task.Lesson.TUTORIAL for task in examples)
    return page(request, "guide", game=game, entries=entries, has_tutorial=has_tutorial)
