"""Hands Django's migrated SQLite database from one watched run of a tree to the next.

Migrating is most of a short run. A run that confirms a failure or a difference never takes this way.
"""

from __future__ import annotations

import _sqlite3
import os
import tempfile
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from .bytecode import Shared

_LARGEST = 20 * 10**6


def reuse(command_module: Any, tree_key: str, shared: Shared) -> None:
    """Has Django's `migrate` fill each new test database from an earlier run, or keep it for a later one."""
    apps, connections = command_module.apps, command_module.connections
    migrate, seen = command_module.Command.handle, set()

    def handle(command: Any, *arguments: Any, **options: Any) -> Any:
        alias = options["database"]
        is_first, connection = alias not in seen, connections[alias]
        seen.add(alias)
        is_whole = options["run_syncdb"] and not options["app_label"]
        if (
            not (is_first and is_whole and connection.vendor == "sqlite")
            or connection.introspection.table_names()
        ):
            return migrate(command, *arguments, **options)
        # A file of tests may bring models of its own.
        tables = sorted(model._meta.db_table for model in apps.get_models())
        key = f"database:{tree_key}:{alias}:{zlib.crc32(ascii(tables).encode())}"
        if key in shared.known:
            return _restore(connection.connection, shared.known[key])
        migrate(command, *arguments, **options)
        connection.ensure_connection()
        if image := _image_of(connection.connection):
            shared.add(key, image)
        return None

    command_module.Command.handle = handle


def _image_of(database: Any) -> str:
    """Returns the database's file as text, or nothing if it is too large to pass on."""
    with _scratch_file() as path:
        with closing(_sqlite3.connect(path)) as copy:
            database.backup(copy)
        if os.path.getsize(path) > _LARGEST:
            return ""
        with open(path, "rb") as file:
            return b2a_base64(zlib.compress(file.read(), 1)).decode()


def _restore(database: Any, image: str) -> None:
    with _scratch_file() as path:
        with open(path, "wb") as file:
            file.write(zlib.decompress(a2b_base64(image)))
        with closing(_sqlite3.connect(path)) as copy:
            copy.backup(database)


@contextmanager
def _scratch_file() -> Iterator[str]:
    """Gives a path by a fixed name, since drawing one would shift the chance that the watcher has pinned."""
    path = os.path.join(os.environ.get("TMPDIR") or tempfile.gettempdir(), "redraft-migrated.sqlite3")
    try:
        yield path
    finally:
        os.remove(path)
