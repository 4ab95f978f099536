"""What gwap's commands start with."""

import csv
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.files import locks
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from games.catalog.models import Game
from games.inference.settings import NotInstalled


class GwapCommand(BaseCommand):
    requires_system_checks = []
    # Django's common options still work, but would fill most of the help.
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }


class DatabaseCommand(GwapCommand):
    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            prepare_database()
        except OperationalError as error:
            raise CommandError(f"Cannot use the database: {error}") from error
        try:
            return super().execute(*args, **options)
        except NotInstalled as error:
            raise CommandError(error) from None


def prepare_database() -> None:
    """Create or upgrade the default database. A shared one is its operator's to migrate."""
    with (settings.DATA_DIR / "migrate.lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)  # Two commands may start together on an empty folder.
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor != "sqlite":
            raise CommandError("The database is not up to date. Run `gwap migrate` first.")
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def progress_bar(step: str) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes the step, how many are done, and the total."""
    # These are imported here because loading them would slow the start of every command.
    from rich.console import Console  # noqa: PLC0415
    from rich.progress import MofNCompleteColumn, Progress  # noqa: PLC0415

    console, columns = Console(stderr=True), [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task(step, total=None)
        yield lambda step, done, total: bars.update(
            bar, description=step, completed=done, total=total
        )


def find_game(slug: str) -> Game:
    try:
        return Game.objects.get(slug=slug)
    except Game.DoesNotExist:
        slugs = ", ".join(Game.objects.values_list("slug", flat=True)) or "none yet"
        raise CommandError(f"There is no game {slug!r}. Games here: {slugs}.") from None


def split_list(text: str) -> list[str]:
    """The entries of an option such as a,b,"c, d"."""
    cells = next(csv.reader([" ".join(text.split())], skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other devices connect")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")


def site_address(host: str, port: int) -> str:
    """Where a browser on this machine finds the site."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
