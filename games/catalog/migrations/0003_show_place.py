from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0002_small_crowds'),
    ]

    operations = [
        migrations.AddField(
            model_name='game',
            name='show_place',
            field=models.BooleanField(default=False, help_text="Players then see where each picture, recording or text is from, on a map. A place that is a task's only item is always shown.", verbose_name='show places beside other items'),
        ),
    ]
