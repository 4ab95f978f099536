"""Steps that bring a `world` to the state in which a page shows more."""

from django.test import Client

from tests.factories import fill


def add_tasks(world):
    fill(world.game, 8)


def add_example(world):
    examples = world.game.tasks.exclude(truth="").values_list("pk", flat=True)[:2]
    world.game.tasks.filter(pk__in=list(examples)).update(lesson="tutorial")
    add_tasks(world)


def miss_in_audit(world):
    check = world.rows["check"]
    [other] = set(world.game.label_names) - {check.task.label}
    client = Client()
    client.force_login(world.users["superuser"])
    client.post(f"/admin/games/{world.game.pk}/audit/{check.pk}/", {"label": other})
