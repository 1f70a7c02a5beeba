"""Runs calls of a version in the sandbox, and outlives whatever they do there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Protocol

from redraft.code.decoding import decode
from redraft.languages.python.imports import imports_packages
from redraft.languages.python.source import runnable
from redraft.languages.python.values import clip, show
from redraft.sandbox import Job, Outcome, Sandbox

IMPORT_SECONDS = 2.0
THIRD_PARTY_IMPORT_SECONDS = 20.0
CALLS, SURVEY, RACE = "calls.main", "timing.survey", "timing.race"
PRELOAD = (".calls", ".timing", ".searching", ".recording")
_MOST_RESTARTS = 3
_MOST_REMEMBERED = 200
_recent: dict[bytes, Outcome] = {}


@dataclass(frozen=True)
class Probe:
    source: str
    """Statements, the last of which gives the value."""
    seconds: float
    group: str = ""
    budget: float = math.inf
    """Once its group has used this much time, the probe is skipped."""
    literal: bool = True
    """One call with literal arguments, which are watched for changes."""
    seeded: bool = True


@dataclass(frozen=True)
class Result:
    status: Literal["returned", "raised", "timeout", "died", "skipped"]
    value: Any = None
    printed: str = ""
    changed: Any = None
    """The lists, dicts and sets among the arguments, if the call changed any."""
    kinds: tuple[str, ...] = ()
    """The exception's class and its bases."""
    message: str = ""
    line: int | None = None
    seconds: float = 0.0

    @property
    def returned(self) -> bool:
        return self.status == "returned"

    def told(self, *, line: bool = True) -> str:
        """What happened, to follow the call: "returns 3"."""
        where = f" at line {self.line}" if line and self.line else ""
        if self.status == "raised":
            message = f" ({clip(' '.join(self.message.split()), 100)})" if self.message else ""
            return f"raises {self.kinds[0]}{message}{where}"
        if self.status == "timeout":
            return f"does not finish within {self.seconds:g} s" + (f" (stopped{where})" if where else "")
        return f"returns {show(self.value)}" if self.returned else f"ends the process: it {self.message}"


@dataclass(frozen=True)
class Trial:
    imported: Result
    results: tuple[Result, ...]


@cache
def harness() -> dict[str, str]:
    files = (Path(__file__).parent / "watching").glob("[a-z]*.py")
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


class Project(Protocol):
    """One module among the other files of its project."""

    @property
    def module(self) -> str: ...

    @property
    def path(self) -> tuple[str, ...]: ...

    def files(self, code: str) -> Mapping[str, str | bytes]: ...


class Runner:
    def __init__(self, project: Project, sandbox: Sandbox, python: str | None) -> None:
        self._project, self._sandbox, self._python = project, sandbox, python
        self._trials: dict[tuple[str, tuple[Probe, ...]], Trial] = {}

    async def job(self, entry: str, code: str, payload: dict[str, Any], step_seconds: float) -> Outcome:
        """Calls `entry`, a "module.function" of the harness, with the version in place."""
        module, function = entry.split(".")
        job = Job(
            f"from .{module} import {function}\n{function}(payload, send)",
            files=self._project.files(runnable(code)),
            path=self._project.path,
            payload={"module": self._project.module, **payload},
            seconds=60 + step_seconds,
            step_seconds=step_seconds + _import_seconds(code),
            modules=harness(),
            preload=PRELOAD,
        )
        # Only code that stands alone is sure to behave the same in the next run of a batch.
        if entry == RACE or len(job.files) > 1 or imports_packages(code):
            return await self._sandbox.run(job)
        key = sha256(
            repr((self._python, self._sandbox.confined, entry, job.files, job.payload)).encode()
        ).digest()
        outcome = _recent.pop(key, None) or await self._sandbox.run(job)
        if outcome.ended == "finished":
            _recent[key] = outcome
        for oldest in list(_recent)[:-_MOST_REMEMBERED]:
            _recent.pop(oldest, None)
        return outcome

    async def run(self, code: str, probes: Sequence[Probe] = ()) -> Trial:
        key = (code, tuple(probes))
        if key not in self._trials:
            self._trials[key] = await self._run(*key)
        return self._trials[key]

    async def _run(self, code: str, probes: tuple[Probe, ...]) -> Trial:
        """A call that ends the process costs a restart, and the rest of its group if that has a budget."""
        results: list[Result] = []
        spent: dict[str, float] = {}
        for _ in range(_MOST_RESTARTS):
            pending = probes[len(results) :]
            payload = {
                "probes": [{**vars(probe), "budget": min(probe.budget, 1e9)} for probe in pending],
                "spent": spent,
                "import_seconds": _import_seconds(code),
            }
            longest = max((probe.seconds for probe in pending), default=0)
            outcome = await self.job(CALLS, code, payload, longest + 0.5)
            limits = [_import_seconds(code), *(probe.seconds for probe in pending)]
            records = list(map(_read, outcome.records, limits))
            if len(records) < len(limits) and (not records or records[0].returned):
                records.append(_ending(outcome, limits[len(records)]))
            imported = records[0]
            results += records[1:]
            if not imported.returned or len(results) == len(probes):
                break
            spent[probes[len(results) - 1].group] = 1e6
        return Trial(imported, (*results, *[Result("skipped")] * (len(probes) - len(results))))


def _import_seconds(code: str) -> float:
    """Loading a large package takes seconds; the standard library does not."""
    return THIRD_PARTY_IMPORT_SECONDS if imports_packages(code) else IMPORT_SECONDS


def _ending(outcome: Outcome, limit: float) -> Result:
    if outcome.ended == "timeout":
        return Result("timeout", seconds=limit)
    return Result("died", message=outcome.detail or "stopped without an answer")


def _read(record: Any, limit: float) -> Result:
    try:
        if record["status"] == "raised":
            kinds = (str(record["kinds"][0]), *map(str, record["kinds"][1:]))
            return Result("raised", kinds=kinds, message=str(record["message"]), line=_line(record))
        if record["status"] == "returned":
            value, changed = decode(record.get("value")), decode(record.get("changed"))
            printed, seconds = str(record.get("printed", "")), float(record.get("seconds", 0))
            return Result("returned", value, printed, changed, seconds=seconds)
        if record["status"] == "timeout":
            return Result("timeout", line=_line(record), seconds=limit)
    except (LookupError, TypeError, ValueError, RecursionError):
        return Result("died", message="sent a report that cannot be read")
    return Result("skipped")


def _line(record: dict[str, Any]) -> int | None:
    return int(record["line"]) if record["line"] else None
