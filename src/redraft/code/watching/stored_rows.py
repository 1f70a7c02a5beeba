"""Lists the ways to vary what a call finds in the database, since code may load its own rows.

Tests store few rows, and tidy ones. So a cell is changed, a row gets a sibling, or a row loses its children.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from . import databases
from .cases import DOUBTFUL
from .slots import Slot, choices
from .substitutes import MOVED_DATES, Substitutes
from .variation_steps import COPY, DROP, ROWS, Step

_FRAMEWORK_TABLES = re.compile(r"django_|auth_permission|alembic_")
_MOST_CHILDREN = 12


class _Column(NamedTuple):
    name: str
    kind: str
    may_be_none: bool
    cells: dict[int, Any]
    """Its values, by the ids of their rows."""

    @property
    def is_key(self) -> bool:
        return self.kind == "key" or self.name.endswith("_id")


class StoredRows:
    """The variations of the rows in those tables of which the code names some column."""

    def __init__(
        self, substitutes: Substitutes, reads: set[str], stakes: set[str], held: set[tuple[str, Any]]
    ) -> None:
        """`held` are the rows among the call's arguments. They would go stale, and are left as they are."""
        self._substitutes, self._reads, self._stakes, self._held = substitutes, reads, stakes, held
        self._tables: dict[str, list[_Column]] = {}
        self._parents: set[str] = set()
        for connection in databases.connections()[:2]:
            for table, (names, rows) in databases.tables(connection).items():
                if rows and not _FRAMEWORK_TABLES.match(table):
                    self._read(connection, table, names, rows)

    def _read(self, connection: Any, table: str, names: list[str], rows: databases.Rows) -> None:
        """Notes a table's columns, and the tables to which it refers."""
        self._parents |= databases.parents(connection, table)
        self._tables[table] = [
            _Column(name, kind, may_be_none, {row: cells[names.index(name)] for row, cells in rows.items()})
            for name, kind, may_be_none in databases.columns(connection, table)
        ]

    def cells(self) -> Iterator[Iterator[Slot]]:
        """Yields, for each column that the code names, the slots of its first and last cells."""
        for table, columns in self._tables.items():
            for column in _named(columns, self._reads):
                yield self._of_column(table, column)

    def whole_rows(self) -> Iterator[Iterator[list[Step]]]:
        """Yields, for each table that the changed statements name, variations that add or delete rows."""
        for table, columns in self._tables.items():
            if _named(columns, self._stakes) or self._is_named(table):
                yield self._of_table(table, columns)

    def _is_named(self, table: str) -> bool:
        """Says whether the changed statements name a table, its model or a relation that leads to it."""
        stem = _stem(table.rpartition("_")[2])
        return any(_stem(word.lower().removesuffix("_set")) in (stem, _stem(table)) for word in self._stakes)

    def _of_table(self, table: str, columns: list[_Column]) -> Iterator[list[Step]]:
        """Yields copies of the first and last rows, moves and losses of rows, and copies that differ."""
        rows = sorted(columns[0].cells) if columns else []
        ends = list(dict.fromkeys([*rows[:1], *rows[-1:]]))
        yield from ([_step(table, row, COPY)] for row in ends)
        if not self._is_held(table):
            yield from _under_one_parent(table, columns)
        if self._holds_only_children(table, columns) and not self._is_held(table):
            yield from ([_step(table, row, DROP) for row in each] for each in _families(columns))
        at_stake = _named(columns, self._stakes)
        siblings = [self._siblings(table, row, column) for row in ends for column in at_stake]
        yield from (steps for turn in zip_longest(*siblings) for steps in turn if steps)

    def _siblings(self, table: str, row: int, column: _Column) -> Iterator[list[Step]]:
        """Yields variations that add a copy of a row with another value in that column."""
        copy = max(column.cells) + 1
        for value in self._values(table, column, row):
            yield [_step(table, row, COPY), _step(table, copy, value, column.name)]

    def _holds_only_children(self, table: str, columns: list[_Column]) -> bool:
        """Says whether no row refers to those of a table, by a declared key or by a column's name."""
        keys = (each.name for others in self._tables.values() for each in others if each.is_key)
        is_parent = table in self._parents or _stem(table) in (_stem(key.removesuffix("_id")) for key in keys)
        return any(column.is_key for column in columns) and not is_parent

    def _is_held(self, table: str) -> bool:
        return any(name == table for name, _ in self._held)

    def _of_column(self, table: str, column: _Column) -> Iterator[Slot]:
        for row in sorted({min(column.cells), max(column.cells)}):
            if (table, row) not in self._held:
                yield Slot(
                    [ROWS, table, row, column.name],
                    column.name,
                    column.cells[row],
                    column.kind,
                    column.may_be_none,
                    options=self._values(table, column, row),
                )

    def _values(self, table: str, column: _Column, row: int) -> tuple[str, ...]:
        """Returns the other values to try in a cell."""
        values = choices(_django_field(table, column.name)) or self._of_stored(column, column.cells[row])
        return tuple(each for each in dict.fromkeys(values) if each != repr(column.cells[row]))

    def _of_stored(self, column: _Column, value: Any) -> tuple[str, ...]:
        """Goes by a column's type and its other rows. SQLite stores truth as a number, and dates as text."""
        others = [each for each in dict.fromkeys(column.cells.values()) if each not in (None, value)]
        present = tuple(map(repr, others[:3]))
        if "bool" in column.kind:
            return "0", "1"
        if "date" in column.kind and value is None:
            hour = " 12:00:00" if "time" in column.kind else ""
            return f"'2099-06-15{hour}'", f"'2020-06-15{hour}'"
        if "date" in column.kind:
            return MOVED_DATES
        if column.kind == "key" or (type(value) is str and value[:1] in ("{", "[")):
            return present
        made = self._substitutes.of_kind(column.kind) if value is None else self._substitutes.of(value, [])
        usable = [each for each in islice(made, 8) if "Decimal" not in each]
        # Another row's value makes a tie, or joins that row's group.
        return (*usable[:2], *present[:1], *usable[2:])


def _named(columns: list[_Column], names: set[str]) -> list[_Column]:
    return [column for column in columns if {column.name, column.name.removesuffix("_id")} & names]


def _stem(name: str) -> str:
    """Returns what the singular and the plural of a name share."""
    return re.sub(r"(?:ies|es|s|e|y)$", "", name)


def _under_one_parent(table: str, columns: list[_Column]) -> Iterator[list[Step]]:
    """Yields, for each key of a small table, the variation that gives all its rows the first one's parent."""
    for column in (each for each in columns if each.is_key and len(each.cells) <= _MOST_CHILDREN):
        parent = column.cells[min(column.cells)]
        others = [row for row in sorted(column.cells) if column.cells[row] != parent]
        if others and parent is not None:
            yield [_step(table, row, repr(parent), column.name) for row in others]


def _families(columns: list[_Column]) -> list[list[int]]:
    """Lists the rows that share the first row's parent, and those that share the last's."""
    found = []
    for cells in (column.cells for column in columns if column.is_key):
        for parent in (cells[min(cells)], cells[max(cells)]):
            family = [row for row in cells if cells[row] == parent]
            if family not in found and len(family) <= _MOST_CHILDREN:
                found.append(family)
    return found[:2]


def _step(table: str, row: int, value: str, *column: str) -> Step:
    return {"path": [ROWS, table, row, *column], "value": value, "standing": DOUBTFUL}


def _django_field(table: str, column: str) -> Any:
    """Returns the field of the Django model that is stored in that column, if there is one."""
    apps = getattr(sys.modules.get("django.apps"), "apps", None)
    models = apps.get_models() if apps and apps.ready else []
    fields = (
        each for model in models if model._meta.db_table == table for each in model._meta.concrete_fields
    )
    return next((field for field in fields if field.column == column), None)
