from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('players', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='participant',
            name='guessing',
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name='participant',
            name='usual_error_rate',
            field=models.FloatField(null=True),
        ),
    ]
