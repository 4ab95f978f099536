"""The command-line options that replay and simulation share."""

from argparse import ArgumentParser
from collections.abc import Collection, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from games.inference.rules import RULES
from games.inference.rules.base import Rule
from games.inference.rules.paper import PaperRule, Promotion, Reliability, steps_for

MAX_LABELS, MAX_AGREEING = 200, 100
AGREEING = PaperRule().agreeing
SETTINGS: dict[str, dict[str, Any]] = {
    "round_size": {"type": int, "help": "cards in a round"},
    "controls_per_round": {"type": int, "help": "the most, under the adaptive rule"},
    "answer_cap": {"type": int, "help": "answers after which a task is disputed"},
    "certainty": {"type": float, "help": "adaptive: how sure it must be to solve a task"},
    "alpha": {"type": float, "help": "paper: what an error on a control costs"},
    "threshold": {"type": float, "help": "paper: the score to pass; default: from --agreeing"},
    "decrement": {"type": float, "help": "paper: what an answer takes from other labels"},
    "reliability": {"choices": list(map(str, Reliability)), "help": "paper: a round's weight"},
    "promotion": {"choices": list(map(str, Promotion)), "help": "paper: tasks that turn control"},
}


class OptionError(ValueError):
    """Says which option cannot work, and why."""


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
    for name, details in SETTINGS.items():
        group.add_argument(flag(name), **details)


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
    kind = RULES[options["rule"]]
    given = {name: options[name] for name in SETTINGS if options[name] is not None}
    if foreign := sorted(given.keys() - {field.name for field in fields(kind)}):
        raise OptionError(f"{flag(foreign[0])} is not a setting of --rule {options['rule']}.")
    defaults: dict[str, Any] = {} if has_controls else {"controls_per_round": 0}
    if kind is PaperRule:
        defaults |= steps_for(agreeing)
    rule = kind(labels=tuple(sorted(labels)), **(defaults | given))
    if problems := rule.problems():
        raise OptionError(" ".join(f"{flag(name)}: {why}" for name, why in problems.items()))
    return rule, rule.agreeing if kind is PaperRule else agreeing


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
