"""Writing one of a game's files from one snapshot."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Max

from games.aggregation.jobs import finish_recompute
from games.catalog.models import Game
from games.datasets.answers import answers_table, last_round
from games.datasets.bundle_tables import UNFIT, flagged_tasks
from games.datasets.bundles import bundle_steps, write_bundle
from games.datasets.labels import Tick, item_kinds, labels_table
from games.datasets.links import links_table, write_linked_data
from games.datasets.models import Publication
from games.datasets.publishing import basis_of
from games.db.transactions import snapshot
from games.files.disk import replacing
from games.jobs.status import Progress, report_progress
from games.tables.writing import WRITERS
from games.tasks.places import Place

TABULAR = ["csv", "jsonl", "parquet"]
FORMATS = {  # `choices_of` says which of these a game has.
    "labels": [*TABULAR, "geojson"],
    "answers": TABULAR,
    "links": [*TABULAR, "jsonld"],
    "bundle": ["zip"],
}


class Written(NamedTuple):
    rows: int
    # Only a bundle has these. Export has a field for each.
    basis: str = ""
    flagged: int = 0
    last_task: int = 0
    left_out: Sequence[int] = ()


def choices_of(game: Game) -> dict[str, list[str]]:
    """What the game can export, and in which formats. The first format is the default."""
    choices = {what: list(formats) for what, formats in FORMATS.items()}
    if not any(isinstance(kind, Place) for kind in item_kinds(game)):
        choices["labels"].remove("geojson")
    if not game.kind.has_links:
        del choices["links"]
    return choices


def check_choice(game: Game, what: str, format: str = "") -> str:
    """Returns the format, or the default one. Raises ValidationError, keyed by field."""
    choices = choices_of(game)
    if what not in choices:
        problem = f"{game.slug} has no {what}. Choose from: {', '.join(choices)}."
        raise ValidationError({"what": problem})
    if format and format not in choices[what]:
        why = ": it has no places" if format in FORMATS[what] else ""
        problem = f"Cannot write the {what} of {game.slug} as {format}{why}."
        raise ValidationError({"format": f"{problem} Formats: {', '.join(choices[what])}."})
    return format or choices[what][0]


def export_game(
    game: Game, what: str, path: Path, format: str = "csv", progress: Progress = report_progress
) -> Written:
    """Write the game as it is at this moment. On a failure, what was at `path` stays.

    `progress` is called in the snapshot, so it cannot write to the database.
    """
    finish_recompute(game.pk)
    with replacing(path) as partial, snapshot():
        # Its labels and columns must come from the snapshot too.
        game = Game.objects.get(pk=game.pk)
        tasks = game.tasks.all()
        if what == "bundle":
            publication = Publication.of(game)
            tick = ticker(progress, bundle_steps(publication))
            return Written(
                rows=write_bundle(publication, partial, tick),
                basis=basis_of(publication),
                flagged=flagged_tasks(game).count(),
                last_task=tasks.aggregate(last=Max("pk", default=0))["last"],
                left_out=list(tasks.filter(UNFIT).values_list("pk", flat=True)),
            )
        if what == "answers":
            table = answers_table(game, tick=ticker(progress, last_round(game)))
        elif format == "jsonld":
            return Written(write_linked_data(game, tasks, partial, ticker(progress, tasks.count())))
        else:
            table_of = labels_table if what == "labels" else links_table
            table = table_of(game, tasks, ticker(progress, tasks.count()))
        return Written(WRITERS[format](table, partial))


def ticker(progress: Progress, total: int) -> Tick:
    done = 0

    def tick(steps: int) -> None:
        nonlocal done
        done += steps
        progress("Writing", done, total)

    tick(0)
    return tick
