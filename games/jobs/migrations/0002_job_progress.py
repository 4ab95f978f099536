from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='job',
            name='done',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='job',
            name='step',
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name='job',
            name='total',
            field=models.IntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='job',
            name='outages',
            field=models.IntegerField(default=0, help_text='Tries that failed in an outage.'),
        ),
    ]
