"""The rows of the SQLite databases that the process uses, read without disturbing their connections.

Rows are compared as they stand, so how a query was written never shows.
"""

from __future__ import annotations

import weakref
from contextlib import closing, suppress
from typing import Any

from .unpatched import absolute, kind_of

_MOST_TABLES, _MOST_ROWS = 120, 200

Rows = dict[int, tuple[Any, ...]]
Tables = dict[str, tuple[list[str], Rows]]
"""Each table's columns, and its latest rows by their ids."""

_connections: list[weakref.ref[Any]] = []
_first_seen: dict[str, Tables] = {}
"""Each file that was opened during this test, as it was then."""
_cache: dict[Any, tuple[Any, Tables]] = {}
_readers: dict[str, tuple[list[str], str]] = {}
_sqlite: Any = None
_connect: Any = None


def tap(module: Any) -> None:
    """Takes `sqlite3`, and has it make connections that can be found again without being kept alive."""
    global _sqlite, _connect
    _sqlite, _connect = module, module.connect

    class Connection(module.Connection):  # type: ignore[misc]
        pass

    def connect(*args: Any, **options: Any) -> Any:
        if len(args) < 6:
            options.setdefault("factory", Connection)
        connection = _connect(*args, **options)
        with suppress(Exception):
            _note(connection)
        return connection

    module.connect = module.dbapi2.connect = connect


def _note(connection: Any) -> None:
    """Remembers a new connection, and the rows that its file holds as the test first opens it."""
    file = query(connection, "PRAGMA database_list")[0][2]
    vars(connection)["_redraft_file"] = file and absolute(file)
    _connections[:] = [each for each in _connections if each()]
    _connections.append(weakref.ref(connection))
    if file and absolute(file) not in _first_seen:
        _first_seen[absolute(file)] = _of_file(absolute(file))


def forget() -> None:
    """Drops all cached rows, since a rollback between two tests leaves no sign on the connection."""
    _cache.clear()
    _first_seen.clear()


def connections() -> list[Any]:
    """Returns those that are open, and that this thread may use."""
    found = []
    for connection in filter(None, (each() for each in _connections)):
        with suppress(_sqlite.Error):
            _sqlite.Cursor(connection)
            if connection.total_changes >= 0:
                found.append(connection)
    return found


def files() -> set[str]:
    """Returns the paths of the database files that are open, or that this test has opened."""
    in_use = (vars(each).get("_redraft_file") for each in connections())
    return {*filter(None, in_use), *_first_seen}


def query(connection: Any, sql: str, values: Any = ()) -> list[Any]:
    return list(_sqlite.Cursor(connection).execute(sql, values))


def quoted(name: str) -> str:
    """Returns a name as a quoted identifier of SQL."""
    return '"' + name.replace('"', '""') + '"'


def tables(connection: Any) -> Tables:
    """Reads the columns and the latest rows of each of the connection's tables."""
    found: Tables = {}
    listing = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    with suppress(_sqlite.Error):
        for name, definition in query(connection, listing)[:_MOST_TABLES]:
            with suppress(_sqlite.Error, ValueError):
                found[name] = _table(connection, name, definition)
    return found


def _table(connection: Any, name: str, definition: str) -> tuple[list[str], Rows]:
    """Reads one table's column names and latest rows. `definition` is its CREATE statement."""
    if definition not in _readers:
        names = [row[1] for row in query(connection, f"PRAGMA table_info({quoted(name)})")]
        # The plus sign hides a column's declared type, so that the project's converters stay out of it.
        cells = ", ".join(f"+{quoted(each)}" for each in names)
        latest = f"SELECT rowid, {cells} FROM {quoted(name)} ORDER BY rowid DESC LIMIT {_MOST_ROWS}"
        _readers[definition] = names, latest
    names, latest = _readers[definition]
    return names, {row[0]: row[1:] for row in query(connection, latest)}


def columns(connection: Any, table: str) -> list[tuple[str, str, bool]]:
    """Lists the columns that are no keys, each with its declared type and whether it may be NULL."""
    keys = {row[3] for row in query(connection, f"PRAGMA foreign_key_list({quoted(table)})")}
    return [
        (name, kind.lower() if name not in keys else "key", not required)
        for _, name, kind, required, _, primary in query(connection, f"PRAGMA table_info({quoted(table)})")
        if not primary
    ]


def parents(connection: Any, table: str) -> set[str]:
    """Names the tables to which a table's foreign keys refer."""
    return {row[2] for row in query(connection, f"PRAGMA foreign_key_list({quoted(table)})")}


def _of_file(file: str) -> Tables:
    """Reads the tables of a database file through a connection of its own, or none if it cannot."""
    if kind_of(file) == "file":
        with suppress(_sqlite.Error), closing(_connect(file, timeout=0)) as connection:
            return tables(connection)
    return {}


def snapshot() -> dict[Any, Tables]:
    """Reads each database: through a connection that is open, or else from its file."""
    found: dict[Any, Tables] = {}
    for connection in sorted(connections(), key=lambda each: each.in_transaction):
        file = vars(connection).get("_redraft_file")
        stamp = connection.total_changes, connection.in_transaction, file and _version(connection)
        if _cache.get(id(connection), (None,))[0] != stamp:
            _cache[id(connection)] = stamp, tables(connection)
        found[file or id(connection)] = _cache[id(connection)][1]
    for file in _first_seen.keys() - found.keys():
        found[file] = _of_file(file)
    return found


def _version(connection: Any) -> Any:
    """Returns SQLite's data version, which changes when another connection commits."""
    with suppress(_sqlite.Error):
        return query(connection, "PRAGMA data_version")
    return None


def changes(before: dict[Any, Tables]) -> dict[str, Any]:
    """Returns the rows that differ from a snapshot, by table and id. A deleted row is None."""
    found: dict[str, Any] = {}
    for database, now in snapshot().items():
        earlier = before.get(database, _first_seen.get(database, {}))
        for table, (names, rows) in now.items() if now is not earlier else ():
            was = earlier.get(table, ([], {}))[1]
            changed = {
                key: _cells(names, row, was.get(key)) for key, row in rows.items() if was.get(key) != row
            }
            oldest = min(rows) if len(rows) == _MOST_ROWS else float("-inf")
            gone = {key: None for key in was if key not in rows and key > oldest}
            if changed or gone:
                found[table] = {**changed, **gone}
    return found


def _cells(names: list[str], row: tuple[Any, ...], earlier: tuple[Any, ...] | None) -> dict[str, Any]:
    """Returns a row's cells by column. Of a row that was there before, only those that changed."""
    if earlier is None or len(earlier) != len(row):
        return dict(zip(names, row))  # noqa: B905
    return {name: now for name, now, was in zip(names, row, earlier) if now != was}  # noqa: B905


def columns_of(changed: dict[str, Any]) -> dict[str, list[str]]:
    """Returns the column names of each table in which rows have changed."""
    known = (
        {table: names for each in snapshot().values() for table, (names, _) in each.items()}
        if changed
        else {}
    )
    return {table: known.get(table, []) for table in changed}


def uncommitted() -> bool:
    """Says whether any open connection is in the middle of a transaction."""
    return any(connection.in_transaction for connection in connections())
