from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from games.catalog.models import MAX_LABELS
from games.evaluation.crowd import SimulatedCrowd
from games.evaluation.replay import control_count
from games.evaluation.simulation import PRESETS, simulate
from gwap.management.playing import PlayingCommand, flag, make_rule

MAX_TASKS = 1_000_000
RANGES = {
    "tasks": (1, MAX_TASKS),
    "labels": (2, MAX_LABELS),
    "controls": (0, MAX_TASKS),
    "random_share": (0, 1),
    "commonest_share": (0, 1),
}


class Command(PlayingCommand):
    help = "Play a game with a simulated crowd, and report the answers and players that it needs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--preset", choices=PRESETS, default="land-cover", help="one of the paper's games")
        add("--tasks", type=int, metavar="N", help="default: the preset's")
        add("--labels", type=int, metavar="N", help="default: the preset's")
        add("--controls", type=int, metavar="N", help="default: a tenth as many, from 10 to 300")
        for name, who in (("random", "click at random"), ("commonest", "always give that label")):
            share = getattr(SimulatedCrowd, f"{name}_share")
            help = f"players who {who}; default: {share}"
            add(f"--{name}-share", type=float, default=share, metavar="SHARE", help=help)
        super().add_arguments(parser)

    def handle(self, seed: int, out: Path | None, **options: Any) -> None:
        for name, (least, most) in RANGES.items():
            if options[name] is not None and not least <= options[name] <= most:
                raise CommandError(f"{flag(name)}: Use {least} to {most:,}.")
        shares = options["random_share"], options["commonest_share"]
        if sum(shares) > 1:
            raise CommandError("--random-share and --commonest-share add up to more than 1.")
        preset = PRESETS[options["preset"]]
        tasks = options["tasks"] or preset.tasks
        labels = [f"label-{n + 1}" for n in range(options["labels"] or preset.labels)]
        controls = control_count(tasks) if options["controls"] is None else options["controls"]
        rule, agreeing = make_rule(options, labels, preset.agreeing, controls > 0)

        self.stdout.write(
            f"Simulating the {options['rule']} rule on {tasks:,} tasks, with {len(labels)} labels "
            f"and {controls:,} expert controls.\nOf the simulated players, {shares[0]:.0%} click "
            f"at random and {shares[1]:.0%} always give the commonest label."
        )
        results, truth = simulate(rule, SimulatedCrowd(labels, *shares), tasks, controls, seed)
        self.report(results, truth, agreeing, out)
