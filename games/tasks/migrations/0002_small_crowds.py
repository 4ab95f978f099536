from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tasks', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='task',
            name='accepted',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='task',
            name='same_device_votes',
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name='task',
            name='review',
            field=models.CharField(blank=True, choices=[('answer cap', 'answer cap'), ('unanswerable', 'unanswerable'), ('doubtful control', 'doubtful control'), ('one device', 'one device'), ('no leading label', 'no leading label')], max_length=20),
        ),
    ]
