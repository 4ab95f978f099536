"""The tables as a set of migrations makes them, which need not be this release's set."""

from typing import Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Key = tuple[str, str]  # an app's label and a migration's name
Tables = dict[str, type[Model]]

HISTORY = MigrationRecorder.Migration._meta.db_table


def applied(loader: MigrationLoader) -> list[Key]:
    return sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)


def tables_of(loader: MigrationLoader) -> Tables:
    state = loader.project_state(applied(loader))
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
        if model._meta.app_label in loader.migrated_apps
    }


def history(loader: MigrationLoader) -> list[Key]:
    """What is applied, with a squashed migration given as its parts: those names never change."""
    nodes: Any = loader.graph.nodes
    return sorted(part for key in applied(loader) for part in nodes[key].replaces or [key])


def unknown(loader: MigrationLoader, keys: list[Key]) -> list[Key]:
    """Those of the migrations that this release and its apps do not have."""
    parts = {part for each in loader.disk_migrations.values() for part in each.replaces}
    return [key for key in keys if key not in loader.disk_migrations and key not in parts]


def rebuild(old: Tables, keys: list[Key]) -> Tables:
    """Drop the tables, and make them as these migrations do. Call in a transaction."""
    cascade = "" if connection.vendor == "sqlite" else "CASCADE"
    with connection.cursor() as cursor:
        for table in [*old, HISTORY]:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} {cascade}")

    # Whether a squashed migration or its parts are used depends on what the loader finds applied.
    recorder = MigrationRecorder(connection)
    for key in keys:
        recorder.record_applied(*key)
    executor = MigrationExecutor(connection, run_pending_checks)
    targets, tables = applied(executor.loader), tables_of(executor.loader)
    recorder.flush()
    executor.loader.applied_migrations = {}
    plan: Any = [(executor.loader.graph.nodes[key], False) for key in targets]
    executor.migrate(targets, plan)  # The executor puts the plan in order itself.
    return tables


def run_pending_checks(action: str, *_: Any) -> None:
    """Rows that a migration adds leave checks pending, and PostgreSQL then alters no table."""
    if action == "apply_success":
        connection.check_constraints()
