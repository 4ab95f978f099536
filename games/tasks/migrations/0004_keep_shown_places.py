from typing import Any

from django.db import migrations


def keep_shown_places(apps: Any, schema_editor: Any) -> None:
    """A game that has been showing a place beside another item goes on showing it."""
    for game in apps.get_model("catalog", "Game").objects.all():
        if "place" not in game.item_kinds:
            continue
        placed = game.tasks.filter(items__has_key="place").values_list("text", "image", "items")
        if any(text or image or len(items) > 1 for text, image, items in placed.iterator()):
            game.show_place = True
            game.save(update_fields=["show_place"])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_show_place"), ("tasks", "0003_task_files")]

    operations = [migrations.RunPython(keep_shown_places, migrations.RunPython.noop)]
