from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.urls import reverse

from games.catalog.commands import DatabaseCommand, find_game, progress_bar
from games.catalog.plurals import counted
from games.datasets.exports import FORMATS, check_choice, export_game
from games.datasets.publishing import published_warning

ALL_FORMATS = list(dict.fromkeys(format for formats in FORMATS.values() for format in formats))
SPELLINGS = {"ndjson": "jsonl", "pq": "parquet"}
# Refused, because a CSV under such a name would mislead whoever opens it.
OTHER_FORMATS = ["json", "tsv", "xls", "xlsx", "ods", "gz", "ttl", "rdf", "xml"]


class Command(DatabaseCommand):
    help = "Write a game's labels, its answers, its links or a bundle of them all to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the game")
        add("--what", choices=FORMATS, help="default: labels, or what only that format can hold")
        add("--format", choices=ALL_FORMATS, help="default: as --out ends, or else csv")
        add("--out", required=True, metavar="FILE", help="replaced if it exists")

    def handle(self, slug: str, what: str, format: str, out: str, **options: Any) -> None:
        game, path = find_game(slug), Path(out).expanduser()
        suffix = path.suffix.lower().removeprefix(".")
        if not format and suffix in (*ALL_FORMATS, *SPELLINGS, *OTHER_FORMATS):
            format = SPELLINGS.get(suffix, suffix)
        what = what or next((what for what in FORMATS if format in FORMATS[what]), "labels")
        try:
            format = check_choice(game, what, format)
            with progress_bar("Writing") as progress:
                written = export_game(game, what, path, format, progress)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror or error}.") from error
        if what == "bundle":
            held = f"a bundle of {counted(written.rows, 'task')}"
        else:
            held = f"{counted(written.rows, 'row')} of {what}"
        self.stdout.write(f"Wrote {held} to {path}.")
        if written.flagged:
            address = reverse("admin:game_review", args=[game.pk])
            self.stdout.write(
                f"Held out {counted(written.flagged, 'flagged task')}. Review "
                f"at {address} on your site, then export again."
            )
        if what == "bundle" and (warning := published_warning(game)):
            address = reverse("admin:game_publishing", args=[game.pk])
            self.stderr.write(f"{warning} Replace or withdraw it at {address} on your site.")
