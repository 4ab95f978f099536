"""A recorded crowd's answers, and labels known beforehand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from games.evaluation import peers
from games.evaluation.columns import KNOWN_LABELS, Reading, choose_columns, log_columns
from games.evaluation.spellings import match_labels, unwrapped
from games.tables import limits
from games.tables.cells import MISSING, Table
from games.tables.errors import SourceError, some_of
from games.tables.names import fold
from games.tables.writing import csv_cell

USUAL = Reading()
ANSWERS_PER_TASK = 10  # A log may be this many times as large as a table of tasks.
EXPERT_LABEL = "expert_label"  # In gwap's export of answers, this column holds a control's label.
Cells = tuple[str, ...]


class Answer(NamedTuple):
    task: str
    worker: str
    label: str


@dataclass
class Log:
    answers: list[Answer] = field(default_factory=list)
    controls: dict[str, str] = field(default_factory=dict)  # The file's own, with their labels.
    columns: dict[str, str] = field(default_factory=dict)  # Those that the user named, by role.
    labels: Sequence[str] = ()  # The real labels, if the user has named them.
    notes: list[str] = field(default_factory=list)  # What was guessed, or left out.


@limits.multiplied(ANSWERS_PER_TASK)
def read_log(
    path: Path, reading: Reading = USUAL, question: str | None = None, labels: Sequence[str] = ()
) -> Log:
    """A worker's first answer to a task is the one that counts."""
    log = Log(columns=dict(reading.columns), labels=labels)
    rows, more_columns = _read_rows(path, reading, question, log)
    # A log has few different cells, so each is matched once. The commonest spelling is kept.
    counts = Counter(map(itemgetter(2), rows))
    commonest = sorted(counts, key=lambda cell: (-counts[cell], cell))
    label_of = _labels_of_cells(path, commonest, log)
    first: dict[Cells, Answer] = {}
    for row in rows:
        if (label := label_of.get(row[2])) and (key := row[:2]) not in first:
            first[key] = Answer(row[0], row[1], label)
    if not first:
        raise SourceError(" ".join([f"{path.name} holds no answer.", *log.notes]))
    log.answers = list(first.values())
    if len(more_columns) == 1:
        log.controls = _known(path, [(row[0], row[3]) for row in rows if row[3]], log)
    elif more_columns:
        log.controls = _voted_controls(rows, label_of)
        if log.controls:
            log.notes.append(
                f"{path.name} lacks its controls' labels, so each has the one that most players "
                "gave. For the real ones, give the export of labels as --controls."
            )
    return log


def _read_rows(
    path: Path, reading: Reading, question: str | None, log: Log
) -> tuple[list[Cells], list[str]]:
    """Each row's task, worker and label, then its cells of the columns that tell of controls."""
    may_be_export = not reading.columns
    replies = peers.read_json_export(path, reading.encoding) if may_be_export else None
    if replies is None:
        table = reading.open(path, peers.ZOONIVERSE)
        if may_be_export and set(peers.ZOONIVERSE) <= set(table.columns):
            replies = peers.zooniverse(path, table)
        elif question is not None:
            raise SourceError(f"{path.name} is a plain table, with no questions to choose from.")
        else:
            names = log_columns(path, table, reading.columns)
            if names != list(Answer._fields):
                log.notes.append(
                    f"The task, worker and label are in the columns {some_of(map(repr, names))}."
                )
            more = _control_columns(table, names[2])
            rows = list(_labelled_rows(path, table, names, more))
            log.notes += map(str, table.notes)
            return rows, more
    # A table's cells stay as they are. Text from another tool's export becomes the cell that gwap
    # would export it as, so that writing it out cannot make a formula of it.
    answers = peers.answers_to(path, replies, question)
    return [tuple(str(csv_cell(text)) for text in answer) for answer in answers], []


def _control_columns(table: Table, label_column: str) -> list[str]:
    """The one with the controls' labels, or else the two from which those can be voted."""
    golden = f"golden:{label_column.removeprefix('output:')}"  # This is Toloka's.
    options = ([EXPERT_LABEL], [golden], ["control", "reliability"])
    return next((names for names in options if set(names) <= set(table.columns)), [])


def _voted_controls(rows: Iterable[Cells], label_of: Mapping[str, str]) -> dict[str, str]:
    """A task that was ever dealt as an open one was promoted, and so is no expert control."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    once_open = set()
    for task, _, cell, control, _ in rows:
        if fold(control) != "true":
            once_open.add(task)
        elif cell in label_of:
            votes[task][label_of[cell]] += 1
    experts = (task for task in votes if task not in once_open)
    return {task: max(sorted(votes[task]), key=votes[task].__getitem__) for task in experts}


def read_labels(
    path: Path, log: Log, reading: Reading = USUAL, experts_only: bool = False
) -> dict[str, str]:
    """What a table of known labels gives for the log's tasks, spelt as in the log.

    With `experts_only`, gwap's own export of labels gives only those that an expert decided.
    """
    table = reading.open(path, list(log.columns.values()))
    as_in_log = {role: name for role, name in log.columns.items() if fold(name) in table.columns}
    names = choose_columns(path, table, KNOWN_LABELS, {**as_in_log, **reading.columns}, "known-")
    more = ["decided_by"] if experts_only and "decided_by" in table.columns else []
    rows = _labelled_rows(path, table, names, more)
    known = _known(path, [row[:2] for row in rows if not more or row[2] == "expert"], log)
    example = log.answers[0]
    if not known:
        raise SourceError(f"{path.name} labels none of the log's tasks, such as {example.task!r}.")
    if {answer.label for answer in log.answers}.isdisjoint(known.values()):
        raise SourceError(f"{path.name} uses none of the log's labels, such as {example.label!r}.")
    return known


def _known(path: Path, rows: Iterable[Cells], log: Log) -> dict[str, str]:
    tasks = {answer.task for answer in log.answers}
    labels = sorted({answer.label for answer in log.answers})
    answered = set(map(fold, [*labels, *log.labels]))
    empty = {mark for mark in MISSING if fold(mark) not in answered}
    named = ((task if task in tasks else str(csv_cell(task)), cell) for task, cell in rows)
    cells = [(task, cell) for task, cell in named if task in tasks and cell not in empty]
    label_of = _labels_of_cells(path, [*labels, *sorted({cell for _, cell in cells})], log)
    known: dict[str, str] = {}
    for task, cell in cells:
        if (label := label_of.get(cell)) and known.setdefault(task, label) != label:
            raise SourceError(
                f"{path.name} gives task {task!r} both {known[task]!r} and {label!r}."
            )
    return known


def _labels_of_cells(path: Path, cells: Sequence[str], log: Log) -> dict[str, str]:
    """The label of each cell that has one. The log gets a note of those that are not real."""
    spellings = {cell: name for cell in cells if (name := unwrapped(cell))}
    labels = match_labels(path, spellings.values(), log.labels)
    if unreal := [name for name in spellings.values() if name not in labels]:
        log.notes.append(
            f"Rows of {path.name} were left out, since --labels lacks {some_of(map(repr, unreal))}."
        )
    return {cell: labels[name] for cell, name in spellings.items() if name in labels}


def _labelled_rows(
    path: Path, table: Table, names: Sequence[str], more: Sequence[str]
) -> Iterator[Cells]:
    """The cells of `names` and of `more`. The last name's is the label: with none, it is a skip."""
    pick, count = itemgetter(*map(table.columns.index, [*names, *more])), len(names)
    for line, cells, problem in table.rows:
        if problem:
            raise SourceError(f"Cannot read {table.unit} {line} of {path.name}: {problem}.")
        row = pick(cells)
        if all(row[:count]):
            yield row
        elif row[count - 1]:
            place = f"{table.unit.capitalize()} {line} of {path.name}"
            raise SourceError(f"{place} has no {names[row.index('')]}.")
