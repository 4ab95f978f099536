import games.catalog.models
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0005_mend_unused_settings'),
    ]

    operations = [
        migrations.AddField(
            model_name='game',
            name='extra_settings',
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name='game',
            name='answer_cap',
            field=models.PositiveSmallIntegerField(blank=True, default=None, help_text='A task still open after this many answers is disputed. If empty, the rule chooses.', null=True),
        ),
        migrations.AlterField(
            model_name='game',
            name='blocked_words',
            field=models.TextField(blank=True, default='', help_text='Players cannot give these. One a line.'),
        ),
        migrations.AlterField(
            model_name='game',
            name='kind_name',
            field=models.CharField(choices=games.catalog.models.question_kinds, default='single', max_length=50, verbose_name='players answer with'),
        ),
        migrations.AlterField(
            model_name='game',
            name='max_length',
            field=models.PositiveSmallIntegerField(default=40, help_text='In characters.', verbose_name='longest word'),
        ),
        migrations.AlterField(
            model_name='game',
            name='round_size',
            field=models.PositiveSmallIntegerField(default=6, help_text='Cards in a round, controls included.'),
        ),
        migrations.AlterField(
            model_name='game',
            name='rule_name',
            field=models.CharField(choices=games.catalog.models.rule_names, default='paper', max_length=50, verbose_name='rule'),
        ),
    ]
