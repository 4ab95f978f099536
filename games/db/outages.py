"""Failures that say nothing about the work, and end by themselves or by an operator's hand.

An error's class does not tell them from mistakes: SQLite raises OperationalError for a full disk
and for a misspelt column alike. The driver's code does.
"""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import Error, OperationalError, connection, transaction

from games.db.sql import fetch
from games.files.disk import write_failure

DISK_OUTAGES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)
SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,  # a lost race for a lock
)
# How their SQLSTATEs begin.
POSTGRES_OUTAGES = (
    "08",  # the connection failed, or PgBouncer has none to give
    "25P03",  # the server ended a transaction that was idle for too long
    "40",  # a deadlock, or a conflict with another transaction
    "53",  # the server is out of disk, memory or connections
    "55P03",  # a lock was not granted in time
    "57",  # the server is stopping or starting, or it cancelled the statement
    "58",  # the server's disk failed
)

POSTGRESQL_DISK_FULL = "53100"


def is_outage(error: BaseException | None) -> bool:
    if isinstance(error, (ConnectionError, TimeoutError)):
        return True
    return is_database_outage(error) or (isinstance(error, OSError) and error.errno in DISK_OUTAGES)


def is_database_outage(error: BaseException | None) -> bool:
    """Also true of an error in cleaning up after an outage, such as a rollback that fails."""
    while error:
        if isinstance(error, Error) and has_outage_code(error):
            return True
        error = error.__context__
    return False


@contextmanager
def suppress_database_outage() -> Iterator[None]:
    try:
        yield
    except Error as error:
        if not is_database_outage(error):
            raise


def has_outage_code(error: Error) -> bool:
    from_driver = error.__cause__
    if isinstance(from_driver, sqlite3.Error):
        extended_code = getattr(from_driver, "sqlite_errorcode", 0)
        return extended_code & 0xFF in SQLITE_OUTAGES  # The low byte is the primary code.
    if state := getattr(from_driver, "sqlstate", None):
        return bool(state.startswith(POSTGRES_OUTAGES))
    return isinstance(error, OperationalError)  # No server was there to give a code.


def is_read_only() -> bool:
    return connection.vendor == "postgresql" and fetch("SHOW transaction_read_only") == [("on",)]


def database_write_failure() -> str:
    if connection.vendor == "sqlite":
        return write_failure(Path(connection.settings_dict["NAME"]).parent)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # With so little memory the series goes to a temporary file, and no table is touched.
            cursor.execute("SET LOCAL work_mem = '64kB'")
            cursor.execute("SELECT count(*) FROM generate_series(1, 10000)")
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) != POSTGRESQL_DISK_FULL:
            raise
        return str(error)
    return ""
