from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0005_mend_unused_settings'),
        ('datasets', '0003_publication_url'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='report',
            name='report_once',
        ),
        migrations.RenameField(
            model_name='report',
            old_name='kind',
            new_name='name',
        ),
        migrations.RemoveField(
            model_name='export',
            name='done',
        ),
        migrations.RemoveField(
            model_name='export',
            name='state',
        ),
        migrations.RemoveField(
            model_name='export',
            name='total',
        ),
        migrations.AlterField(
            model_name='report',
            name='basis',
            field=models.TextField(help_text='Marks the state of the game that they show.'),
        ),
        migrations.AddConstraint(
            model_name='report',
            constraint=models.UniqueConstraint(fields=('game', 'name'), name='report_once'),
        ),
    ]
