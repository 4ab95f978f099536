"""Locks and snapshots."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.db import connections, transaction
from django.db.models import BooleanField, Model, QuerySet
from django.db.models.expressions import RawSQL

from games.db.compiled import Query
from games.db.sql import execute

M = TypeVar("M", bound=Model)

LONGEST_SLEEP = 0.1  # A writer that finds SQLite locked sleeps up to so long between tries.
NO_FLUSH = "set_config('synchronous_commit', 'off', TRUE) = 'off'"
# Behind a pooler, the JIT can be turned off only for a transaction at a time.
NO_JIT = "set_config('jit', 'off', TRUE) = 'off'"
IN_SNAPSHOT = ContextVar("in_snapshot", default=False)


@contextmanager
def locked_row(model: type[M], pk: int, redoable: bool = False) -> Iterator[M]:
    """A transaction that holds one row's lock, with the row as it is now.

    If the work is `redoable`, its commit does not wait for the disk. The next other commit does.
    """
    connection = connections["default"]
    redoable = redoable and not connection.in_atomic_block
    with ExitStack() as stack:
        if redoable and connection.vendor == "sqlite":
            execute("PRAGMA synchronous=NORMAL")
            stack.callback(execute, "PRAGMA synchronous=FULL")
        stack.enter_context(transaction.atomic())
        if not (row := row_to_lock.first(pk, model=model, redoable=redoable)):
            raise model.DoesNotExist(f"There is no {model._meta.verbose_name} {pk}.")  # type: ignore[attr-defined]
        yield row


@Query
def row_to_lock(pk: int, *, model: type[Model], redoable: bool) -> QuerySet:
    row: QuerySet = QuerySet(model).filter(pk=pk).order_by()
    if connections["default"].vendor == "sqlite":
        return row  # Its transaction is its lock.
    # As conditions, these settings cost no round trip.
    settings = f"{NO_JIT} AND {NO_FLUSH}" if redoable else NO_JIT
    # NO KEY lets others insert rows that point at this one.
    return row.filter(RawSQL(settings, [], BooleanField())).select_for_update(no_key=True)


def give_way() -> None:
    """Call between the steps of long work. SQLite keeps no queue, so waiting players need a gap."""
    if not connections["default"].in_atomic_block:  # Inside one, the lock is still held.
        time.sleep(LONGEST_SLEEP)


@contextmanager
def snapshot() -> Iterator[None]:
    """A read-only transaction that sees one moment and blocks nobody, for long work."""
    connection = connections["default"]
    if connection.in_atomic_block or IN_SNAPSHOT.get():
        yield
        return
    with connection.cursor() as cursor, ExitStack() as stack:
        # Not atomic(): on SQLite that takes the only write lock.
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA query_only = ON")
            stack.callback(cursor.execute, "PRAGMA query_only = OFF")
            cursor.execute("BEGIN")
        else:
            cursor.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT {NO_JIT}")
        stack.callback(connection.rollback)
        stack.callback(IN_SNAPSHOT.reset, IN_SNAPSHOT.set(True))
        yield
