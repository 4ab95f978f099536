"""Release 0.1.0 checked only the chosen rule's settings. The other's become defaults if broken."""

from typing import Any

from django.db import migrations
from django.db.models import Q

WORKING = {
    "adaptive": {
        "alpha": Q(alpha__gte=0, alpha__lt=float("inf")),
        "delta": Q(delta__gte=0.001, delta__lte=1),
        "threshold": Q(threshold__gte=0, threshold__lt=1 - 1e-09),
        "decrement": Q(decrement__gte=0, decrement__lte=1),
    },
    "paper": {"certainty": Q(certainty__gte=0.7, certainty__lte=0.9999)},
}


def mend(apps: Any, schema_editor: Any) -> None:
    Game = apps.get_model("catalog", "Game")
    for chosen_rule, unused in WORKING.items():
        for name, works in unused.items():
            broken = Game.objects.filter(~works, rule_name=chosen_rule)
            broken.update(**{name: Game._meta.get_field(name).default})


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_former_slug")]
    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
