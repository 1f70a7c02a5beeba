"""A list of tasks, from a file or from dicts: checked whole before any is run, and kept on disk."""

import hashlib
import json
import math
import os
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

from redraft.core.errors import UsageError
from redraft.files.names import is_file_name
from redraft.files.reading.encoding import normalise
from redraft.runs.batch.task_file import FOR_REQUEST, Record, TaskFile, column_name

Tasks = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

RULES = ("require", "hidden_require")
_SEVERAL = ("source", "tests", "hidden_tests")
_PROBLEMS_SHOWN = 10
_LONGEST_ID = 200


class TaskRow(NamedTuple):
    id: str
    place: str
    """This is where it stands, for messages: "line 3"."""
    fields: dict[str, Any]
    """These are the cells that have a meaning and are not blank. Rules, sources and tests are lists."""
    carried: dict[str, Any]
    """These are the columns to carry through to the result, under their own names."""
    fingerprint: str


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


class TaskList:
    """Checks a list of tasks, and keeps it on disk. `meaningful` names the columns that make up a task."""

    def __init__(
        self,
        tasks: Tasks | TaskFile,
        meaningful: tuple[str, ...],
        vet: Callable[[TaskRow], object],
        encoding: str | None = None,
    ) -> None:
        self.columns: dict[str, None] = {}
        """These are the carried columns, in the order in which they first appear."""
        self._file_named: str | None = None
        self._meaningful, self._count = meaningful, 0
        with ExitStack() as reading, ExitStack() as on_failure:
            source = (
                reading.enter_context(TaskFile(Path(tasks), encoding))
                if isinstance(tasks, str | os.PathLike)
                else tasks
            )
            self.name, unit = (
                (source.name, source.unit) if isinstance(source, TaskFile) else ("tasks", "task")
            )
            self._spool = on_failure.enter_context(tempfile.TemporaryFile())
            self._read(_records(source), unit, vet)
            on_failure.pop_all()
        how_read = source.how_read if isinstance(source, TaskFile) else ()
        self.notices = list(filter(None, (*how_read, self._file_named)))
        """These are about the file's encoding, and the first cell that seems to name a file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[TaskRow]:
        position = 0
        for _ in range(self._count):
            self._spool.seek(position)
            row, position = pickle.load(self._spool), self._spool.tell()
            yield row

    def _read(self, records: Iterable[Record], unit: str, vet: Callable[[TaskRow], object]) -> None:
        """Checks each record and spools its row to disk.

        Raises one UsageError that names every broken row.
        """
        places: dict[str, int] = {}
        copies = Counter[str]()
        problems: dict[str, list[int]] = {}
        for number, cells in records:
            try:
                if row := self._row(f"{unit} {number}", cells, copies):
                    if (first := places.setdefault(row.id, number)) != number:
                        raise UsageError(f"the id '{row.id}' repeats that of {unit} {first}. Change one.")
                    vet(row)
                    self._file_named = self._file_named or _file_named(row, self.name)
                    pickle.dump(row, self._spool)
                    self.columns.update(dict.fromkeys(row.carried))
                    self._count += 1
            except UsageError as error:
                problems.setdefault(str(error), []).append(number)
        if problems:
            raise UsageError(f"{self.name}, {_listed(problems, unit)} Nothing was run.")
        if not self._count:
            raise UsageError(f"{self.name} holds no task. Give at least one row with a request.")

    def _row(self, place: str, cells: object, copies: Counter[str]) -> TaskRow | None:
        """Sorts a record's cells into the task's fields and the carried columns.

        A blank record gives None.
        """
        if isinstance(cells, UsageError):
            raise cells
        if not isinstance(cells, Mapping):
            raise UsageError('it is not an object. Write it as {"request": "..."}.')
        cells = {normalise(str(header)): _as_json_data(value) for header, value in cells.items()}
        if all(map(_is_blank, cells.values())):
            return None
        fields, carried = {}, {}
        for header, value in cells.items():
            name = column_name(header)
            if name != "id" and name not in self._meaningful:
                carried[header] = value
            elif name in fields:
                raise UsageError(f"'{name}' is given twice. Remove one.")
            elif not _is_blank(value):
                fields[name] = _field(name, value)
        _refuse_other_names(fields, carried, "request" in map(column_name, cells))
        given = fields.pop("id", None)
        fingerprint = digest({name: _trimmed(value) for name, value in fields.items()})
        if given is None:
            # From the content, so that rows can be added, removed and moved between runs.
            copies[fingerprint] += 1
            given = f"t{fingerprint}" + (f"-{copies[fingerprint]}" if copies[fingerprint] > 1 else "")
        return TaskRow(given, place, fields, carried, fingerprint)


def _refuse_other_names(fields: Mapping[str, Any], carried: Mapping[str, Any], has_column: bool) -> None:
    """Raises UsageError if a row seems to hold its request under another name, such as `prompt`.

    A draft or a source is a task by itself, so that would go unnoticed.
    """
    is_task = bool(fields.keys() - {"id", "recipe"})
    if (is_task and has_column) or "output_1" in fields:
        return
    for header, cell in carried.items():
        name = column_name(header).removesuffix("s")
        # One word under `task` is more likely a category.
        is_label = is_task and name == "task" and len(str(cell).split()) == 1
        if name.removeprefix("user_").removesuffix("_text") in (*FOR_REQUEST, "request") and not (
            _is_blank(cell) or is_label
        ):
            otherwise = " If not, add an empty 'request'." if is_task else ""
            raise UsageError(
                f"it has no request. If '{header}' holds it, rename that to 'request'.{otherwise}"
            )


def _file_named(row: TaskRow, source: str) -> str | None:
    """Returns a notice if one of a row's texts looks like the name of a file."""
    for name in ("draft", *_SEVERAL):
        cell = row.fields.get(name, [])
        for text in filter(is_file_name, cell if isinstance(cell, list) else [cell]):
            return (
                f"{source}, {row.place}: its {name} '{text.strip()}' is taken as the text itself, and no "
                "file is read. Put the file's contents in the cell."
            )
    return None


def _records(tasks: object) -> Iterable[Record]:
    """Numbers the tasks that were given from Python. Raises UsageError if they are not a list of rows."""
    if isinstance(tasks, TaskFile):
        return tasks
    if isinstance(tasks, Mapping | bytes) or not isinstance(tasks, Iterable) or hasattr(tasks, "columns"):
        raise UsageError(
            f"tasks is a {type(tasks).__name__}. Give a path, or a list of dicts that each have a 'request'."
        )
    return enumerate(tasks, 1)


def _as_json_data(value: object, depth: int = 32) -> Any:
    """Returns a cell as JSON data. NaN, which a data frame has for an empty cell, becomes None."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, int | float):
        return value
    if not depth:
        raise UsageError("it is nested too deeply. Flatten it.")
    if isinstance(value, Mapping):
        return {normalise(str(key)): _as_json_data(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json_data(item, depth - 1) for item in value]
    if isinstance(value, os.PathLike):
        raise UsageError("a task holds text, not files. Pass path.read_text(), or str(path) for a recipe.")
    return normalise(str(value))


def _is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def _field(name: str, value: Any) -> Any:
    """Returns a cell as its field's value: a list of texts for rules, sources and tests, or else one text."""
    if name in RULES and isinstance(value, str):
        value = _rules(value)
    if name in RULES or name in _SEVERAL:
        return [_text(name, item) for item in (value if isinstance(value, list) else [value])]
    text = _text(name, value)
    if name == "id" and (len(text := " ".join(text.split())) > _LONGEST_ID or not text.isprintable()):
        raise UsageError(f"its id is garbled or over {_LONGEST_ID} characters long. Give a plain, short one.")
    return text.strip() if name in ("recipe", "label") else text


def _text(name: str, value: object) -> str:
    """Returns a cell as text. A number is written out, and anything else raises UsageError."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(int(value) if value == int(value) else value)
    raise UsageError(f"its {name} is not text. Put it in quotes.")


def _rules(cell: str) -> Any:
    """Reads a cell of rules, written as a JSON list or one a line."""
    if not cell.lstrip().startswith("["):
        return [line.strip() for line in cell.split("\n") if line.strip()]
    try:
        return _as_json_data(json.loads(cell.strip()))
    except (ValueError, RecursionError):
        raise UsageError(
            'its rules are not a JSON list. Write ["words=..50", "json"], or one a line.'
        ) from None


def _trimmed(value: str | list[str]) -> object:
    return value.strip() if isinstance(value, str) else [item.strip() for item in value]


def _listed(problems: dict[str, list[int]], unit: str) -> str:
    """Words the first few problems, each with the numbers of the rows that have it."""
    parts = []
    for problem, numbers in list(problems.items())[:_PROBLEMS_SHOWN]:
        more = f" and {len(numbers) - _PROBLEMS_SHOWN:,} more" if len(numbers) > _PROBLEMS_SHOWN else ""
        parts.append(
            f"{', '.join(f'{unit} {number}' for number in numbers[:_PROBLEMS_SHOWN])}{more}: {problem}"
        )
    if rest := sum(map(len, list(problems.values())[_PROBLEMS_SHOWN:])):
        parts.append(f"{rest:,} more rows are broken.")
    return " | ".join(parts)
