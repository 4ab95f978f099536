from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("aggregation", "0003_total_without_withdrawn")]

    operations = [migrations.RenameField("proposal", "kind", "about")]
