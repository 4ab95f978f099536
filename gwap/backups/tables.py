"""Rows in a form that both databases take, without the ORM's work on each value."""

import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Model

ROWS_AT_ONCE = 2000
FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)
"""


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def fields_of(model: type[Model]) -> dict[str, Any]:
    """The model's stored fields, by column name."""
    fields: Any = model._meta.local_concrete_fields
    return {field.column: field for field in fields if not field.generated}


def dump(model: type[Model]) -> Iterator[tuple[int, bytes]]:
    """Yield the table in parts, each as its number of rows and their compressed JSON."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {quoted(*fields_of(model))} FROM {quoted(model._meta.db_table)}")
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            text = json.dumps(rows, default=plain, separators=(",", ":"), check_circular=False)
            yield len(rows), gzip.compress(text.encode(), compresslevel=1)


def plain(value: Any) -> str | int:
    """A value as SQLite stores it, with bytes in hex. Both databases give their times in UTC."""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix("+00:00")
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1)
    if isinstance(value, bytes):
        return value.hex()
    return str(value)


def load(model: type[Model], columns: Sequence[str], part: bytes) -> int:
    rows, fields = json.loads(gzip.decompress(part)), fields_of(model)
    for place, column in enumerate(columns):
        if read := reader(fields[column]):
            for row in rows:
                if row[place] is not None:
                    row[place] = read(row[place])
    target = f"{quoted(model._meta.db_table)} ({quoted(*columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            places = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({places})", rows)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    return len(rows)


def reader(field: Any) -> Callable[[Any], Any] | None:
    match field.get_internal_type(), connection.vendor:
        case "BinaryField", _:
            return bytes.fromhex
        case "DurationField", "postgresql":
            return lambda number: timedelta(microseconds=number)
        case "JSONField", "sqlite":  # SQLite compares JSON as text, so it must be escaped alike.
            return lambda text: text if text.isascii() else json.dumps(json.loads(text))
    return None


def last_id(model: type[Model]) -> int:
    """The highest id ever given. A deleted player's must not pass to a new one."""
    if not (field := model._meta.auto_field):
        return 0
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            given, params = "SELECT seq FROM sqlite_sequence WHERE name = %s", [table]
        else:
            given = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            params = [quoted(table), field.column]
        cursor.execute(
            f"SELECT ({given}), MAX({quoted(field.column)}) FROM {quoted(table)}", params
        )
        return max(number or 0 for number in cursor.fetchone())


def set_last_id(model: type[Model], number: int) -> None:
    if not number or not (field := model._meta.auto_field):
        return
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, number])
        else:
            sequence = "pg_get_serial_sequence(%s, %s)"
            cursor.execute(f"SELECT setval({sequence}, %s)", [quoted(table), field.column, number])


@contextmanager
def keys_checked_in_bulk(tables: list[str]) -> Iterator[None]:
    """PostgreSQL would spend most of a load on checking foreign keys a row at a time."""
    if connection.vendor == "sqlite":
        yield
        connection.check_constraints(tables)
        return
    connection.check_constraints()  # A table with checks pending cannot be altered.
    with connection.cursor() as cursor:
        cursor.execute(FOREIGN_KEYS, [tables])
        keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
