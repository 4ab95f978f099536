"""Running SQL text. Only this package, backups and a package's queries.py may do that."""

import time
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, cast

from django.db import connections, transaction
from django.db.backends.utils import CursorWrapper

Statement = tuple[str, *tuple[Any, ...]]  # SQL, then its parameters

PLAN_SECONDS = 5  # A plan that was made while a table was small must not be kept as it grows.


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


def execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> int:
    if len(rows) < 2:  # For one statement, psycopg's pipeline costs more than it saves.
        return sum(execute(sql, *row) for row in rows)
    with open_cursor(connections["default"]) as cursor:
        cursor.executemany(sql, rows)
        return int(cursor.rowcount)


def placeholders(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))
