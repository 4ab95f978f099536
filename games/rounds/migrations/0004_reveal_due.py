from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('rounds', '0003_idle_rounds'),
    ]

    operations = [
        migrations.AddField(
            model_name='round',
            name='reveal_due',
            field=models.BooleanField(default=False, help_text='It was cut short, and its player has not seen the reveal yet.'),
        ),
    ]
