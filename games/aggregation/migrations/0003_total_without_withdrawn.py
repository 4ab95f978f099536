from typing import Any

from django.db import migrations


def leave_out_withdrawn_tasks(apps: Any, schema_editor: Any) -> None:
    games, tasks = apps.get_model("catalog", "Game"), apps.get_model("tasks", "Task")
    database = schema_editor.connection.alias
    to_solve = tasks.objects.using(database).filter(truth="").exclude(status="withdrawn")
    for pk in list(games.objects.using(database).values_list("pk", flat=True)):
        total = to_solve.filter(game=pk).count()
        games.objects.using(database).filter(pk=pk).update(tasks_total=total)


class Migration(migrations.Migration):
    dependencies = [("aggregation", "0002_small_crowds")]

    operations = [migrations.RunPython(leave_out_withdrawn_tasks, migrations.RunPython.noop)]
