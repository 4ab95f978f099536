from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.core.management import CommandError
from django.db.models import Count, Q

from games.aggregation.jobs import recompute_game
from games.aggregation.record import Ids, Rebuild
from games.catalog.commands import DatabaseCommand, find_game
from games.catalog.models import Game
from games.db.transactions import snapshot
from games.inference.state import Status, Weighing
from games.jobs.status import status_of
from games.rewards.verification import comparisons
from games.rounds.models import Card
from games.tasks.models import Task

SHOWN = 20


class Command(DatabaseCommand):
    help = "Rebuild every score, label and point from the record, and report what is stored wrong."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every game")

    def handle(self, slugs: list[str], **options: Any) -> None:
        total = 0
        for game in [find_game(slug) for slug in slugs] or Game.objects.all():
            with snapshot():
                game.refresh_from_db()
                found = differences(game)
                shown = list(islice(found, SHOWN))
                count = len(shown) + sum(1 for _ in found)
                pending = status_of(recompute_game, game.pk).unfinished
            result = f"{count:,} differences" if count else "no difference"
            self.stdout.write(f"{game.slug}: {game.rounds_closed:,} rounds replayed, {result}")
            for line in shown:
                self.stdout.write(f"  {line}")
            if count and pending:
                self.stdout.write("  A recompute of this game has not finished yet.")
            total += count
        if total:
            raise CommandError("What is stored differs from the record.")


def differences(game: Game) -> Iterator[str]:
    rebuild = Rebuild(game)
    rebuild.catch_up(game.rounds_closed)
    for model, pk, stored, rebuilt in rebuild.differences(Ids.of(game)):
        name = repr(Task.objects.get(pk=pk).name) if model is Task else pk
        yield from compare(f"{model._meta.verbose_name} {name}", fields(stored), fields(rebuilt))

    for comparison in comparisons(game):
        yield from compare(*comparison)

    cards = Card.objects.filter(round__game=game, round__holds_tasks=True)
    held = cards.filter(round__number=None, control=False).values_list("task__name")
    out = dict(game.tasks.exclude(out=0).values_list("name", "out"))
    expected = dict.fromkeys(out, 0) | dict(held.annotate(Count("pk")))
    for name, count in expected.items():
        yield from compare(f"task {name!r}", {"out": out.get(name, 0)}, {"out": count})

    counts = game.tasks.filter(truth="").aggregate(
        tasks_total=Count("pk", ~Q(status=Status.WITHDRAWN)),
        tasks_open=Count("pk", Q(status=Status.OPEN)),
        tasks_solved=Count("pk", Q(status=Status.SOLVED)),
    )
    yield from compare("game", vars(game), counts)


def fields(state: Any) -> dict[str, Any]:
    return dict(state._asdict() if isinstance(state, Weighing) else asdict(state))


def compare(what: str, stored: dict[str, Any], rebuilt: dict[str, Any]) -> Iterator[str]:
    for name, value in rebuilt.items():
        if stored[name] != value:
            yield f"{what}: {name} is {stored[name]}, and the record gives {value}"
