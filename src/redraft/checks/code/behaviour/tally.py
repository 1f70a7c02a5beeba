"""How a tree's own tests end. The harness shares a process with them, so its reports are checked."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ValidationError

from redraft.code.engine.jobs import test_harness
from redraft.code.runner import harness
from redraft.core.frozen import Frozen
from redraft.sandbox import Job, Sandbox

Status = Literal["pass", "fail", "skip"]
_MOST_RESTARTS = 3
_LOAD_SECONDS = 20


class Fault(Frozen):
    kinds: tuple[str, ...] = ()
    """The exception's class and its bases. None if the process was lost."""
    message: str = ""
    at: tuple[str, int] | None = None
    """The innermost line of the tree's own."""

    def __str__(self) -> str:
        if "OutOfTime" in self.kinds:
            return "it does not finish"
        named = self.kinds[:1] if "AssertionError" not in self.kinds or not self.message else ()
        return ": ".join(filter(None, (*named, self.message)))


class _Record(Frozen):
    without: str = ""
    collected: int = 0
    thinned: str = ""
    begin: str = ""
    test: str = ""
    cases: dict[str, Status] = {}  # noqa: RUF012 (pydantic copies defaults)
    faults: dict[str, Fault] = {}  # noqa: RUF012
    calls: tuple[tuple[str, int], ...] = ()
    file: str = ""
    fault: Fault = Fault()


@dataclass
class Ran:
    """One test function."""

    cases: dict[str, Status] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)
    calls: set[tuple[str, int]] = field(default_factory=set)
    """The first line of each function that it called, if it was traced."""
    lost: bool = False
    """It hung, or ended the process, in some case."""

    def those(self, status: Status) -> set[str]:
        return {case for case, ended in self.cases.items() if ended == status}

    @property
    def fails(self) -> bool:
        return self.lost or "fail" in self.cases.values()

    @property
    def passes(self) -> bool:
        return not self.fails and "pass" in self.cases.values()

    def fault(self, among: Collection[str] = ()) -> Fault:
        told = [fault for case, fault in self.faults.items() if case in among]
        return next(iter(told or self.faults.values()), Fault())


@dataclass
class Tally:
    tests: dict[str, Ran] = field(default_factory=dict)
    """By "path::Class::name"."""
    unloaded: dict[str, Fault] = field(default_factory=dict)
    """The files that could not be collected."""
    wanted: int = 0
    """How many cases the wanted tests have."""
    thinned: set[str] = field(default_factory=set)
    """The wanted tests with so many cases that a sample was taken."""
    trouble: str = ""

    def __getitem__(self, key: str) -> Ran:
        if fault := self.unloaded.get(key.partition("::")[0]):
            return Ran(faults={"": fault}, lost=True)
        return self.tests.get(key, Ran())


@dataclass(frozen=True)
class Suite:
    sandbox: Sandbox
    roots: tuple[str, ...]
    ini: tuple[str, str]
    seconds: float
    """Processor time for the wanted tests. The others of their files get a little more."""
    clock_seconds: float

    async def run(
        self,
        files: Mapping[str, str | bytes],
        wanted: Collection[str],
        paths: Collection[str] = (),
        *,
        traced: bool = False,
    ) -> Tally:
        """With no `paths`, only the wanted tests are run, and their failures are told in detail."""
        tally = Tally()
        chosen = [p for p in paths or dict.fromkeys(key.partition("::")[0] for key in wanted) if p in files]
        a_test = min(self.seconds, 5)
        for _ in range(_MOST_RESTARTS if chosen else 0):
            payload = {
                "files": chosen,
                "ini": self.ini[0],
                "wanted": list(wanted),
                "done": list(tally.tests),
                "closely": not paths,
                "traced": traced,
                "seconds": self.seconds,
                "spare_seconds": self.seconds / 5,
                "test_seconds": a_test,
                "clock_seconds": self.clock_seconds,
            }
            job = Job(
                "from .tally import main\nmain(payload, send)",
                {**files, self.ini[0]: self.ini[1]},
                payload,
                seconds=2 * self.seconds + _LOAD_SECONDS,
                step_seconds=self.seconds + _LOAD_SECONDS,
                output_mb=64,
                path=self.roots,
                modules={**test_harness(), **harness()},
                preload=(".with_pytest",),
            )
            outcome = await self.sandbox.run(job)
            if running := _absorb(tally, outcome.records):
                ran = tally.tests.setdefault(running, Ran())
                ran.lost, ran.faults[""] = True, Fault(message=f"it {outcome.detail or 'stopped pytest'}")
                continue
            if not (tally.tests or tally.unloaded or tally.trouble) and outcome.ended != "finished":
                tally.trouble = f"loading them {outcome.detail}"
            break
        return tally

    async def run_whole(self, files: Mapping[str, str | bytes], paths: list[str]) -> list[Ran]:
        """Each of those files as one test."""
        names = {path: re.findall(r"def (test\w*)", str(files[path])) for path in paths}
        tally = await self.run(files, [f"{path}::{name}" for path in paths for name in names[path]])
        found = []
        for path in paths:
            each = [tally[f"{path}::{name}"] for name in names[path]]
            found.append(next((ran for ran in each if ran.fails), each[0] if each else Ran()))
        return found


def _absorb(tally: Tally, records: list[object]) -> str:
    """The test that was running at the end, if one was."""
    running = ""
    for data in records:
        with suppress(ValidationError):
            record = _Record.model_validate(data)
            running, tally.wanted = record.begin, max(tally.wanted, record.collected)
            tally.trouble = tally.trouble or (record.without and "pytest is not installed")
            tally.thinned.update(filter(None, [record.thinned]))
            if record.file:
                tally.unloaded[record.file] = record.fault
            if record.test:
                ran = tally.tests.setdefault(record.test, Ran())
                ran.cases |= record.cases
                ran.faults |= record.faults
                ran.calls.update(record.calls)
    return running
