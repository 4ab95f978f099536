from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from games.catalog.commands import split_list
from games.evaluation.columns import KNOWN_LABELS, PLAIN, Reading
from games.evaluation.log import Log, read_labels, read_log
from games.evaluation.replay import replay, sample_controls
from games.evaluation.results import FILES
from games.inference.rules.paper import PaperRule
from games.tables.names import fold
from gwap.management.playing import PlayingCommand, flag, make_rule


class Command(PlayingCommand):
    help = "Play a recorded crowd's answers through a rule, and report how many it needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "answers",
            type=Path,
            metavar="ANSWERS",
            help="a task,worker,label table, or an export of gwap, MTurk, Toloka, Zooniverse, "
            "Label Studio or PYBOSSA",
        )
        add("--controls", type=Path, metavar="FILE", help="task,label: what the rule is told")
        add(
            "--truth",
            type=Path,
            metavar="FILE",
            help="task,label: to measure accuracy; without --controls, a sample is used as those",
        )
        add("--question", help="which one, if another tool's export has several")
        add("--labels", default="", metavar="a,b,c", help="the real labels; default: the log's")
        add("--encoding", help="of the tables, if not UTF-8, UTF-16 or Windows-1252")
        for prefix, roles, files in (
            ("", PLAIN, "the log"),
            ("known-", KNOWN_LABELS, "--controls and --truth"),
        ):
            add = parser.add_argument_group(f"how to read {files}").add_argument
            for role in roles:
                add(f"--{prefix}{role}-column", metavar="NAME", help=f"the column of the {role}")
            add(f"--{prefix}sheet", default="", metavar="NAME", help="a workbook's sheet")
            add(f"--{prefix}header-row", type=int, metavar="N", help="from 1, or 0 for no header")
        super().add_arguments(parser)

    def handle(self, answers: Path, seed: int, out: Path | None, **options: Any) -> None:
        if out:
            sources = filter(None, [answers, options["controls"], options["truth"]])
            refuse_to_replace(list(sources), out)
        log = read_log(answers, reading(options), options["question"], real_labels(options))
        controls, truth = read_known_labels(log, options)
        tasks, origin = len({answer.task for answer in log.answers}), ""
        if tasks == len(controls):
            raise CommandError("Every task would be a control. Give that file as --truth instead.")
        if tasks == len(log.controls):  # That would leave nothing to solve.
            truth, log.controls = truth or log.controls, {}
        if not controls and options["controls_per_round"] != 0:
            controls = log.controls or sample_controls(truth, seed)
            origin = ", as in the log" if log.controls else ", drawn from the truth"
        labels = {*log.labels, *(answer.label for answer in log.answers), *controls.values()}
        rule, agreeing = make_rule(options, labels, PaperRule().agreeing, bool(controls))

        results = replay(rule, log.answers, controls, seed)
        for note in log.notes:
            self.stdout.write(note)
        count = len(log.answers)
        self.stdout.write(
            f"The log has {count:,} answers to {tasks:,} tasks, with {len(labels)} labels. "
            f"The {options['rule']} rule used {len(results.answers) / count:.1%} of them."
        )
        self.stdout.write(
            f"{len(controls):,} tasks were expert controls{origin}."
            if controls
            else "No task was an expert control. --controls or --truth gives some."
        )
        self.report(results, truth, agreeing, out)


def reading(options: Mapping[str, Any], prefix: str = "") -> Reading:
    columns = {role: name for role in PLAIN if (name := options.get(f"{prefix}{role}_column"))}
    sheet, header_row = options[f"{prefix}sheet"], options[f"{prefix}header_row"]
    if (header_row or 0) < 0:
        raise CommandError(f"{flag(f'{prefix}header_row')} must be 0 or more.")
    return Reading(columns, options["encoding"], sheet, header_row)


def real_labels(options: Mapping[str, Any]) -> list[str]:
    labels = split_list(options["labels"])
    if len(set(map(fold, labels))) < len(labels):
        raise CommandError(f"A label is given twice: {', '.join(labels)}.")
    return labels


def read_known_labels(log: Log, options: Mapping[str, Any]) -> list[dict[str, str]]:
    """The controls and the truth that their own files give."""
    how = reading(options, "known_")
    return [
        read_labels(options[name], log, how, name == "controls") if options[name] else {}
        for name in ("controls", "truth")
    ]


def refuse_to_replace(sources: list[Path], out: Path) -> None:
    written = {(out / name).resolve() for name in FILES}
    for source in sources:
        if source.resolve() in written:
            raise CommandError(f"--out {out} would replace {source}. Choose another folder.")
