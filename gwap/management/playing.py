"""The options and the report that `gwap replay` and `gwap simulate` share."""

import gc
from argparse import ArgumentParser, BooleanOptionalAction
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from django.core.management import CommandError

from games.catalog.commands import GwapCommand
from games.catalog.models import MAX_LABELS
from games.evaluation.expost import evaluate
from games.evaluation.log import Answer
from games.evaluation.report import describe
from games.evaluation.results import CONTROL, FILES, FLAGS, LabelRow, Results, write_results
from games.inference.rules import RULES, Rule
from games.inference.rules.paper import PaperRule, steps_for
from games.inference.settings import Setting
from games.inference.state import Status
from games.tables.errors import SourceError

MAX_AGREEING = 100


class PlayingCommand(GwapCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rule", choices=RULES, default="paper", help="default: %(default)s")
        parser.add_argument("--seed", type=int, default=0, help="one seed gives one result")
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="for labels.csv and answers.csv"
        )
        group = parser.add_argument_group("the rule's settings, by default those of a new game")
        group.add_argument(
            "--agreeing",
            type=int,
            metavar="P",
            help="careful answers that solve a task under the paper's rule, "
            "and Eq. 4's p under both",
        )
        for name, setting in rule_settings().items():
            owners = [rule.name for rule in RULES.values() if name in rule.settings()]
            help = (
                setting.help if name in Rule.settings() else f"{', '.join(owners)}: {setting.help}"
            )
            details: dict[str, Any] = {"type": setting.type, "choices": setting.choices}
            if setting.type is bool:
                details = {"action": BooleanOptionalAction}
            group.add_argument(flag(name), help=help.replace("%", "%%"), **details)

    def execute(self, *args: Any, **options: Any) -> str | None:
        gc.disable()  # The collector would walk the growing history again and again.
        try:
            return super().execute(*args, **options)
        except SourceError as error:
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


def rule_settings() -> dict[str, Setting]:
    """Every rule's settings but `min_seconds`, since replayed answers have no times."""
    settings = {name: each for rule in RULES.values() for name, each in rule.settings().items()}
    del settings["min_seconds"]
    return settings


def make_rule(
    options: Mapping[str, Any], labels: Collection[str], agreeing: int, has_controls: bool
) -> tuple[Rule, int]:
    """The rule, and the p of the majority vote that it is compared with."""
    if options["agreeing"] is not None:
        agreeing = options["agreeing"]
    if not 1 <= agreeing <= MAX_AGREEING:
        raise CommandError(f"--agreeing: Use 1 to {MAX_AGREEING}.")
    if not 2 <= len(labels) <= MAX_LABELS:
        raise CommandError(f"A game has 2 to {MAX_LABELS} labels, and this one {len(labels):,}.")
    chosen = RULES[options["rule"]]
    given = {name: options[name] for name in rule_settings() if options[name] is not None}
    if foreign := sorted(given.keys() - chosen.settings().keys()):
        raise CommandError(f"{flag(foreign[0])} is not a setting of --rule {chosen.name}.")
    defaults: dict[str, Any] = {} if has_controls else {"controls_per_round": 0}
    steps: dict[str, Any] = steps_for(agreeing) if issubclass(chosen, PaperRule) else {}
    rule = chosen(labels=tuple(sorted(labels)), **(defaults | steps | given))
    if problems := rule.problems():
        raise CommandError(" ".join(f"{flag(name)}: {why}" for name, why in problems.items()))
    return rule, rule.agreeing if steps else agreeing


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def summary(results: Results, truth: Mapping[str, str], agreeing: int) -> Iterator[str]:
    tasks = [row for row in results.labels if row.status != CONTROL]
    statuses = Counter(row.status for row in tasks)
    used = len(results.answers)
    opens = [Answer(*row[:3]) for row in results.answers if row.control == FLAGS[False]]
    yield (
        f"Tasks:    {len(tasks):,}, of which {statuses[Status.SOLVED]:,} solved, "
        f"{statuses[Status.DISPUTED]:,} disputed and {statuses[Status.OPEN]:,} still open"
    )
    yield (
        f"Answers:  {used:,} ({used / len(tasks):.2f} a task), "
        f"of which {used - len(opens):,} on controls"
    )
    players = len({row.worker for row in results.answers})
    yield f"Players:  {players:,}, in {len({row.round for row in results.answers}):,} rounds"
    if judged := [row for row in tasks if row.task in truth]:
        yield f"Accuracy: {accuracy(judged, truth, 'tasks')}"
        if solved := [row for row in judged if row.status == Status.SOLVED]:
            yield f"          {accuracy(solved, truth, 'solved tasks')}"
    labels = {row.task: row.label for row in tasks}
    yield ""
    yield describe(evaluate(opens, labels, agreeing, used - len(opens), results.label_count))


def accuracy(rows: list[LabelRow], truth: Mapping[str, str], what: str) -> str:
    text = f"{fmean(row.label == truth[row.task] for row in rows):.1%} of {len(rows):,} {what}"
    claims = [row.confidence for row in rows if row.confidence is not None]
    return f"{text}, at a mean confidence of {fmean(claims):.1%}" if claims else text
