"""Holding prose to its sources, and an edit to the user's draft, with no model."""

import re
from functools import cached_property

from redraft.checks.grounding.claims import Claim, unsupported
from redraft.checks.grounding.coverage import Point, left_out, main_points
from redraft.checks.grounding.index import Index
from redraft.checks.grounding.kept import Part, kept, protected
from redraft.checks.grounding.leeway import Leeway
from redraft.checks.grounding.wording import excerpt, listed
from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Task

_LENGTH = r"(?i)\b\d[\d,]*\+?[\s-](?:word|character|sentence|paragraph|line|bullet)s?\b"


class Grounding:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._draft = task.draft.text if task.draft else ""
        self._sources = tuple(source.text for source in task.sources)
        documents = filter(None, (task.draft, task.guide, *task.sources))
        self.remarks = tuple(remark for document in documents for remark in document.remarks)
        if not task.sources:
            self.remarks += ("Facts were not verified: no --source was given.",)
        elif "grounding" not in task.recipe.measure:
            self.remarks += (f"Facts were not verified: the {task.recipe.name} recipe has no grounding.",)

    def check(self, subject: Subject) -> Report:
        text, measure = subject.text, self._task.recipe.measure
        findings = [kept(self._protected, text)] if self._draft and self._protected else []
        if "grounding" in measure:
            findings += self._grounding(text)
        remarks = left_out(self._points, text) if "coverage" in measure and self._sources else ()
        return Report(findings=tuple(findings), remarks=remarks)

    def _grounding(self, text: str) -> list[Finding]:
        if self._sources:
            claims = unsupported(text, self._index, rounding=True)
            if claims and self._leeway.translating:
                claims = [claim for claim in claims if claim.kind == "number" and not claim.spelled]
            remedy = "correct each from the source, or leave it out"
            return [_finding("grounding", claims, "the source", remedy)]
        if not self._draft:
            return []
        claims = [] if text == self._draft else unsupported(text, self._index, rounding=False)
        claims = [claim for claim in claims if not self._leeway.allows(claim)]
        return [_finding("grounding", claims, "the draft", "restore what the draft says, and add no facts")]

    @cached_property
    def _index(self) -> Index:
        task = self._task
        asked = re.sub(_LENGTH, " ", task.request)
        included = [rule for rule in task.require if rule.startswith("include")]
        given = [asked, task.conversation, task.guide.text if task.guide else "", *included]
        return Index([*(self._sources or [self._draft]), *given])

    @cached_property
    def _leeway(self) -> Leeway:
        return Leeway(self._task.request)

    @cached_property
    def _protected(self) -> list[Part]:
        return protected(self._draft, self._leeway)

    @cached_property
    def _points(self) -> list[Point]:
        return main_points(self._sources)


def _finding(check: str, claims: list[Claim], reference: str, remedy: str) -> Finding:
    items = listed([f"the {claim.kind} {excerpt(claim.written, 80)}" for claim in claims])
    clean = f"no number, date, name or quotation that {reference} lacks"
    return Finding(
        check=check,
        tier="measured",
        status="fail" if claims else "pass",
        shortfall=len(claims) / (len(claims) + 3),
        detail=f"not in {reference}: {items}; {remedy}" if claims else clean,
        value=len(claims),
        noise=0,
        quotes=tuple(claim.written for claim in claims),
    )
