"""Formats whose values carry their column's name: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import arro3.io

from games.tables.cells import MAX_BYTES, MAX_COLUMNS, Row, Table, as_text
from games.tables.delimited import text_lines
from games.tables.errors import SourceError
from games.tables.names import fold

MAX_JSON_BYTES = 200_000_000  # JSON is parsed whole, unlike JSON Lines.
NOT_TEXT = re.compile("[\0\ud800-\udfff]")

Records = Iterator[tuple[int, Any]]  # Each is numbered. An unreadable one is an exception.
column_name = lru_cache(MAX_COLUMNS)(fold)


def read_json(path: Path, encoding: str) -> Table:
    """The content tells JSON from JSON Lines, since people use either suffix for both."""

    def lines() -> Records:
        for number, line in enumerate(text_lines(path, encoding), 1):
            if line.strip():
                yield number, _parse(line.strip().removesuffix(","))

    head = [record for _, record in islice(lines(), 2)]
    if not head:
        raise SourceError(f"{path.name} is empty.")
    if len(head) == 2 and isinstance(head[0], dict):
        return read_records(path.name, lines, encoding, "line")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise SourceError(f"{path.name} is larger than {MAX_JSON_BYTES:,} bytes. Use JSON Lines.")
    whole = _parse("".join(text_lines(path, encoding)))
    if isinstance(whole, Exception):
        if path.suffix.lower() != ".json":
            return read_records(path.name, lines, encoding, "line")
        raise SourceError(f"{path.name} is not valid JSON: {whole}.")
    if isinstance(whole, dict):
        lists = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(lists) == 1 and "id" not in map(fold, whole):  # It is like {"tasks": [...]}.
            whole = lists[0]
        elif not all(isinstance(value, list | dict) for value in whole.values()):
            whole = [whole]
    if not isinstance(whole, list):
        raise SourceError(f'{path.name} must hold one list of objects: [{{"id": 1, ...}}, ...].')
    return read_records(path.name, lambda: enumerate(whole, 1), encoding)


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        return error


def read_records(
    title: str,
    records: Callable[[], Records],
    encoding: str = "",
    unit: str = "entry",
    more_columns: Iterable[str] = (),
) -> Table:
    """The records are read twice, because the last one may bring a column of its own."""
    columns: dict[str, None] = {}
    for _, record in records():
        if isinstance(record, dict):
            columns.update((name, None) for name, _ in _flatten(record))
        if len(columns) > MAX_COLUMNS:
            raise SourceError(f"{title} has more than {MAX_COLUMNS:,} different keys.")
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
    if not isinstance(record, dict):
        detail = f" ({record.msg})" if isinstance(record, json.JSONDecodeError) else ""
        return Row(number, [], f"it is not a JSON object{detail}")
    cells: dict[str, str] = {}
    for name, value in _flatten(record):
        if isinstance(value, bytes):
            try:
                value = value.decode()
            except UnicodeError:
                return Row(number, [], f"{name!r} holds binary data; give images as files")
        if cells.setdefault(name, text := as_text(value)) != text:
            return Row(number, [], f"it has two values for {name!r}")
    if NOT_TEXT.search("".join([*cells, *cells.values()])):
        return Row(number, [], "it holds a NUL character, or half of a Unicode character")
    return Row(number, [cells.get(name, "") for name in columns])


def read_parquet(path: Path) -> Table:
    def records() -> Records:
        number = size = 0
        try:
            for batch in arro3.io.read_parquet(path):
                if (size := size + batch.nbytes) > 2 * MAX_BYTES:
                    raise ValueError(f"it unpacks to more than {2 * MAX_BYTES:,} bytes")
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield number, dict(zip(batch.column_names, values, strict=True))
        except BaseException as error:
            # A damaged file can end in the library's panic, which is no Exception.
            if isinstance(error, KeyboardInterrupt | SystemExit | GeneratorExit):
                raise
            raise SourceError(f"Cannot read {path.name} as Parquet: {error}.") from None

    if next(records(), None) is None:
        raise SourceError(f"{path.name} is empty.")
    return read_records(path.name, records, unit="row")
