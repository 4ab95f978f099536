"""Reading and writing many rows, without the ORM's work on each value."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import connection
from django.db.models import JSONField, Model, QuerySet

from games.db.sql import execute, execute_many, fetch, placeholders

T = TypeVar("T")
BATCH = 5000  # Few enough ids for any database's `IN`.


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    items = list(items)
    return (items[start : start + size] for start in range(0, len(items), size))


def unconverted(values: QuerySet) -> list[tuple[Any, ...]]:
    """A `values_list()` as the driver gives it. Converting takes longer than the query.

    JSON comes as text. On SQLite a boolean may come as 0 or 1, and a time has no zone and is UTC.
    """
    sql, parameters = values.query.sql_with_params()
    return fetch(sql, *parameters)


def read_rows(model: type[Model], names: Sequence[str], ids: Iterable[int]) -> Iterator[list[Any]]:
    """[id, *names] of each of these rows, a batch at a time. A boolean may come as 0 or 1."""
    names, table = ["id", *names], model._meta.db_table
    places = json_places(model, *names)
    for some in batches(sorted(ids)):
        sql = f"SELECT {quoted(names)} FROM {table} WHERE id IN ({placeholders(some)}) ORDER BY id"
        for row in map(list, fetch(sql, *some)):
            for place in places:
                row[place] = json.loads(row[place])
            yield row


def update_rows(
    model: type[Model], names: Sequence[str], rows: Iterable[tuple[int, Any]], key: str = "id"
) -> int:
    """For each (key, object), store the named attributes. Far quicker than bulk_update."""
    places = json_places(model, *names)
    values = [[*[getattr(source, name) for name in names], pk] for pk, source in rows]
    for row in values:
        for place in places:
            row[place] = json.dumps(row[place])
    columns = ", ".join(f'"{name}" = %s' for name in names)
    return execute_many(f"UPDATE {model._meta.db_table} SET {columns} WHERE {key} = %s", values)


def insert(*rows: Model) -> None:
    """Like bulk_create, for a few rows of one model with no JSON. Only a lone row gets its id."""
    meta = rows[0]._meta
    columns = [field.attname for field in meta.fields if not field.primary_key]
    places = ", ".join([f"({placeholders(columns)})"] * len(rows))
    values = [getattr(row, column) for row in rows for column in columns]
    sql = f"INSERT INTO {meta.db_table} ({quoted(columns)}) VALUES {places} RETURNING id"
    ids = fetch(sql, *values)
    if len(rows) == 1:
        rows[0].pk, rows[0]._state.adding, rows[0]._state.db = ids[0][0], False, "default"


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The values must be as the database takes them, with JSON as text."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {table} ({quoted(columns)}) VALUES ({placeholders(columns)})"
        cursor.executemany(sql, rows)


def analyse(model: type[Model]) -> None:
    """Have the query planner learn how large the table is now."""
    execute(f"ANALYZE {model._meta.db_table}")


def quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


@cache
def json_places(model: type[Model], *names: str) -> list[int]:
    held = {field.name for field in model._meta.fields if isinstance(field, JSONField)}
    return [place for place, name in enumerate(names) if name in held]
