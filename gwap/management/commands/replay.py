from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from games.evaluation.log import read_labels, read_log
from games.evaluation.replay import replay, sample_controls
from games.evaluation.results import FILES
from games.inference.rules.paper import PaperRule
from gwap.management.playing import PlayingCommand, make_rule


class Command(PlayingCommand):
    help = "Play a recorded crowd's answers through a rule, and report how many it needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "answers",
            type=Path,
            metavar="ANSWERS",
            help="a task,worker,label table, or an export of Zooniverse, Label Studio or PYBOSSA",
        )
        add("--controls", type=Path, metavar="FILE", help="task,label: what the rule is told")
        add(
            "--truth",
            type=Path,
            metavar="FILE",
            help="task,label: to measure accuracy; without --controls, a sample is used as those",
        )
        add("--question", help="which one, if another tool's export has several")
        add("--encoding", help="of the tables, if not UTF-8, UTF-16 or Windows-1252")
        super().add_arguments(parser)

    def handle(self, answers: Path, seed: int, out: Path | None, **options: Any) -> None:
        sources = [options["controls"], options["truth"]]
        if out:
            refuse_to_replace([answers, *filter(None, sources)], out)
        log = read_log(answers, options["question"], options["encoding"])
        controls, truth = (
            read_labels(path, log, options["encoding"]) if path else {} for path in sources
        )
        origin = ""
        if not controls and options["controls_per_round"] != 0:
            controls, origin = sample_controls(truth, seed), ", drawn from the truth"
        if (tasks := len({answer.task for answer in log})) == len(controls):
            raise CommandError("Every task would be a control. Give that file as --truth instead.")
        labels = {answer.label for answer in log} | set(controls.values())
        rule, agreeing = make_rule(options, labels, PaperRule().agreeing, bool(controls))

        results = replay(rule, log, controls, seed)
        self.stdout.write(
            f"The log has {len(log):,} answers to {tasks:,} tasks, with {len(labels)} labels. "
            f"The {options['rule']} rule used {len(results.answers) / len(log):.1%} of them."
        )
        self.stdout.write(
            f"{len(controls):,} tasks were expert controls{origin}."
            if controls
            else "No task was an expert control. --controls or --truth gives some."
        )
        self.report(results, truth, agreeing, out)


def refuse_to_replace(sources: list[Path], out: Path) -> None:
    written = {(out / name).resolve() for name in FILES}
    for source in sources:
        if source.resolve() in written:
            raise CommandError(f"--out {out} would replace {source}. Choose another folder.")
