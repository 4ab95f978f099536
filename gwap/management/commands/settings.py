from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser

from games.catalog.commands import DatabaseCommand, find_game
from games.catalog.models import Game
from games.design.settings_file import (
    PRESETS,
    dump_settings,
    in_sentences,
    load_settings,
    read_settings,
)


class Command(DatabaseCommand):
    help = "Print a game's settings and labels as TOML, save them to a file, or load them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the game")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--save", metavar="FILE", help="replaced if it exists")
        either.add_argument("--load", metavar="FILE_OR_PRESET", help=", ".join(PRESETS))

    def handle(self, slug: str, save: str | None, load: str | None, **options: Any) -> None:
        game = find_game(slug)
        if load is not None:
            self.load(game, load)
        elif save is not None:
            try:
                Path(save).expanduser().write_text(dump_settings(game), "utf-8")
            except OSError as error:
                raise CommandError(f"Cannot write {save}: {error.strerror}.") from error
            self.stdout.write(f"Saved the settings of {slug} to {save}.")
        else:
            self.stdout.write(dump_settings(game))

    def load(self, game: Game, source: str) -> None:
        try:
            changed = load_settings(game, read_settings(source))
        except ValidationError as error:
            raise CommandError("\n".join(["Nothing was changed.", *in_sentences(error)])) from None
        self.stdout.write(f"Loaded {source}. Changed: {', '.join(changed) or 'nothing'}.")
