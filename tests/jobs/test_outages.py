"""Errors that the database really raised, and the status that a request gets for each."""

from contextlib import ExitStack, closing

import pytest
from django.db import Error, connection, connections, transaction

from games.db.outages import is_outage
from gwap.health import server_error

pytestmark = pytest.mark.django_db
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="needs SQLite")
on_postgres = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")

ADD_A_LARGE_ROW = (
    "INSERT INTO django_session VALUES ('key', hex(zeroblob(5000000)), '2000-01-01 00:00:00')"
)


@pytest.fixture
def verdict(rf):
    def verdict(database, *statements):
        try:
            for statement in statements:
                database.cursor().execute(statement)
        except Error as error:
            return is_outage(error), server_error(rf.get("/")).status_code

    return verdict


@pytest.fixture
def other():
    with closing(connections.create_connection("default")) as other:
        yield other


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT misspelt FROM jobs_job",
        "SELECT * FROM no_such_table",
        "SELEKT 1",
        pytest.param(f"SELECT {', '.join(['id'] * 3000)} FROM jobs_job", id="too many columns"),
        "ROLLBACK TO SAVEPOINT unknown",
    ],
)
def test_a_mistake_in_sql_is_no_outage(verdict, sql):
    assert verdict(connection, sql) == (False, 500)


def test_a_lock_that_is_not_granted_is_an_outage(verdict, other):
    sqlite = connection.vendor == "sqlite"
    impatient = "PRAGMA busy_timeout = 1" if sqlite else "SET lock_timeout = 1"
    with transaction.atomic():  # on SQLite this takes the lock
        if not sqlite:
            connection.cursor().execute("LOCK jobs_job")
        assert verdict(other, impatient, "DELETE FROM jobs_job") == (True, 503)


def test_a_database_that_cannot_be_reached_is_an_outage(verdict, other):
    other.settings_dict = other.settings_dict | {"NAME": "no/such/database"}
    assert verdict(other, "SELECT 1") == (True, 503)


@on_sqlite
def test_a_full_database_is_an_outage(verdict, other):
    assert verdict(other, "PRAGMA max_page_count = 1", ADD_A_LARGE_ROW) == (True, 503)


@on_sqlite
def test_a_rollback_that_fails_after_an_outage_is_part_of_it(other):
    cursor = other.cursor()
    cursor.execute("PRAGMA max_page_count = 1")
    cursor.execute("BEGIN")
    cleanup = ExitStack()
    cleanup.callback(cursor.execute, "ROLLBACK")
    with pytest.raises(Error, match="no transaction is active") as raised, cleanup:
        cursor.execute(ADD_A_LARGE_ROW)  # SQLite ends the transaction by itself
    assert is_outage(raised.value)


@on_postgres
def test_a_cut_connection_is_an_outage(verdict, other):
    assert verdict(other, "SELECT pg_terminate_backend(pg_backend_pid())") == (True, 503)
    assert verdict(other, "SELECT 1") == (True, 503)
