from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('rounds', '0002_small_crowds'),
    ]

    operations = [
        migrations.AddField(
            model_name='round',
            name='holds_tasks',
            field=models.BooleanField(default=True, help_text='Whether, while it is open, its tasks count as out with a player.'),
        ),
    ]
