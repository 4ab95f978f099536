"""Locks and snapshots."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from django.db import connections

NO_FLUSH = "AND set_config('synchronous_commit', 'off', TRUE) = 'off'"
# Behind a pooler, the JIT can be turned off only for a transaction at a time.
NO_JIT = "set_config('jit', 'off', TRUE) = 'off'"
IN_SNAPSHOT = ContextVar("in_snapshot", default=False)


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
