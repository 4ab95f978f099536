from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("players", "0002_small_crowds"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="alias",
            field=models.CharField(
                blank=True,
                help_text="Replaces their name on this game's leaderboards.",
                max_length=50,
            ),
        ),
    ]
