"""The paper's evaluation of a live game."""

from django.db.models import QuerySet

from games.catalog.models import Game
from games.datasets.answers import answer_rows
from games.db.transactions import snapshot
from games.evaluation.log import Answer
from games.evaluation.report import Evaluation
from games.inference.rules.paper import PaperRule
from games.inference.state import Status
from games.tasks.models import Task

NOT_COVERED = (
    "The paper's Tables 1 and 2 do not apply to this game: its Eq. 4 and its ex-post methods "
    "need each answer to be one label from a list that all tasks share."
)


def evaluate_game(game: Game, agreeing: int | None = None) -> Evaluation:
    """Evaluate the tasks that players have solved or disputed, as they are at this moment.

    Excluded players' answers are left out.
    """
    # This is imported here because it loads numpy, which would slow the start of every command.
    from games.evaluation.expost import evaluate  # noqa: PLC0415

    with snapshot():
        game = Game.objects.get(pk=game.pk)
        names = game.label_names
        rows = finished_tasks(game).values_list("name", "label")
        labels = {task: names[label] for task, label in rows}
        answers, controls = [], 0
        for task, worker, label, _, control, *_ in answer_rows(game):
            if control:
                controls += 1
            else:
                answers.append(Answer(str(task), str(worker), str(label)))
    agreeing = agreeing or default_agreeing(game)
    return evaluate(answers, labels, agreeing, controls, len(names))


def finished_tasks(game: Game) -> QuerySet[Task]:
    """The tasks whose label, or best guess, is the players' and not a designer's."""
    finished = game.tasks.filter(status__in=[Status.SOLVED, Status.DISPUTED])
    return finished.filter(truth="", decided=False).exclude(label="")


def default_agreeing(game: Game) -> int:
    """Under either rule, Eq. 4's p is that of the game's `paper` settings."""
    return PaperRule(delta=game.delta, threshold=game.threshold).agreeing
