from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tasks', '0004_keep_shown_places'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='upload',
            name='done',
        ),
        migrations.RemoveField(
            model_name='upload',
            name='step',
        ),
        migrations.RemoveField(
            model_name='upload',
            name='total',
        ),
        migrations.AlterField(
            model_name='upload',
            name='turn',
            field=models.IntegerField(default=0, help_text='Rises with each preview or import asked for.'),
        ),
    ]
