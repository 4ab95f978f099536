"""Plain SQL for what runs on every answer. The ORM takes longer to build a query than to run it."""

import time
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar, cast

from django.db import connections, models, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)
Statement = tuple[str, *tuple[Any, ...]]  # SQL, then its parameters

PLAN_SECONDS = 5  # a plan made for a table of ten rows must not outlive it


def open_cursor(connection: Any) -> CursorWrapper:
    """On PostgreSQL, one that prepares statements. The ORM's would have each planned afresh."""
    if connection.vendor == "sqlite":
        return cast(CursorWrapper, connection.cursor())
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors:
        cursor = connection.Database.Cursor(connection.connection)
        prepares = connection.connection.prepare_threshold is not None
        if prepares and (now := time.monotonic()) > getattr(connection, "replan_at", 0):
            connection.replan_at = now + PLAN_SECONDS
            cursor.execute("DISCARD PLANS", prepare=False)
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    return cast(CursorWrapper, wrap(cursor))


def run(sql: str, params: Sequence[Any]) -> CursorWrapper:
    connection = connections["default"]
    adapt, cursor = connection.ops.adapt_datetimefield_value, open_cursor(connection)
    cursor.execute(sql, [adapt(p) if isinstance(p, datetime) else p for p in params])
    return cursor


def fetch(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    return list(run(sql, params).fetchall())


def execute(sql: str, *params: Any) -> int:
    """Returns the number of rows changed."""
    return int(run(sql, params).rowcount)


def insert(*rows: models.Model) -> None:
    """Like bulk_create, for rows of one model with no JSON. Only a single row is told its id."""
    meta = rows[0]._meta
    fields = [field for field in meta.fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join([f"({placeholders(fields)})"] * len(rows))
    values = [getattr(row, field.attname) for row in rows for field in fields]
    ids = fetch(f"INSERT INTO {meta.db_table} ({columns}) VALUES {places} RETURNING id", *values)
    if len(rows) == 1:
        rows[0].pk, rows[0]._state.adding, rows[0]._state.db = ids[0][0], False, "default"


def execute_both(first: Statement, second: Statement) -> bool:
    """Two UPDATEs as one: if the first changes no row, the second is not run, and this is False.

    The second must end in a WHERE clause that matches a row, and read nothing that the first wrote.
    """
    if connections["default"].vendor == "sqlite":
        with transaction.atomic():
            return bool(execute(*first) and execute(*second))
    # One round trip, where a transaction takes four.
    sql = f"WITH first AS ({first[0]} RETURNING 1) {second[0]} AND EXISTS (SELECT FROM first)"
    return bool(execute(sql, *first[1:], *second[1:]))


def load(model: type[M], where: str, *params: Any, related: str = "") -> list[M]:
    """Like filter().select_related(related). In `where`, tables go by their models' names."""
    name, (columns, build) = model._meta.model_name, reader(model)
    source = f"{model._meta.db_table} {name}"
    if not related:
        return [
            build(row) for row in fetch(f"SELECT {columns} FROM {source} WHERE {where}", *params)
        ]

    other = getattr(model, related).field.related_model
    other_columns, build_other = reader(other)
    alias, split = other._meta.model_name, len(model._meta.fields)
    source += f" JOIN {other._meta.db_table} {alias} ON {alias}.id = {name}.{related}_id"
    found = []
    for row in fetch(f"SELECT {columns}, {other_columns} FROM {source} WHERE {where}", *params):
        found.append(build(row[:split]))
        setattr(found[-1], related, build_other(row[split:]))
    return found


@cache
def reader(model: type[models.Model]) -> tuple[str, Callable[[Sequence[Any]], Any]]:
    """The model's columns, and the function that makes an instance of their values."""
    connection, fields = connections["default"], model._meta.fields
    columns = [field.get_col(model._meta.db_table) for field in fields]
    converters = [
        (i, convert, column)
        for i, column in enumerate(columns)
        for convert in (
            *connection.ops.get_db_converters(column),
            *column.get_db_converters(connection),
        )
    ]
    names = [field.attname for field in fields]

    def build(row: Sequence[Any]) -> models.Model:
        values = list(row)
        for i, convert, column in converters:
            values[i] = convert(values[i], column, connection)
        instance = model.__new__(model)  # as unpickling does: __init__ sets one field at a time
        vars(instance).update(zip(names, values, strict=True), _state=ModelState())
        instance._state.adding, instance._state.db = False, "default"
        return instance

    return ", ".join(f'{model._meta.model_name}."{field.column}"' for field in fields), build


def execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> int:
    if len(rows) < 2:  # psycopg's pipeline costs more than one statement does
        return sum(execute(sql, *row) for row in rows)
    with open_cursor(connections["default"]) as cursor:
        cursor.executemany(sql, rows)
        return int(cursor.rowcount)


def placeholders(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))
