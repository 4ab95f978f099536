"""Which columns of a table hold the task, the worker and the label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from games.tables.cells import Table
from games.tables.errors import Advice, SourceError
from games.tables.names import fold
from games.tables.reading import read_table

# For each role, groups of names, the best first. A name that ends in "." or ":" is a prefix.
Names = Mapping[str, Sequence[str]]
PLAIN: Names = {"task": ["task"], "worker": ["worker"], "label": ["label"]}
MTURK: Names = {"task": ["hitid"], "worker": ["workerid"], "label": ["answer."]}
TOLOKA: Names = {
    "task": ["input:", "assignment:task_id"],
    "worker": ["assignment:worker_id"],
    "label": ["output:"],
}
# Label Studio names the answer's column as the project's designer did. These are its templates'.
LABEL_STUDIO: Names = {
    "task": ["id"],
    "worker": ["annotator"],
    "label": ["label choice sentiment taxonomy topic intent rating"],
}
KNOWN_LABELS: Names = {
    "task": ["task", "id", "hitid", *TOLOKA["task"]],
    "label": ["label", "truth", "gold", "golden:", "output:", "answer.", *LABEL_STUDIO["label"]],
}
TOOLS = (PLAIN, MTURK, TOLOKA, LABEL_STUDIO)


@dataclass(frozen=True)
class Reading:
    """What the user has said of how to read a table."""

    columns: Mapping[str, str] = field(default_factory=dict)  # The key is the column's role.
    encoding: str | None = None
    sheet: str = ""
    header_row: int | None = None

    def open(self, path: Path, more_names: Sequence[str] = ()) -> Table:
        groups = (group for tool in (*TOOLS, KNOWN_LABELS) for role in tool for group in tool[role])
        expected = [*" ".join(groups).split(), *self.columns.values(), *more_names]
        return read_table(path, expected, self.encoding, self.sheet, self.header_row)


def log_columns(path: Path, table: Table, given: Mapping[str, str]) -> list[str]:
    """The columns of the task, the worker and the label. The worker's tells which tool wrote it."""
    tool = next((tool for tool in TOOLS if tool["worker"][0] in table.columns), PLAIN)
    # A table that was tidied by hand may have gwap's own name for any of them.
    names = {
        role: groups if role in " ".join(groups).split() else [*groups, role]
        for role, groups in tool.items()
    }
    return choose_columns(path, table, names, given)


def choose_columns(
    path: Path, table: Table, names: Names, given: Mapping[str, str], option_prefix: str = ""
) -> list[str]:
    """A column for each role. Among several that fit equally well, none is guessed."""
    chosen = []
    for role, groups in names.items():
        if role in given:
            fits = [[name for name in table.columns if name == fold(given[role])]]
        else:
            fits = [list(_fitting(table, group)) for group in groups]
        advice = Advice("Choose one", [f"{option_prefix}{role}-column"])
        if only := next((found for found in fits if len(found) == 1), None):
            chosen += only
        elif several := next(filter(None, fits), None):
            listed = ", ".join(map(repr, several))
            raise SourceError(
                f"Several columns of {path.name} may be the {role}: {listed}.", advice
            )
        else:
            found = f"Columns found: {', '.join(map(repr, table.columns))}."
            raise SourceError(
                f"{path.name} has no column {given.get(role, role)!r}. {found}", advice
            )
    if len(set(chosen)) < len(chosen):
        twice = max(chosen, key=chosen.count)
        raise SourceError(f"The column {twice!r} of {path.name} cannot have two roles.")
    return chosen


def _fitting(table: Table, group: str) -> Iterator[str]:
    is_prefix = group.endswith((".", ":"))
    for name in table.columns:
        if name.startswith(group) if is_prefix else name in group.split():
            yield name
