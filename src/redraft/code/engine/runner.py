"""Calls one version of a module, with no other to set beside it: for examples, crashes and timing."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, Protocol

from redraft.code.engine.decoding import decode
from redraft.code.engine.jobs import Jobs
from redraft.code.engine.reach import OLD
from redraft.code.engine.watch_list import WatchList
from redraft.code.engine.watched_runs import MALFORMED, Record
from redraft.code.watching.cases import Case
from redraft.sandbox import Job, Outcome, Sandbox
from redraft.text.python.imports import imports_packages
from redraft.text.python.source import parse, runnable
from redraft.text.python.tree import PythonTree
from redraft.text.python.values import clip, show

_MOST_REMEMBERED = 200
_CONTAINERS = (list, dict, frozenset, bytes)
_recent: dict[bytes, Outcome] = {}


@dataclass(frozen=True)
class CallResult:
    status: Literal["returned", "raised", "timeout", "died", "skipped"]
    value: Any = None
    printed: str = ""
    changed: Any = None
    """These are the lists, dicts and sets among the arguments, if the call changed any."""
    kinds: tuple[str, ...] = ()
    """These name the exception's class and its bases."""
    message: str = ""
    line: int | None = None
    seconds: float = 0.0
    """It was given this long, if it did not finish."""

    @classmethod
    def of(cls, step: Record, limit: float) -> "CallResult":
        """Reads the report of a case's last step, or of an import."""
        try:
            line = int(step["at"][1]) if step.get("at") else None
            if "raised" in step:
                kinds = (str(step["raised"][0]).partition("(")[0], *map(str, step["raised"][1:]))
                return cls("raised", kinds=kinds, message=str(step["message"]), line=line)
            if "timeout" in step:
                return cls("timeout", line=line, seconds=limit)
            if "died" in step:
                return cls("died", message=str(step["died"]) or "stopped without an answer")
            arguments = map(decode, step["arguments"][1]) if "arguments" in step else ()
            changed = [each for each in arguments if isinstance(each, _CONTAINERS)]
            printed = step.get("printed") or [""]
            return cls("returned", decode(step.get("value")), str(printed[0]), changed or None)
        except (*MALFORMED, RecursionError):
            return cls("died", message="sent a report that cannot be read")

    @property
    def returned(self) -> bool:
        return self.status == "returned"

    def told(self) -> str:
        """Says what happened, to follow the call: "returns 3"."""
        where = f" at line {self.line}" if self.line else ""
        if self.status == "raised":
            message = f" ({clip(' '.join(self.message.split()), 100)})" if self.message else ""
            return f"raises {self.kinds[0]}{message}{where}"
        if self.status == "timeout":
            return f"does not finish within {self.seconds:g} s" + (f" (stopped{where})" if where else "")
        return f"returns {show(self.value)}" if self.returned else f"ends the process: it {self.message}"


class ModuleInProject(Protocol):
    """Describes one module among the other files of its project."""

    @property
    def file(self) -> str: ...

    @property
    def module(self) -> str: ...

    @property
    def path(self) -> tuple[str, ...]: ...

    def files(self, code: str) -> Mapping[str, str | bytes]: ...


class ModuleRunner:
    def __init__(self, project: ModuleInProject, sandbox: Sandbox, python: str | None) -> None:
        self.file, self._project, self._sandbox, self._python = project.file, project, sandbox, python
        self._jobs: dict[str, Jobs] = {}

    def jobs(self, code: str) -> Jobs:
        """Returns the engine's jobs for that version, which stands on both of their sides."""
        if code not in self._jobs:
            tree = PythonTree(self._project.files(runnable(code)), self._project.path)
            # Only code that stands alone is sure to behave the same in the next run of a batch.
            stands_alone = len(tree.files) == 1 and not imports_packages(code)
            sandbox = _CachingSandbox(self._sandbox, self._python) if stands_alone else self._sandbox
            self._jobs[code] = Jobs(WatchList((tree, tree), []), sandbox, [self.file], plainly=True)
        return self._jobs[code]

    async def imported(self, code: str) -> CallResult:
        """Imports that version of the module, if no job has yet, and says how that went."""
        jobs = self.jobs(code)
        if not jobs.imports[OLD]:
            await jobs.run(OLD, [])
        report = next(iter(jobs.imports[OLD].values()), {"died": ""})
        return (
            CallResult("returned") if "printed" in report else CallResult.of(report, jobs.most_import_seconds)
        )

    async def run(self, code: str, sources: Sequence[str], seconds: float) -> list[CallResult]:
        """Runs each source among the module's names. Its last statement gives the value."""
        cases = [Case(statements(source), "", "", given=True, seconds=seconds) for source in sources]
        ran = await self.jobs(code).run(OLD, cases) if cases else []
        return [result_of(seen.record) for _, seen in ran]

    async def measure(
        self, entry: str, code: str, payload: Record, seconds: float, *, fresh: bool = False
    ) -> Outcome:
        """Calls a function of `watching.timing`, whose steps may each take `seconds`."""
        jobs = self.jobs(code)
        job = jobs.job(OLD, f"timing.{entry}", {"module": self._project.module, **payload}, seconds)
        return await (self._sandbox if fresh else jobs.sandbox).run(job)


def result_of(record: Record) -> CallResult:
    """Reads how a case's last step ended from the case's record."""
    steps = record.get("steps")
    return CallResult.of(steps[-1], record.get("limit", 0)) if steps else CallResult("skipped")


def statements(source: str) -> tuple[str, ...]:
    """Splits off the last statement, as the lines of a case."""
    tree = parse(source)
    if not tree or len(tree.body) < 2:
        return (source.strip(),)
    return ast.unparse(ast.Module(tree.body[:-1], [])), ast.unparse(tree.body[-1])


class _CachingSandbox:
    """Answers a job that this process has run before."""

    def __init__(self, sandbox: Sandbox, python: str | None) -> None:
        self._sandbox, self._python, self.confined = sandbox, python, sandbox.confined

    async def run(self, job: Job) -> Outcome:
        """Runs a job, unless the same one finished lately: then it returns that outcome."""
        payload = {name: each for name, each in job.payload.items() if name != "compiled"}
        key = sha256(repr((self._python, self.confined, job.script, job.files, payload)).encode()).digest()
        outcome = _recent.pop(key, None) or await self._sandbox.run(job)
        if outcome.ended == "finished":
            _recent[key] = outcome
        for oldest in list(_recent)[:-_MOST_REMEMBERED]:
            _recent.pop(oldest, None)
        return outcome
