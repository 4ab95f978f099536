from typing import Any

from django.db import migrations, models


def describe_old_bundles(apps: Any, schema_editor: Any) -> None:
    """They left out only the tasks that were withdrawn when they were written."""
    for bundle in apps.get_model("datasets", "Export").objects.filter(what="bundle", state="done"):
        earlier = bundle.game.decisions.filter(made_at__lte=bundle.finished_at).exclude(verb="keep")
        last_verbs = dict(earlier.order_by("pk").values_list("task", "verb"))
        bundle.left_out = [task for task, verb in last_verbs.items() if verb == "withdraw"]
        bundle.last_task = bundle.game.tasks.aggregate(last=models.Max("pk", default=0))["last"]
        bundle.save(update_fields=["left_out", "last_task"])


class Migration(migrations.Migration):

    dependencies = [
        ("aggregation", "0001_initial"),
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="export",
            name="flagged",
            field=models.IntegerField(default=0, help_text="Tasks held out of a bundle because their flags awaited review."),
        ),
        migrations.AddField(
            model_name="export",
            name="last_task",
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="export",
            name="left_out",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.RunPython(describe_old_bundles, migrations.RunPython.noop),
    ]
