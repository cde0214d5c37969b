"""Connects Django to a desk's database. One process can have several open."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.db import DatabaseError, connections

from replydesk.errors import DeskError
from replydesk.store import django_settings

DATABASE_FILE = "desk.sqlite3"
APP = "replydesk.store"
_LOCK_WAIT_SECONDS = 120


def set_up_django() -> None:
    if not settings.configured:
        settings.configure(**{name: value for name, value in vars(django_settings).items() if name.isupper()})
        django.setup()
    elif APP not in settings.INSTALLED_APPS:
        raise DeskError(f'This program has Django settings of its own. Add "{APP}" to its INSTALLED_APPS.')


def connect(folder: Path) -> str:
    """Bring the folder's database up to this version's format, and give its alias."""
    set_up_django()
    alias = str((folder / DATABASE_FILE).resolve())
    options = {
        "timeout": _LOCK_WAIT_SECONDS,
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": alias, "OPTIONS": options, "TIME_ZONE": "UTC"}
    connections.settings.setdefault(alias, connections.configure_settings({"default": database})["default"])
    connections[alias].close()  # The file may have been replaced since it was last open.
    with database_errors(alias):
        _migrate(alias)
    return alias


@contextmanager
def database_errors(alias: str) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        raise DeskError(f"{alias}: {error}. Check the disk and the file's permissions, or restore a backup.") from error


def _migrate(alias: str) -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connections[alias])
    graph = executor.loader.graph
    if any(app == "store" and (app, name) not in graph.nodes for app, name in executor.loader.applied_migrations):
        raise DeskError(f"{alias}: a newer Replydesk has saved this desk. Upgrade Replydesk to open it.")
    if executor.migration_plan(latest := graph.leaf_nodes("store")):
        executor.migrate(latest)
