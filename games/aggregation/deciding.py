from django.core.exceptions import ValidationError

from games.aggregation.models import Decision
from games.aggregation.rebuilding import Difference
from games.aggregation.recomputing import store
from games.catalog.database import locked_game
from games.inference.deciding import Verb, decided
from games.tasks.models import Task


def decide(task: Task, verb: Verb, label: str = "") -> Decision:
    """Set the task's label, reopen it with no scores, or withdraw it. Its answers are kept."""
    with locked_game(task.game_id) as game:
        task.refresh_from_db()
        if verb == Verb.LABEL and not game.kind.accepts(label, task.candidates):
            raise ValidationError("That is not an answer to this task.")
        if task.truth and verb == Verb.LABEL and label != task.truth:
            raise ValidationError(
                "Past rounds were graded on this control. A designer must correct it."
            )
        state = decided(game.kind, task.state, task.truth, verb, label)
        store(game, [Difference(Task, task.pk, task.state, state)])
        task.refresh_from_db()
        return game.decisions.create(
            task=task, verb=verb, label=label, after_round=game.rounds_closed
        )
