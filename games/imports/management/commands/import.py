import re
import sys
from argparse import BooleanOptionalAction
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.db.models import Count

from games.aggregation.jobs import finish_recompute
from games.catalog.commands import DatabaseCommand, progress_bar, split_list
from games.catalog.models import Game
from games.catalog.plurals import counted
from games.design.changes import check_settings, obstacles, open_game
from games.design.settings_file import PRESETS, Settings, in_sentences, read_settings
from games.imports.formats import read_source
from games.imports.known_answers import labels_of
from games.imports.planning import Plan, plan_import
from games.imports.sources import READING_OPTIONS, Options, Source, roles
from games.imports.storing import Result, run_import, settings_of
from games.inference.questions import QUESTIONS
from games.tables.errors import SourceError

# These are control characters, text direction overrides, and a file name's undecodable bytes.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
ALL_CONTROLS = (
    "Every task is a control, so players have nothing to solve. Run this again with --controls N "
    "to keep N controls for each label and open the rest, or import tasks with no known label."
)


class Command(DatabaseCommand):
    help = "Import tasks from a table, a folder of files or a ZIP. Safe to run again."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the game, which is made if it is new")
        add("source", type=Path, help="a table, such as CSV, XLSX or JSON, a folder or a ZIP")
        add("--labels", default="", metavar="a,b,c", help="the labels; default: the known answers")
        add(
            "--controls", type=int, metavar="N", help="keep N controls per label, and open the rest"
        )
        add("--open", action="store_true", help="open the game to players afterwards")
        add("--dry-run", action="store_true", help="check everything and store nothing")
        add("--update", action="store_true", help="apply new known answers and changed columns")
        add("--name", help="the game's name")
        add("--question", help="the question on every card")
        add("--kind", choices=QUESTIONS, help="what players answer with; default: single")
        add("--show", metavar="COLUMN,...", help="imported columns that players see on the card")
        add(
            "--show-place",
            action=BooleanOptionalAction,
            help="whether players see a place beside another item; in a new game they do not",
        )
        add("--preset", metavar="NAME_OR_FILE", help=f"a TOML file, or one of {', '.join(PRESETS)}")
        add("--encoding", help="of a table or a ZIP's names, such as cp1251; default: detected")
        add("--sheet", default="", help="a workbook's sheet; default: the first with the columns")
        add("--table", default="", help="a table in the folder or ZIP, 'all' or 'none'")
        add("--header-row", type=int, metavar="N", help="the header's row, or 0 if there is none")
        add("--row-numbers", action="store_true", help="use the rows' numbers as ids")
        add("--folder-labels", action=BooleanOptionalAction, help="whether folders are labels")
        add("--other-files", action="store_true", help="also add the files that no row names")
        add("--link", action="store_true", help="link to image addresses; do not download them")
        for role in roles():
            add(f"--{role}-column", metavar="NAME", help=f"the column to use as '{role}'")

    def handle(self, slug: str, source: Path, dry_run: bool, **options: Any) -> None:
        if (options["controls"] or 0) < 0:
            raise CommandError("--controls must be 0 or more.")
        name = re.sub("[-_]", " ", slug).strip().capitalize() or slug
        game = Game.objects.filter(slug=printable(slug)).first() or Game(slug=slug, name=name)
        before = settings_of(game)
        settings = apply_options(game, options)
        changed = [key for key, value in settings_of(game).items() if value != before[key]]
        labels = split_list(options["labels"]) or settings.labels
        chosen = {role: options[f"{role}_column".replace("-", "_")] for role in roles()}
        columns = {role: name for role, name in chosen.items() if name is not None}
        given = {name: options[name] for name in READING_OPTIONS}
        how = Options(columns, **given, needs_candidates=game.kind.per_task)
        try:
            with progress_bar("Reading") as progress:
                read = read_source(Path(source), [*labels_of(game), *labels], how)
                if options["show"]:
                    check_shown(game, read)
                plan = plan_import(
                    game, read, labels, options["controls"], progress, options["update"]
                )
                plan.changed_settings = changed
                result = run_import(plan, dry_run, progress)
                if result.made_controls and not dry_run:
                    finish_recompute(plan.game.pk)  # No server may be running to do it.
        except SourceError as error:
            raise CommandError(printable(str(error))) from None
        except Game.DoesNotExist:
            raise CommandError(f"The game {slug} was deleted during the import.") from None
        except OSError as error:
            raise CommandError(f"Cannot store files: {error}. Run this again to go on.") from None
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run this again to go on.", returncode=130) from None

        is_usable = result.added or result.skipped or result.updated
        if is_usable and not dry_run:  # This comes first, in case nobody reads the output.
            if not options["labels"]:
                settings.save_labels(plan.game)  # This stores their descriptions and order.
            if options["open"] and not obstacles(plan.game):
                open_game(plan.game)

        for problem in sorted(read.problems):
            self.stderr.write(printable(f"Rejected {problem.describe(read.unit)}"))
        if not is_usable:
            cause = "could be imported" if read.problems else "to import: it has no row or image"
            sentences = [f"Nothing in {source} {cause}.", *map(str, read.notes)]
            raise CommandError("\n".join(map(printable, sentences)))
        for line in summary(plan, result, dry_run):
            self.stdout.write(printable(line))
        if not dry_run:
            self.say_what_is_next(plan.game, options["open"])
        elif not (result.opened or result.recast or game.tasks_total):
            self.stdout.write(ALL_CONTROLS)

    def say_what_is_next(self, game: Game, opening: bool) -> None:
        if reasons := obstacles(game):
            advice = "" if game.tasks_total else f"\n{ALL_CONTROLS}"
            message = f"The game cannot be played yet. {' '.join(reasons)}{advice}"
            if opening:
                raise CommandError(f"The tasks are stored. {message}")
            self.stdout.write(message)
            return
        if game.state != Game.State.OPEN:
            self.stdout.write("To open the game, run this again with --open, or use the admin.")
        self.stdout.write(
            f"{'The game is open. Run' if game.state == Game.State.OPEN else 'Then run'} "
            f"`gwap serve` and play at http://127.0.0.1:8000/games/{game.slug}/"
        )


def apply_options(game: Game, options: dict[str, Any]) -> Settings:
    """Apply the preset to the game, and then the options. The game is checked but not saved."""
    given = {"name": options["name"], "question": options["question"], "kind_name": options["kind"]}
    values = {name: value for name, value in given.items() if value}
    if options["show"] is not None:
        values["shown_columns"] = split_list(options["show"])
    if options["show_place"] is not None:
        values["show_place"] = options["show_place"]
    try:
        settings = read_settings(options["preset"]) if options["preset"] else Settings({}, [])
        replace(settings, values=settings.values | values).apply(game)
        game.clean_fields()
        if game.pk:
            check_settings(Game.objects.get(pk=game.pk), game)
    except ValidationError as error:
        raise CommandError(printable(" ".join(in_sentences(error)))) from None
    return settings


def check_shown(game: Game, source: Source) -> None:
    known = [*dict.fromkeys([*game.columns, *source.columns])]
    if missing := [name for name in game.shown_columns if name not in known]:
        offered = [c for c in known if c not in source.hidden_columns and not game.hides(c)]
        listed = ", ".join(offered) or "none"
        raise SourceError(f"There is no column {missing[0]!r} to show. Choose from: {listed}.")


def summary(plan: Plan, result: Result, dry_run: bool) -> Iterator[str]:
    game, source, has_labels = plan.game, plan.source, plan.game.kind.fewest_labels
    if source.encoding not in ("", "ascii"):  # Plain ASCII leaves no room for a wrong guess.
        yield f"Read the table with the text encoding {source.encoding.replace('_', '-')}."
    yield (
        f"{'Would add' if dry_run else 'Added'} {counted(result.added, 'task')} to {game.slug}: "
        f"{result.opened:,} for players to solve, and "
        f"{counted(result.controls, 'control')} with a known answer."
    )
    rejected = len(source.problems)
    yield f"Skipped {result.skipped:,} that the game already has. Rejected {rejected:,}."
    if result.updated:
        yield (
            f"{'Would update' if dry_run else 'Updated'} {counted(result.updated, 'task')}, "
            f"making {counted(result.made_controls, 'new control')}."
        )
        yield from plan.changes() if dry_run else ()
    if result.recast:
        verb, tasks = "Would switch" if dry_run else "Switched", counted(result.recast, "task")
        yield f"{verb} {tasks} from control to open, or from open to control."
    if dry_run:
        if has_labels:
            yield f"Labels: {', '.join(plan.labels.values()) or 'none'}."
        yield "This was a dry run: nothing was stored."
    elif has_labels and not game.label_names:
        yield "The game has no labels: run this again with --labels a,b,c."
    else:
        yield from describe_controls(game)
    if source.link:
        yield "Players can see a linked image's address: it must not give a label away."
    yield from map(str, source.notes)


def describe_controls(game: Game) -> Iterator[str]:
    counts = dict(game.tasks.exclude(truth="").values_list("truth").annotate(Count("pk")))
    if (kind := game.kind).fewest_labels:
        by_label = Counter[str]()
        for answer, count in counts.items():
            by_label.update(dict.fromkeys(kind.labels_in(answer), count))
        names = game.label_names.items()
        listed = (f"{name} ({counted(by_label[key], 'control')})" for key, name in names)
        yield f"Labels: {', '.join(listed)}."
    if counts and game.controls_per_round and game.rule.repeats_controls:
        rounds = counted(ceil(sum(counts.values()) / game.controls_per_round), "round")
        yield f"A player will have seen every control after about {rounds}, and then gets repeats."


def printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    text = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return text.encode(encoding, "backslashreplace").decode(encoding)
