"""The command-line options that replay and simulation share."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from games.inference.rules import RULES, Rule
from games.inference.rules.paper import PaperRule
from games.inference.settings import Setting

MAX_LABELS, MAX_AGREEING = 200, 100
AGREEING = PaperRule().agreeing


class OptionError(ValueError):
    """Says which option cannot work, and why."""


def rule_settings() -> dict[str, Setting]:
    """Every rule's settings but `min_seconds`, since replayed answers have no times."""
    settings = {name: each for rule in RULES.values() for name, each in rule.settings().items()}
    del settings["min_seconds"]
    return settings


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--rule", choices=RULES, default="paper", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="one seed gives one result")
    parser.add_argument("--out", type=Path, metavar="DIR", help="for labels.csv and answers.csv")
    group = parser.add_argument_group("the rule's settings, by default those of a new game")
    group.add_argument(
        "--agreeing",
        type=int,
        metavar="P",
        help="careful answers that solve a task under the paper's rule, and Eq. 4's p under both",
    )
    for name, setting in rule_settings().items():
        owners = [rule.name for rule in RULES.values() if name in rule.settings()]
        help = setting.help if name in Rule.settings() else f"{', '.join(owners)}: {setting.help}"
        details: dict[str, Any] = {"type": setting.type, "choices": setting.choices}
        if setting.type is bool:
            details = {"action": BooleanOptionalAction}
        group.add_argument(flag(name), help=help.replace("%", "%%"), **details)


def make_rule(
    options: Mapping[str, Any], labels: Collection[str], agreeing: int, has_controls: bool
) -> tuple[Rule, int]:
    """The rule, and the p of the majority vote that it is compared with."""
    if options["agreeing"] is not None:
        agreeing = options["agreeing"]
    if not 1 <= agreeing <= MAX_AGREEING:
        raise OptionError(f"--agreeing: Use 1 to {MAX_AGREEING}.")
    if not 2 <= len(labels) <= MAX_LABELS:
        raise OptionError(f"A game has 2 to {MAX_LABELS} labels, and this one {len(labels):,}.")
    chosen = RULES[options["rule"]]
    given = {name: options[name] for name in rule_settings() if options[name] is not None}
    if foreign := sorted(given.keys() - chosen.settings().keys()):
        raise OptionError(f"{flag(foreign[0])} is not a setting of --rule {chosen.name}.")
    defaults: dict[str, Any] = {} if has_controls else {"controls_per_round": 0}
    steps: dict[str, Any] = chosen.settings_for(agreeing)
    rule = chosen(labels=tuple(sorted(labels)), **(defaults | steps | given))
    if problems := rule.problems():
        raise OptionError(" ".join(f"{flag(name)}: {why}" for name, why in problems.items()))
    return rule, rule.agreeing if steps else agreeing


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
