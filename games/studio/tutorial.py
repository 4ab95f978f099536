"""The order of a game's tutorial."""

from games.catalog.database import locked_game
from games.catalog.models import Game
from games.tasks.models import Task
from games.tasks.showing import lessons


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
