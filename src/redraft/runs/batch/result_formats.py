"""How a result is written as a line of JSON or a row of CSV, and recognised again."""

import csv
import io
import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

from redraft.core.record import FORMAT, Run
from redraft.files.secrets.masking import redact

Key = tuple[str, str]
"""This is a task's id, and the name of the arm, which in a batch is empty."""

_RUN_FIELDS = frozenset((*Run.model_fields, *Run.model_computed_fields, "batch", "arm", "score"))
_OWN_COLUMNS = (
    *("request", "text", "verdict", "passed", "reason", "failed_checks", "stop_reason", "error"),
    *("calls", "input_tokens", "output_tokens", "cost", "seconds", "batch"),
)
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@＝＋－＠]")
_STAMP = re.compile(r"v1 ([0-9a-f]{12}) ([0-9a-f]{12}) (finished|unfinished) (\S+) usd")


@dataclass(frozen=True, slots=True)
class TaskResult:
    run: Run
    task: str
    """This is the task's fingerprint."""
    settings: str
    """This is the fingerprint of the options."""
    finished: bool
    """This is False if the same command should take the task up again."""
    spent: float
    """This is what all tries at it count for against a cost limit."""
    carried: Mapping[str, Any] = field(default_factory=dict)
    arm: str = ""
    score: Mapping[str, Any] | None = None


@dataclass(slots=True)
class ResultSummary:
    """This is the little that is remembered of a result."""

    task: str
    settings: str
    finished: bool
    spent: float
    verdict: str | None
    passed: bool
    failed: bool
    start: int = 0
    size: int = 0


class ResultFormat(Protocol):
    def is_torn(self, record: bytes, *, first: bool) -> bool:
        """Says whether an unreadable last record is one that a crash cut short, and not
        someone's own text.
        """

    def header(self) -> bytes: ...

    def split(self, file: IO[bytes]) -> Iterator[bytes]: ...

    def read(self, record: bytes) -> tuple[Key, ResultSummary] | None:
        """Returns a record's key and summary, or None for a header.

        Raises ValueError for a stranger's record.
        """

    def write(self, result: TaskResult) -> bytes: ...

    def carrying(self, record: bytes, carried: Mapping[str, Any], columns: Collection[str]) -> bytes | None:
        """Returns the record with these values in its carried columns, or None if it has them already."""


class JsonLines:
    def is_torn(self, record: bytes, *, first: bool) -> bool:
        """Says whether an unreadable last record is the start of one of redraft's, cut short by a crash."""
        opening = b'{"format":%d,"id":"' % FORMAT if first else b"{"
        try:
            json.loads(record)
        except (ValueError, RecursionError):
            return opening.startswith(record) or record.startswith(opening)
        return False

    def header(self) -> bytes:
        return b""

    def split(self, file: IO[bytes]) -> Iterator[bytes]:
        return iter(file)

    def read(self, record: bytes) -> tuple[Key, ResultSummary]:
        """Returns the key and the summary of a line of results. Raises ValueError if it is no result."""
        try:
            data = json.loads(record)
            stamp = data["batch"]
            if data["format"] != FORMAT:
                raise ValueError("another format")
            marks = (
                str(stamp["task"]),
                sys.intern(stamp["settings"]),
                stamp["finished"],
                float(stamp["spent"]),
            )
            verdict = data["verdict"] and sys.intern(data["verdict"])
            key = str(data["id"]), sys.intern(data.get("arm", ""))
            return key, ResultSummary(*marks, verdict, bool(data["passed"]), bool(data["error"]))
        except (LookupError, TypeError, RecursionError) as error:
            raise ValueError("not a result") from error

    def write(self, result: TaskResult) -> bytes:
        """Returns a result as one line: the whole run, its carried columns and the batch's own stamp."""
        more = {
            _distinct_name(name, _RUN_FIELDS, result.carried): value for name, value in result.carried.items()
        }
        if result.arm:
            more |= {"arm": result.arm, "score": result.score}
        more["batch"] = {name: getattr(result, name) for name in ("task", "settings", "finished", "spent")}
        run, rest = result.run.model_dump_json(ensure_ascii=True), json.dumps(more, separators=(",", ":"))
        return _json_line(f"{run[:-1]},{rest[1:]}")

    def carrying(self, record: bytes, carried: Mapping[str, Any], columns: Collection[str]) -> bytes | None:
        """Returns the line with these values in its carried fields, or None if it has them already."""
        old = json.loads(record)
        names = {name: _distinct_name(name, _RUN_FIELDS, carried) for name in columns}
        gone = {own for name, own in names.items() if name not in carried}
        new = {name: value for name, value in old.items() if name not in gone}
        new |= {names[name]: value for name, value in carried.items()}
        return None if new == old else _json_line(json.dumps(new, separators=(",", ":")))


class Csv:
    def __init__(self, carried: Iterable[str]) -> None:
        names = list(carried)
        self._names = {name: _as_text(_distinct_name(name, ("id", *_OWN_COLUMNS), names)) for name in names}
        self._columns = ["id", *self._names.values(), *_OWN_COLUMNS]

    @property
    def left_out(self) -> list[str]:
        """Lists the carried columns for which an earlier run's header has no place."""
        return [name for name, column in self._names.items() if column not in self._columns]

    def is_torn(self, record: bytes, *, first: bool) -> bool:
        """Says whether an unreadable last record is a header or a row that a crash cut short."""
        return self.header().startswith(record) if first else not re.search(rb' usd"?\r?\n', record)

    def header(self) -> bytes:
        return _csv_line(self._columns)

    def split(self, file: IO[bytes]) -> Iterator[bytes]:
        """Yields the file's CSV records, each of which may span several lines inside quotes."""
        lines, quotes = [], 0
        for line in file:
            lines.append(line)
            quotes += line.count(b'"')
            if not quotes % 2:
                yield b"".join(lines)
                lines.clear()
        if lines:
            yield b"".join(lines)

    def read(self, record: bytes) -> tuple[Key, ResultSummary] | None:
        """Returns the key and the summary of a row. For the header it notes the columns, and returns None."""
        cells = _csv_cells(record)
        if cells[:1] == ["id"] and set(cells).issuperset(_OWN_COLUMNS):
            self._columns = cells
            return None
        row = dict(zip(self._columns, cells, strict=True))
        if not (stamp := _STAMP.fullmatch(row["batch"])):
            raise ValueError("not a result")
        marks = stamp[1], sys.intern(stamp[2]), stamp[3] == "finished", float(stamp[4])
        outcome = sys.intern(row["verdict"]) or None, row["passed"].lower() == "true", bool(row["error"])
        return (row["id"].removeprefix("'"), ""), ResultSummary(*marks, *outcome)

    def write(self, result: TaskResult) -> bytes:
        """Returns a result as one row, in the order of the header's columns."""
        run, usage = result.run, result.run.usage
        findings = () if run.best is None else run.versions[run.best].findings
        failed = "\n".join(f.check for f in findings if f.tier == "required" and f.status != "pass")
        state = "finished" if result.finished else "unfinished"
        own = (
            *(run.task.request, run.text, run.verdict, run.passed, run.reason, failed, run.stop_reason),
            *(run.error, usage.calls, usage.input_tokens, usage.output_tokens, usage.cost),
            *(round(run.seconds, 3), f"v1 {result.task} {result.settings} {state} {result.spent!r} usd"),
        )
        cells = {self._names[name]: value for name, value in result.carried.items()}
        cells |= zip(_OWN_COLUMNS, own, strict=True)
        # Reading takes one apostrophe off an id, so an id that has its own gets a second.
        cells["id"] = f"'{run.id}" if run.id.startswith("'") else run.id
        return _csv_line(_as_text(cells.get(column)) for column in self._columns)

    def carrying(self, record: bytes, carried: Mapping[str, Any], columns: Collection[str]) -> bytes | None:
        """Returns the row with these values in its carried columns, or None if it has them already."""
        old = _csv_cells(record)
        given = {self._names[name]: _as_text(carried.get(name)) for name in columns}
        new = [given.get(column, cell) for column, cell in zip(self._columns, old, strict=True)]
        return None if new == old else _csv_line(new)


def _distinct_name(name: str, taken: Iterable[str], others: Iterable[str]) -> str:
    """Returns a carried column's name, prefixed with `task_` if the result has a field of that name."""
    if name not in taken:
        return name
    while (name := f"task_{name}") in others:
        pass
    return name


def _as_text(value: object) -> str:
    """Writes a value as a cell that holds no key, and that no spreadsheet takes for a formula."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = redact(text.replace("\0", ""))
    return f"'{text}" if _FORMULA.match(text) else text


def _json_line(text: str) -> bytes:
    return redact(f"{text}\n").replace("\x7f", "\\u007f").encode()


def _csv_cells(record: bytes) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), len(record)))
    try:
        [cells] = csv.reader(io.StringIO(record.decode("utf-8-sig"), newline=""), strict=True)
    except csv.Error as error:
        raise ValueError("not a row") from error
    return cells


def _csv_line(cells: Iterable[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().encode("utf-8", "replace")
