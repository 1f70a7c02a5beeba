"""Whether each module of a project imports, with a version of several files in place."""

from redraft.checks.code.project.several import SeveralProject
from redraft.code.runner import THIRD_PARTY_IMPORT_SECONDS
from redraft.core.evidence import Finding
from redraft.core.gains import listed
from redraft.sandbox import Job, Sandbox

_SCRIPT = """
import importlib, os, traceback
folder = os.path.join(os.getcwd(), "")
for name in payload:
    try:
        importlib.import_module(name)
        send(None)
    except BaseException as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(folder)]
        place = f" at {own[-1].filename[len(folder):]}:{own[-1].lineno}" if own else ""
        send([type(error).__name__, f"({str(error).replace(folder, '')[:200]}){place}"])
"""
# Any other way of failing is taken for a want of packages, files or settings, which no edit supplies.
_OWN_FAULTS = ("ImportError", "NameError", "AttributeError", "SyntaxError", "IndentationError", "TypeError")
_MOST_RESTARTS = 5


class Importing:
    def __init__(self, project: SeveralProject, sandbox: Sandbox) -> None:
        self._project, self._sandbox = project, sandbox
        self._modules = project.modules
        self._first: tuple[str, dict[str, tuple[str, str]]] = ("", {})
        self.remarks: list[str] = []

    async def open(self, draft: str) -> None:
        faults = await self._faults(draft)
        aside = {name: fault for name, fault in faults.items() if fault[0] not in _OWN_FAULTS}
        self._modules = [name for name in self._modules if name not in aside]
        self._first = draft, {name: fault for name, fault in faults.items() if name not in aside}
        if aside:
            name, (_, told) = next(iter(aside.items()))
            self.remarks.append(
                f"Left out, as not importing in the sandbox: {listed(aside)}. {name} {told}. "
                "--python names your project's interpreter."
            )

    async def check(self, code: str) -> list[Finding]:
        if not self._modules:
            return []
        faults = self._first[1] if code == self._first[0] else await self._faults(code)
        if not faults:
            return [Finding(check="imports", status="pass")]
        detail = listed((f"importing {name} {told}" for name, (_, told) in faults.items()), "\n")
        return [
            Finding(check="imports", status="fail", shortfall=len(faults) / len(self._modules), detail=detail)
        ]

    async def _faults(self, code: str) -> dict[str, tuple[str, str]]:
        """Each module that fails, with the kind of error and what happened."""
        faults, pending, files = {}, self._modules, self._project.files(code)
        for _ in range(_MOST_RESTARTS):
            if not pending:
                break
            job = Job(
                _SCRIPT, files, pending, 120, step_seconds=THIRD_PARTY_IMPORT_SECONDS, path=self._project.path
            )
            outcome = await self._sandbox.run(job)
            for name, record in zip(pending, outcome.records, strict=False):
                if record:
                    faults[name] = str(record[0]), f"raises {record[0]} {record[1]}"
            pending = pending[len(outcome.records) :]
            if pending:
                faults[pending.pop(0)] = "", f"ends the process: it {outcome.detail}"
        return faults | dict.fromkeys(pending, ("", "was not reached"))
