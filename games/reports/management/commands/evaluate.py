from typing import Any

from django.core.management import CommandError, CommandParser

from games.catalog.commands import DatabaseCommand, find_game
from games.evaluation.report import describe
from games.reports.evaluation import NOT_COVERED, evaluate_game


class Command(DatabaseCommand):
    help = "Compare a game's answers and labels with those of ex-post methods, as the paper does."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the game")
        parser.add_argument(
            "--agreeing",
            type=int,
            metavar="P",
            help="Eq. 4's p; default: that of the game's delta and threshold",
        )

    def handle(self, slug: str, agreeing: int | None, **options: Any) -> None:
        if agreeing is not None and agreeing < 1:
            raise CommandError("--agreeing must be 1 or more.")
        if not (game := find_game(slug)).kind.one_of_a_list:
            raise CommandError(NOT_COVERED)
        self.stdout.write(describe(evaluate_game(game, agreeing)))
