from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('rounds', '0004_reveal_due'),
    ]

    operations = [
        migrations.AlterField(
            model_name='card',
            name='outcome',
            field=models.CharField(choices=[('unanswered', 'unanswered'), ('answered', 'answered'), ('skipped', 'skipped'), ('flagged', 'flagged'), ('broken', 'broken'), ('withdrawn', 'withdrawn')], default='unanswered', max_length=10),
        ),
    ]
