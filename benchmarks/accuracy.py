"""Accuracy against answers on real crowd logs: the plots and tables of docs/evaluation.md."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from games.evaluation.expost import Votes, dawid_skene, evaluate, majority_vote
from games.evaluation.log import Answer, read_labels, read_log
from games.evaluation.replay import replay, sample_controls
from games.evaluation.results import CONTROL, FLAGS
from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.base import Rule
from games.inference.rules.paper import PaperRule
from games.inference.state import Status

DOCS = Path(__file__).parent.parent / "docs"
PAPER, UNCHECKED, ADAPTIVE = "paper", "paper, no controls", "adaptive"
EX_POST = {"majority vote, fixed": majority_vote, "Dawid-Skene, fixed": dawid_skene}
P, CERTAINTY = PaperRule().agreeing, AdaptiveRule.certainty
AGREEING = (2, 3, P, 6)
CERTAINTIES = sorted({0.8, 0.9, CERTAINTY, 0.98, 0.995})
REDUNDANCIES = (2, 3, 5, 7, 10, 15)
DEFAULTS = [(PAPER, P), (ADAPTIVE, CERTAINTY)]
STYLES: dict[str, dict[str, Any]] = {
    ADAPTIVE: {"color": "#d55e00", "marker": "o", "zorder": 3},
    PAPER: {"color": "#0072b2", "marker": "s"},
    UNCHECKED: {"color": "#56b4e9", "marker": "D", "linestyle": ":"},
    "majority vote, fixed": {"color": "#777777", "marker": "v", "linestyle": "--"},
    "Dawid-Skene, fixed": {"color": "#009e73", "marker": "^", "linestyle": "--"},
}


class Run(NamedTuple):
    answers: list[Answer]  # on open tasks
    labels: dict[str, str]
    controls: int = 0  # answers
    solved: int = 0


class Point(NamedTuple):
    answers: float  # for each task, controls included
    on_open: float  # those on open tasks
    accuracy: float


Setting = tuple[str, float]  # a method, and its p, certainty or redundancy
Points = dict[Setting, Point]


def rules(log: Sequence[Answer]) -> dict[Setting, Rule]:
    labels = tuple(sorted({answer.label for answer in log}))
    found: dict[Setting, Rule] = {}
    for name, controls in ((PAPER, PaperRule.controls_per_round), (UNCHECKED, 0)):
        for p in AGREEING:
            found[name, p] = PaperRule(
                labels=labels, delta=1 / p, threshold=1 - 0.5 / p, controls_per_round=controls
            )
    return found | {(ADAPTIVE, c): AdaptiveRule(labels=labels, certainty=c) for c in CERTAINTIES}


def play(rule: Rule, log: Sequence[Answer], controls: Mapping[str, str], seed: int) -> Run:
    results = replay(rule, log, controls, seed)
    answers = [Answer(*row[:3]) for row in results.answers if row.control == FLAGS[False]]
    labels = {row.task: row.label for row in results.labels if row.status != CONTROL}
    solved = sum(row.status == Status.SOLVED for row in results.labels)
    return Run(answers, labels, len(results.answers) - len(answers), solved)


def trial(log: list[Answer], truth: dict[str, str], seed: int) -> Iterator[tuple[Setting, Point]]:
    controls = sample_controls(truth, seed)
    by_task = defaultdict(list)
    for answer in Random(seed).sample(log, len(log)):
        if answer.task not in controls:
            by_task[answer.task].append(answer)

    def point(run: Run) -> Point:
        accuracy = fmean(run.labels[task] == truth[task] for task in truth if task not in controls)
        tasks, answers = len(by_task), len(run.answers)
        return Point((answers + run.controls) / tasks, answers / tasks, accuracy)

    for setting, rule in rules(log).items():
        yield setting, point(play(rule, log, controls, seed))
    for redundancy in REDUNDANCIES:
        votes = Votes(taken := [a for answers in by_task.values() for a in answers[:redundancy]])
        for name, method in EX_POST.items():
            yield (name, redundancy), point(Run(taken, votes.decide(method)))


def load(folder: Path, known: str) -> tuple[list[Answer], dict[str, str]]:
    log = read_log(folder / "answers.csv")
    return log.answers, read_labels(folder / known, log)


def average(runs: Sequence[Points]) -> Points:
    """Geometric for answers, so that ratios of means are means of ratios."""
    columns = {setting: zip(*(run[setting] for run in runs), strict=True) for setting in runs[0]}
    return {
        setting: Point(geometric_mean(answers), geometric_mean(on_open), fmean(accuracy))
        for setting, (answers, on_open, accuracy) in columns.items()
    }


def plot(axes: Axes, title: str, points: Points) -> None:
    for method, style in STYLES.items():
        curve = [point for (name, _), point in points.items() if name == method]
        x, _, y = zip(*curve, strict=True)
        axes.plot(x, y, label=method, markersize=4, **style)
    x, _, y = zip(*(points[setting] for setting in DEFAULTS), strict=True)
    axes.plot(x, y, "ko", markersize=11, fillstyle="none", label="default settings", zorder=4)
    axes.set(title=title, xscale="log")
    ticks = [n for n in (2, 3, 4, 6, 8, 12, 16, 24) if n < axes.get_xlim()[1]]
    axes.set_xticks(ticks, map(str, ticks))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=6)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.grid(alpha=0.25)


def draw(sets: Mapping[str, Points], path: Path, columns: int, inches: float) -> None:
    rows = -(-len(sets) // columns)
    figure = Figure((columns * inches, 0.6 * inches * rows + 0.8), layout="constrained")
    for place, (name, points) in enumerate(sets.items(), 1):
        plot(figure.add_subplot(rows, columns, place), name, points)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.supxlabel("answers for each task, controls included (log scale)")
    figure.supylabel("accuracy")
    figure.savefig(path, dpi=100)


def table(header: str, rows: Iterable[str]) -> str:
    lines = [header, "---" + " | ---:" * header.count("|"), *rows]
    return "".join(f"| {line} |\n" for line in lines)


def saving_row(name: str, points: Points) -> str:
    paper, adaptive = (points[setting] for setting in DEFAULTS)
    saving, inference = paper.answers / adaptive.answers, paper.on_open / adaptive.on_open
    costs = [f"{p.answers:.2f} | {p.accuracy:.1%}" for p in (paper, adaptive)]
    return " | ".join(
        [name, *costs, *(f"{x:.2f}" for x in (saving, saving / inference, inference))]
    )


def steps_table(mean: Points) -> str:
    """From `paper` to `adaptive` by way of `paper` with no controls."""
    rows: list[str] = []
    before = mean[PAPER, P]
    for name, value in [(PAPER, P), (UNCHECKED, P), (ADAPTIVE, CERTAINTY)]:
        now = mean[name, value]
        saving = f"{before.answers / now.answers:.2f}" if rows else ""
        rows.append(f"{name} | {now.answers:.2f} | {now.accuracy:.1%} | {saving}")
        before = now
    return table("rule | answers | accuracy | times fewer than the row above", rows)


def night_knights(folder: Path) -> dict[str, str]:
    log, reference = load(folder, "reference.csv")
    runs = {"as recorded": Run(log, reference, solved=len(reference))}
    for name, value in [(UNCHECKED, P), *DEFAULTS]:
        runs[f"replay, {name}"] = play(
            rules(log)[name, value], log, sample_controls(reference, 0), 0
        )
    first = ["published | ~27,700 | | ~525,000 | ~205,000 | -61% | | |"]
    second = [
        "published: expectation maximization | 0.3% | 99.7% | 99.4% | 99.4%",
        "published: message passing | 0.2% | 99.8% | 99.6% | 99.6%",
    ]
    for name, run in runs.items():
        found = evaluate(run.answers, run.labels, P, run.controls)
        counts = (found.answers, found.answers + found.controls)
        cells = " | ".join(f"{count:,} | {count / found.redundancy - 1:.0%}" for count in counts)
        same = fmean(label == reference[task] for task, label in run.labels.items())
        first.append(
            f"{name} | {found.tasks:,} | {run.solved:,} | "
            f"{found.redundancy:,} | {cells} | {same:.1%}"
        )
        for method, shares in found.agreements.items() if UNCHECKED not in name else ():
            cells = " | ".join(f"{share:.1%}" for share in (shares.difference, *shares))
            second.append(f"{name}: {method} | {cells}")
    header = "run | N | solved | theoretical | actual | % diff. | with controls | % diff. | same"
    return {
        "table 1": table(header, first),
        "table 2": table("run and method | % diff. | accuracy | kappa | adjusted Rand", second),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", type=Path, help="has a folder for each log")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    folders = sorted(path.parent for path in args.crowd.glob("*/truth.csv"))
    if not folders or args.seeds < 1:
        parser.error("it needs a seed or more, and folders with answers.csv and truth.csv")
    tables, sets = night_knights(args.crowd / "night-knights"), {}
    for folder in folders:
        log, truth = load(folder, "truth.csv")
        sets[folder.name] = average([dict(trial(log, truth, seed)) for seed in range(args.seeds)])
    mean = average(list(sets.values()))
    title = f"mean of {len(sets)} logs, {args.seeds} seeds each"
    draw({title: mean}, DOCS / "images" / "accuracy.png", columns=1, inches=7.5)
    draw(sets, DOCS / "images" / "accuracy-by-log.png", columns=2, inches=4.5)
    tables["saving"] = table(
        "log | `paper`: answers | accuracy | `adaptive`: answers | accuracy "
        "| times fewer | from controls | from inference",
        [saving_row(name, points) for name, points in (sets | {"**mean**": mean}).items()],
    )
    tables["steps"] = steps_table(mean)
    page = (DOCS / "evaluation.md").read_text()
    for name, text in tables.items():
        page = re.sub(rf"(?<=<!-- {name} -->\n\n)(\|.*\n)*", text, page)
        print(text)
    (DOCS / "evaluation.md").write_text(page)


if __name__ == "__main__":
    main()
