"""Locks, snapshots, and reading many rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import connections, models, transaction

from games.catalog.models import Game
from games.catalog.statements import execute, load

BATCH = 5000
NO_FLUSH = "AND set_config('synchronous_commit', 'off', TRUE) = 'off'"
# Behind a pooler, the JIT can be turned off only for a transaction at a time.
NO_JIT = "set_config('jit', 'off', TRUE) = 'off'"
IN_SNAPSHOT = ContextVar("in_snapshot", default=False)


@contextmanager
def locked_game(game_id: int, redoable: bool = False) -> Iterator[Game]:
    """A transaction holding the game's lock, with the game as it is now. Keep it short.

    If the work is `redoable`, its commit does not wait for the disk. The next other commit does.
    """
    connection, lock = connections["default"], ""
    redoable = redoable and not connection.in_atomic_block
    with ExitStack() as stack:
        if connection.vendor != "sqlite":  # whose transaction is its lock
            # NO KEY lets others insert rows that point at the game.
            lock = f"AND {NO_JIT} {NO_FLUSH if redoable else ''} FOR NO KEY UPDATE"
        elif redoable:
            execute("PRAGMA synchronous=NORMAL")
            stack.callback(execute, "PRAGMA synchronous=FULL")
        stack.enter_context(transaction.atomic())
        if not (games := load(Game, f"id = %s {lock}", game_id)):
            raise Game.DoesNotExist(f"There is no game {game_id}.")
        yield games[0]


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
