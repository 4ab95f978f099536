from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error

from games.catalog.commands import GwapCommand
from gwap.backups.archive import BackupError
from gwap.backups.saving import back_up


class Command(GwapCommand):  # It never migrates, because a backup is made before an upgrade.
    help = "Write the database, the stored files and the secret key to one file. Play can go on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as site.tar")

    def handle(self, file: Path, **options: Any) -> None:
        try:
            counts, foreign = back_up(file)
        except (BackupError, OSError, Error) as error:
            raise CommandError(f"{file} was not written. {error}") from error
        if foreign:
            self.stderr.write(f"Left out, as no installed app migrates them: {', '.join(foreign)}")
        size = file.stat().st_size / 1e6
        self.stdout.write(
            f"Wrote {counts['rows']:,} rows and {counts['files']:,} files, {size:,.1f} MB in all."
        )
