"""What a game in memory came to, under its tasks' and players' names."""

import csv
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from games.evaluation.engine import Engine
from games.files.disk import replacing
from games.inference.state import Status, TaskState

CONTROL = "control"
FLAGS = ("false", "true")
FILES = ("labels.csv", "answers.csv")


class LabelRow(NamedTuple):
    task: str
    label: str  # It is the best guess if the task is not solved.
    status: str
    confidence: float | None
    answers: int


class AnswerRow(NamedTuple):
    task: str
    worker: str
    label: str
    round: int
    control: str  # "true" or "false", as in an export
    reliability: float


class Results(NamedTuple):
    labels: list[LabelRow]
    answers: list[AnswerRow]  # All that were used, those to controls included.
    label_count: int


def results_of(engine: Engine, names: Sequence[str], workers: Sequence[str]) -> Results:
    def label_row(name: str, task: TaskState) -> LabelRow:
        if task.status == Status.SOLVED and task.solved_in is None:
            return LabelRow(name, task.label, CONTROL, None, 0)
        confidence = engine.rule.confidence(task, engine.known.crowd)
        label = task.label or engine.rule.question.best(task.scores)
        return LabelRow(name, label, task.status, confidence, task.answers)

    return Results(
        [label_row(name, engine.tasks[pk]) for pk, name in enumerate(names)],
        [
            AnswerRow(names[pk], workers[player], card.label, number, FLAGS[card.control], weight)
            for tasks, (number, player, cards, *_), (_, _, weight, _) in engine.rounds
            for pk, card in zip(tasks, cards, strict=True)
        ],
        len(engine.rule.labels),
    )


def write_results(results: Results, folder: Path) -> None:
    """Both files or neither. Cells are written as the log had them, so that they join with it."""
    folder.mkdir(parents=True, exist_ok=True)
    tables: list[list[tuple]] = [
        [LabelRow._fields, *results.labels],
        [AnswerRow._fields, *results.answers],
    ]
    with ExitStack() as stack:
        for name, rows in zip(FILES, tables, strict=True):
            partial = stack.enter_context(replacing(folder / name))
            with partial.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
