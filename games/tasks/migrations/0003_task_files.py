from itertools import islice
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from games.tasks.items import stored_files

ROWS_AT_ONCE = 5000


def list_files(apps: Any, schema_editor: Any) -> None:
    Task, TaskFile = apps.get_model("tasks", "Task"), apps.get_model("tasks", "TaskFile")
    tasks = Task.objects.exclude(image="", items={}).values_list("pk", "image", "items")
    files = (
        TaskFile(task_id=pk, name=name)
        for pk, image, items in tasks.iterator(ROWS_AT_ONCE)
        for name in stored_files(image, items)
    )
    while batch := list(islice(files, ROWS_AT_ONCE)):
        TaskFile.objects.bulk_create(batch)
    # PostgreSQL builds no index on a table whose foreign keys are waiting to be checked.
    schema_editor.connection.check_constraints([TaskFile._meta.db_table])


class Migration(migrations.Migration):
    dependencies = [("tasks", "0002_small_crowds")]

    operations = [
        migrations.CreateModel(
            name="TaskFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="tasks.task",
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["name"], name="task_file_name")]},
        ),
        migrations.RunPython(list_files, migrations.RunPython.noop),
    ]
