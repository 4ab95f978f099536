from typing import Any

from django.db import migrations, models


def count_first_release_rounds(apps: Any, schema_editor: Any) -> None:
    apps.get_model("catalog", "Game").objects.update(first_release_rounds=models.F("rounds_closed"))


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='game',
            name='first_release_rounds',
            field=models.IntegerField(default=0, editable=False),
        ),
        migrations.RunPython(count_first_release_rounds, migrations.RunPython.noop),
    ]
