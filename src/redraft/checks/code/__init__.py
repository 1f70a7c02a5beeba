"""The checks for code."""

from redraft.checks.code.source import syntax_error
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task


class CodeChecks:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.brief = Brief()

    async def open(self) -> None:
        pass

    async def check(self, subject: Subject) -> Report:
        if not subject.text.strip():
            return Report(unusable="it is empty")
        if self._task.language != "python":
            return Report()
        error = syntax_error(subject.text)
        detail = f"line {error.lineno}: {error.msg}" if error else ""
        return Report((Finding(check="parses", status="fail" if error else "pass", detail=detail),))

    async def contrast(self, incumbent: str, candidate: str, inputs: tuple[str, ...]) -> Contrast:
        return Contrast()
