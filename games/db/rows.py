"""Many rows of numbers, text and JSON, without the ORM's work on each value."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from django.db import models
from django.db.models import JSONField, Model, QuerySet

from games.db.sql import execute_many, fetch, placeholders

BATCH = 5000


def rows_by_key(
    rows: models.QuerySet, names: Sequence[str], only: Iterable[int] | None = None, key: str = "pk"
) -> Iterator[tuple[Any, ...]]:
    """(key, *names) of all the rows, or of those with the given keys, a batch at a time."""
    values = rows.order_by(key).values_list(key, *names)
    if only is not None:
        for keys in batches(sorted(only)):
            yield from values.filter(**{f"{key}__in": keys})
        return
    batch = list(values[:BATCH])
    while batch:
        yield from batch
        batch = list(values.filter(**{f"{key}__gt": batch[-1][0]})[:BATCH])


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Few enough ids at a time for any database's `IN`."""
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


@cache
def json_places(model: type[Model], *names: str) -> list[int]:
    held = {field.name for field in model._meta.fields if isinstance(field, JSONField)}
    return [place for place, name in enumerate(names) if name in held]


def read_rows(
    rows: QuerySet, names: Sequence[str], only: Iterable[int] | None
) -> Iterator[list[Any]]:
    """[id, *names] of the rows with these ids, or of all `rows`. A boolean may come as 0 or 1."""
    names, table = ["id", *names], rows.model._meta.db_table
    keys = sorted(rows.values_list("id", flat=True) if only is None else only)
    model: type[Model] = rows.model
    places = json_places(model, *names)
    for some in batches(keys):
        sql = f"SELECT {', '.join(names)} FROM {table} WHERE id IN ({placeholders(some)})"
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
