"""From records, whose values carry their column's name, to a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from games.tables.cells import Row, Table, as_text
from games.tables.errors import SourceError
from games.tables.limits import MAX_COLUMNS, check_shape
from games.tables.names import fold

NOT_TEXT = re.compile("[\0\ud800-\udfff]")

Records = Iterator[tuple[int, Any]]  # Each is numbered. An unreadable one is an exception.
column_name = lru_cache(MAX_COLUMNS)(fold)


class Unusable(NamedTuple):
    """This stands for a record that gives no row."""

    problem: str


def read_records(
    title: str,
    records: Callable[[], Records],
    encoding: str = "",
    unit: str = "entry",
    more_columns: Iterable[str] = (),
) -> Table:
    """The records are read twice, because the last one may bring a column of its own."""
    columns: dict[str, None] = {}
    for count, (_, record) in enumerate(records(), 1):
        if isinstance(record, dict):
            columns.update((name, None) for name, _ in _flatten(record))
        if len(columns) > MAX_COLUMNS:
            raise SourceError(f"{title} has more than {MAX_COLUMNS:,} different keys.")
        check_shape(title, count, len(columns))
    columns.update(dict.fromkeys(more_columns))
    if not columns:
        raise SourceError(f'{title} holds no JSON object, such as {{"id": 1, "text": "..."}}.')
    names = [name for name in columns if not NOT_TEXT.search(name)]
    return Table(names, encoding, (_row(n, record, names) for n, record in records()), unit)


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = prefix + (column_name(key) or "unnamed")
        if isinstance(value, dict) and name.count(".") < 3:
            yield from _flatten(value, f"{name}.")
        else:
            yield name, value


def _row(number: int, record: Any, columns: list[str]) -> Row:
    if isinstance(record, Unusable):
        return Row(number, [], record.problem)
    if not isinstance(record, dict):
        detail = f" ({record.msg})" if isinstance(record, json.JSONDecodeError) else ""
        return Row(number, [], f"it is not a JSON object{detail}")
    cells: dict[str, str] = {}
    for name, value in _flatten(record):
        try:
            text = as_text(value)
        except UnicodeError:
            return Row(number, [], f"{name!r} holds binary data; give images as files")
        except RecursionError:
            return Row(number, [], f"{name!r} is nested too deeply")
        if cells.setdefault(name, text) != text:
            return Row(number, [], f"it has two values for {name!r}")
    if NOT_TEXT.search("".join([*cells, *cells.values()])):
        return Row(number, [], "it holds a NUL character, or half of a Unicode character")
    return Row(number, [cells.get(name, "") for name in columns])


def with_fields(ours: dict[str, Any], theirs: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Add a record's own fields to those made for it. One whose name is taken gets the prefix."""
    return ours | {
        f"{prefix}.{key}" if column_name(key) in ours else key: value
        for key, value in theirs.items()
    }
