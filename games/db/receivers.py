"""Setting up connections to PostgreSQL, and dropping those that the server has closed."""

from typing import Any

from django.core.signals import request_started
from django.db import connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def set_up_session(connection: Any, **_: Any) -> None:
    """Turn on prepared statements and server-side cursors, unless there is a pooler.

    Also turn off the JIT, which on a poor estimate compiles for longer than the query runs.
    Behind a pooler such as PgBouncer, each transaction may get another session, so nothing is set.
    """
    if connection.vendor != "postgresql":
        return
    driver = connection.connection
    with connection.cursor() as cursor:
        # A pooler gives its client a made-up process id, so behind one this selects no row.
        cursor.execute(
            "SELECT set_config('jit', 'off', FALSE) WHERE pg_backend_pid() = %s",
            [driver.info.backend_pid],
        )
        own_session = cursor.fetchone() is not None
    if own_session:
        driver.prepare_threshold = connection.settings_dict["OPTIONS"].get("prepare_threshold", 1)
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = False


@receiver(request_started)
def drop_cut_connection(**_: Any) -> None:
    """Without this, after a restart of PostgreSQL each thread would fail one request.

    Django's health check costs a round trip. This only reads what has already arrived.
    """
    connection: Any = connections["default"]
    if connection.vendor == "postgresql" and connection.connection:
        try:
            connection.connection.pgconn.consume_input()  # This reads the server's last message.
            connection.connection.pgconn.consume_input()  # This finds the end of the stream.
        except connection.Database.OperationalError:
            connection.close()
