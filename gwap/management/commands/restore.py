from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error

from games.catalog.commands import GwapCommand
from gwap.backups.archive import BackupError
from gwap.backups.restoring import restore


class Command(GwapCommand):
    help = "Fill an empty site from a backup, on either database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="written by `gwap backup`")
        parser.add_argument(
            "--keep-secret",
            action="store_true",
            help="keep this site's secret key, which ends sessions and changes workers' pseudonyms",
        )

    def handle(self, file: Path, keep_secret: bool, **options: Any) -> None:
        try:
            counts = restore(file, keep_secret)
        except BackupError as error:
            raise CommandError(error) from error
        except (OSError, Error) as error:
            raise CommandError(f"Cannot restore {file}: {error}") from error
        self.stdout.write(f"Restored {counts['rows']:,} rows and {counts['files']:,} files.")
