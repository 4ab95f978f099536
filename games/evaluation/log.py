"""A recorded crowd's answers, and labels known beforehand."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from games.evaluation.peers import read_peer_log
from games.tables.errors import SourceError
from games.tables.names import fold
from games.tables.reading import read_table
from games.tables.writing import csv_cell


class Answer(NamedTuple):
    task: str
    worker: str
    label: str


def read_log(path: Path, question: str | None = None, encoding: str | None = None) -> list[Answer]:
    """A worker's first answer to a task is the one that counts.

    A table's cells stay as they are. Text from another tool's export becomes the cell that gwap
    would export it as, so that writing it out cannot make a formula of it.
    """
    if (exported := read_peer_log(path, question)) is not None:
        rows: Iterator[list[str]] = ([str(csv_cell(text)) for text in row] for row in exported)
    elif question is not None:
        raise SourceError(f"{path.name} is a plain table, with no questions to choose from.")
    else:
        rows = labelled_rows(path, Answer._fields, encoding)
    first: dict[tuple[str, str], Answer] = {}
    for answer in map(Answer._make, rows):
        first.setdefault(answer[:2], answer)
    if not first:
        raise SourceError(f"{path.name} holds no answer.")
    return list(first.values())


def read_labels(path: Path, log: Sequence[Answer], encoding: str | None = None) -> dict[str, str]:
    """What a task,label table gives for the log's tasks, spelt as in the log."""
    tasks, labels = {answer.task for answer in log}, {answer.label for answer in log}
    spelling = {fold(label): label for label in sorted(labels)}
    known: dict[str, str] = {}
    for task, label in labelled_rows(path, ("task", "label"), encoding):
        task = task if task in tasks else str(csv_cell(task))
        label = label if label in labels else spelling.get(fold(str(csv_cell(label))), label)
        if task in tasks and known.setdefault(task, label) != label:
            raise SourceError(
                f"{path.name} gives task {task!r} both {known[task]!r} and {label!r}."
            )
    if not known:
        raise SourceError(f"{path.name} labels none of the log's tasks, such as {log[0].task!r}.")
    if labels.isdisjoint(known.values()):
        raise SourceError(f"{path.name} uses none of the log's labels, such as {log[0].label!r}.")
    return known


def labelled_rows(path: Path, names: Sequence[str], encoding: str | None) -> Iterator[list[str]]:
    """The named cells of each row. The last is the label, and a row without one is a skip."""
    table = read_table(path, names, encoding)
    if missing := [name for name in names if name not in table.columns]:
        raise SourceError(
            f"{path.name} has no column {missing[0]!r}. It needs {', '.join(names)}, "
            f"and has {', '.join(map(repr, table.columns))}."
        )
    places = [table.columns.index(name) for name in names]
    for line, cells, problem in table.rows:
        if problem:
            raise SourceError(f"Cannot read line {line} of {path.name}: {problem}.")
        row = [cells[place] for place in places]
        if all(row):
            yield row
        elif row[-1]:
            raise SourceError(f"Line {line} of {path.name} has no {names[row.index('')]}.")
