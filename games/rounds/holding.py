from collections.abc import Sequence

from games.catalog.statements import execute, placeholders


def count_out(task_ids: Sequence[int], more: int) -> None:
    """Keep each task's count of the open rounds that hold it. Idle ones do not."""
    if task_ids:
        places = placeholders(task_ids)
        execute(f'UPDATE tasks_task SET "out" = "out" + %s WHERE id IN ({places})', more, *task_ids)
