"""A game's controls: how many it has, making more, and those that teach players."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count, QuerySet

from games.aggregation.jobs import recompute_game
from games.aggregation.recompute import store
from games.aggregation.record import Difference
from games.aggregation.scoring import count_progress
from games.catalog.models import Game, locked_game
from games.db.rows import update_rows
from games.design.changes import changing
from games.inference.state import OPEN_POOL, Status, TaskState, expert_pool, promoted_pool
from games.jobs.queue import enqueue
from games.tasks.adding import living_game, recast_tasks, recastable
from games.tasks.models import Task
from games.tasks.showing import lessons


class Stock(NamedTuple):
    name: str
    expert: int
    promoted: int

    @property
    def controls(self) -> int:
        return self.expert + self.promoted


def stock_of(game: Game) -> list[Stock]:
    """For each label, or other pool of answers, the controls that can be dealt."""
    pools, names = [expert_pool, promoted_pool], game.kind.strata_names
    tasks = game.tasks.filter(pool__in=[pool(key) for key in names for pool in pools])
    counts = Counter(dict(tasks.values_list("pool").annotate(Count("pool"))))
    # Lessons are never dealt. They have a query of their own, so that each reads only an index.
    counts.subtract(game.tasks.filter(lesson__gt="").values_list("pool", flat=True))
    return [
        Stock(name, counts[expert_pool(key)], counts[promoted_pool(key)])
        for key, name in names.items()
    ]


def unlabelled(game: Game) -> QuerySet[Task]:
    """Open tasks that may become controls. Play takes the head of the pool, and this the tail."""
    return recastable(game).filter(pool=OPEN_POOL).order_by("-seq")


def set_truth(game: Game, task: Task, key: str) -> bool:
    """Make the task a control, or with no key open again. False if a round has taken it."""
    with changing(game.pk) as game:
        return bool(recast_tasks(game, {task.name: key}))


def make_controls(game: Game, truths: Mapping[str, str]) -> None:
    """Give the named tasks these known answers, even those that players have answered.

    The record then says that they were controls all along, so the game is recomputed.
    """
    recast_tasks(game, truths)
    with living_game(game.pk) as game:
        if not (met := list(game.tasks.filter(name__in=truths, truth=""))):
            return
        # The game's counts leave out expert controls, as they do withdrawn tasks.
        count_progress(game, [(task.status, Status.WITHDRAWN) for task in met])
        revision = game.revise()
        for task in met:
            task.truth, task.revision = truths[task.name], revision
        update_rows(Task, ["truth", "revision"], [(task.pk, task) for task in met])
        in_play = [task for task in met if task.status != Status.WITHDRAWN]
        store(game, [Difference(Task, t.pk, t.state, TaskState.imported(t.truth)) for t in in_play])
        game.touch()
        enqueue(recompute_game, game.pk)


def move_before(game: Game, task_id: int, other_id: int) -> bool:
    """Put one example just before another. False if either has left the tutorial.

    Examples are shown by their number in line. They are never dealt, so they can trade those.
    """
    with locked_game(game.pk) as game:
        places = dict(lessons(game, Task.Lesson.TUTORIAL).values_list("pk", "seq"))
        order = [pk for pk in places if pk != task_id]
        if task_id not in places or other_id not in order:
            return False
        order.insert(order.index(other_id), task_id)
        for pk, seq in zip(order, places.values(), strict=True):
            game.tasks.filter(pk=pk).update(seq=seq)
        game.touch()
    return True


def set_lesson(game_id: int, tasks: QuerySet[Task], lesson: str, **more: str) -> int:
    """Change those of the game's `tasks` that are expert controls, and count them."""
    with changing(game_id) as game:
        game.touch()
        return tasks.filter(game=game).exclude(truth="").update(lesson=lesson, **more)
