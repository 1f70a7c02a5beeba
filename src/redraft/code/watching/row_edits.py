"""Changes the rows of a SQLite database for one varied call. Each change returns the way to undo it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from . import databases
from .databases import query, quoted

Undoing = Callable[[], object]


def set_cell(table: str, row: int, column: str, compute: Callable[[Any], Any]) -> Undoing:
    """Replaces a cell with what `compute` makes of it."""
    old = _cells(table, row)[column]
    update = f"UPDATE {quoted(table)} SET {quoted(column)} = ? WHERE rowid = ?"
    _write(table, update, [compute(old), row])
    return partial(_write, table, update, [old, row])


def copy_row(table: str, row: int) -> Undoing:
    """Adds a row like that one, with the next id. It differs only where the table allows no two alike."""
    connection, cells = _holder_of(table), _cells(table, row)
    kinds = {name: kind for name, kind, _ in databases.columns(connection, table)}
    ((last,),) = query(connection, f"SELECT max(rowid) FROM {quoted(table)}")
    unique = _unique_groups(connection, table)
    for group in unique:
        free = [name for name in group if kinds.get(name) != "key" and not name.endswith("_id")]
        if free:
            cells[free[-1]] = _another(cells[free[-1]])
    # The one column that is in no index and is not listed among the others is the row's id.
    kept = {name: each for name, each in cells.items() if name in kinds or any(name in g for g in unique)}
    _insert(table, last + 1, kept)
    return partial(_delete, table, last + 1)


def delete_row(table: str, row: int) -> Undoing:
    cells = _cells(table, row)
    _delete(table, row)
    return partial(_insert, table, row, cells)


def _unique_groups(connection: Any, table: str) -> list[list[str]]:
    """Lists the groups of columns in which no two of a table's rows may agree."""
    indexes = query(connection, f"PRAGMA index_list({quoted(table)})")
    names = [name for _, name, is_unique, *_ in indexes if is_unique]
    groups = [query(connection, f"PRAGMA index_info({quoted(name)})") for name in names]
    return [[column for _, _, column in group if column] for group in groups]


def _another(value: Any) -> Any:
    """Returns a value of the same form. A date moves by a year, and another text gains a letter."""
    if type(value) is not str:
        return value + 1 if type(value) in (int, float) else value
    if value[:4].isdecimal():
        return f"{int(value[:4]) + 1:04}{value[4:]}"
    return value[:1] + value


def _holder_of(table: str) -> Any:
    """Returns the first open connection that has a table of that name."""
    return next(each for each in databases.connections() if _column_names(each, table))


def _column_names(connection: Any, table: str) -> list[str]:
    return [row[1] for row in query(connection, f"PRAGMA table_info({quoted(table)})")]


def _cells(table: str, row: int) -> dict[str, Any]:
    """Reads a row as it is stored, without the project's converters."""
    connection = _holder_of(table)
    names = _column_names(connection, table)
    listed = ", ".join(f"+{quoted(name)}" for name in names)
    (values,) = query(connection, f"SELECT {listed} FROM {quoted(table)} WHERE rowid = ?", [row])
    return dict(zip(names, values))  # noqa: B905


def _insert(table: str, row: int, cells: dict[str, Any]) -> None:
    names = ", ".join(["rowid", *map(quoted, cells)])
    places = ", ".join("?" * (len(cells) + 1))
    _write(table, f"INSERT INTO {quoted(table)} ({names}) VALUES ({places})", [row, *cells.values()])


def _delete(table: str, row: int) -> None:
    _write(table, f"DELETE FROM {quoted(table)} WHERE rowid = ?", [row])


def _write(table: str, sql: str, values: list[Any]) -> None:
    """Runs a statement, and leaves the connection within a transaction only if it was in one."""
    connection = _holder_of(table)
    was_idle = not connection.in_transaction
    try:
        query(connection, sql, values)
    finally:
        if was_idle:
            connection.commit()
