
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('studio', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('page', models.CharField(max_length=64, unique=True)),
                ('content', models.CharField(max_length=64)),
                ('location', models.TextField(blank=True)),
                ('status', models.PositiveSmallIntegerField(null=True)),
                ('sent_at', models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
    ]
