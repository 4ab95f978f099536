from typing import Any

from django.db import migrations, models
from django.db.models import Exists, F, OuterRef


def mark_past_play(apps: Any, schema_editor: Any) -> None:
    """Until now an answer was right if it equalled its task's label."""
    rounds, cards, tasks = (
        apps.get_model(name).objects.using(schema_editor.connection.alias)
        for name in ("rounds.Round", "rounds.Card", "tasks.Task")
    )
    # An excluded player's round has no errors, and yet no weight.
    weighed = rounds.alias(total=F("errors") + F("reliability")).filter(total__gt=0)
    weighed.filter(hasty=False).update(counts=True)
    cards.filter(repeat__gt=0, recheck=False).update(duplicate=True)
    solved = tasks.filter(pk=OuterRef("task"), status="solved")
    closed = rounds.filter(pk=OuterRef("round"), number__isnull=False)
    judged = cards.filter(Exists(solved), Exists(closed)).exclude(label="")
    judged.update(right=Exists(solved.filter(label=OuterRef("label"))))


class Migration(migrations.Migration):

    dependencies = [
        ('rounds', '0005_withdrawn_outcome'),
        ('tasks', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='card',
            name='duplicate',
            field=models.BooleanField(default=False, help_text='The player had met the task under another name, so this card does not count.'),
        ),
        migrations.AddField(
            model_name='card',
            name='right',
            field=models.BooleanField(help_text='Known once its round has closed and its task is solved.', null=True),
        ),
        migrations.AddField(
            model_name='round',
            name='counts',
            field=models.BooleanField(default=False, help_text='It has closed, was not too fast, and its player is not excluded.'),
        ),
        migrations.AlterField(
            model_name='card',
            name='repeat',
            field=models.SmallIntegerField(default=0, help_text='How often the player had met the task before.'),
        ),
        migrations.RunPython(mark_past_play, migrations.RunPython.noop),
    ]
