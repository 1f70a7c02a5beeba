"""Holding prose to its sources, with no model."""

import re

from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Task


class Grounding:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.remarks: tuple[str, ...] = ()
        if not task.sources:
            self.remarks = ("Facts were not verified: no --source was given.",)

    def check(self, subject: Subject) -> Report:
        task = self._task
        documents = task.sources or ((task.draft,) if task.draft else ())
        if not documents or "grounding" not in task.recipe.measure:
            return Report()
        known = set(re.findall(r"\d+", " ".join([task.request, *(source.text for source in documents)])))
        missing = tuple(sorted(set(re.findall(r"\d+", subject.text)) - known))
        finding = Finding(
            check="grounding",
            tier="measured",
            status="fail" if missing else "pass",
            detail=f"not in the source: {', '.join(missing)}" if missing else "",
            value=len(missing),
            noise=0,
            quotes=missing,
        )
        return Report(findings=(finding,))
