"""What `gwap replay` and `gwap simulate` share. Neither uses the database."""

import gc
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from games.catalog.commands import GwapCommand
from games.evaluation.options import OptionError
from games.evaluation.results import FILES, Results, write_results
from games.evaluation.summary import summary
from games.tables.errors import SourceError


class PlayingCommand(GwapCommand):
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        gc.disable()  # The collector would walk the growing history again and again.
        try:
            return super().execute(*args, **options)
        except (OptionError, SourceError) as error:
            raise CommandError(error) from None
        finally:
            gc.enable()

    def report(
        self, results: Results, truth: Mapping[str, str], agreeing: int, out: Path | None
    ) -> None:
        if out:
            try:
                write_results(results, out)
            except OSError as error:
                raise CommandError(f"Cannot write to {out}: {error.strerror or error}.") from None
            self.stdout.write(f"Wrote {' and '.join(FILES)} to {out}.")
        self.stdout.write("\n".join(["", *summary(results, truth, agreeing)]))
