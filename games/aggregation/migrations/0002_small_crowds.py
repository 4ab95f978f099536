from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('aggregation', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='decision',
            name='verb',
            field=models.CharField(choices=[('label', 'label'), ('reopen', 'reopen'), ('withdraw', 'withdraw'), ('keep', 'keep'), ('accept', 'accept')], max_length=10),
        ),
    ]
