"""The games that benchmarks.kinds plays. They differ only in their kind of question."""

from django.core.management import call_command

from benchmarks.content import LABELS, task_text
from games.catalog.models import Game
from games.inference.rules.paper import steps_for
from games.tasks.adding import add_tasks
from games.tasks.models import Task

TASKS, CONTROLS = 1000, 60


def build(kind_name: str) -> list[list[str]]:
    """Returns the form values of each right answer. A task's text gives the index of its own."""
    game = Game.objects.create(
        name=kind_name, slug=kind_name, kind_name=kind_name, state="open", min_seconds=0,
        **steps_for(2),
    )  # fmt: skip
    for name in LABELS if game.kind.fewest_labels else []:
        game.labels.create(name=name)
    kind = game.kind
    candidates = LABELS if kind.per_task else []
    answers = [kind.read(name, candidates) for name in LABELS]

    def task(number: int) -> Task:
        right = number % len(answers)
        truth = answers[right] if number < CONTROLS else ""
        text = task_text(str(right), number)
        return Task(name=f"t{number}", text=text, truth=truth, candidates=candidates)

    add_tasks(game, [task(number) for number in range(CONTROLS + TASKS)])
    return [kind.given(answer) for answer in answers]


def solved() -> dict[str, int]:
    call_command("verify")  # what was measured were sound games
    return dict(Game.objects.values_list("slug", "tasks_solved"))
