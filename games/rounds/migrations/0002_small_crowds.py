from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('rounds', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='card',
            name='recheck',
            field=models.BooleanField(default=False, help_text='A control that is dealt again, as the player has seen them all.'),
        ),
        migrations.AddField(
            model_name='card',
            name='same_device',
            field=models.BooleanField(default=False, help_text='An earlier player on this device gave the task the same answer.'),
        ),
        migrations.AlterField(
            model_name='card',
            name='repeat',
            field=models.SmallIntegerField(default=0, help_text='How often the player had met the task before. Unless the card is a recheck, that was under another name, and the card does not count.'),
        ),
    ]
