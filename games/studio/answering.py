"""The team's own answers, given in the form that players use: `studio/answer.html`."""

from django.contrib import messages
from django.http import HttpRequest

from games.catalog.models import Game
from games.inference.questions.base import NotAnAnswer
from games.tasks.models import Task


def posted_answer(request: HttpRequest, game: Game, task: Task) -> str:
    """Empty if the form holds none. The next page then says why."""
    try:
        return game.kind.answer(request.POST.getlist("label"), task.candidates)
    except NotAnAnswer as error:
        messages.error(request, str(error))
        return ""


def answer_name(game: Game, answer: str) -> str:
    """Empty for no answer, which is not the answer "none"."""
    return answer and game.kind.name(answer)
