"""Holding prose to its sources, and an edit to the user's draft, with no model."""

from functools import cached_property

from redraft.checks.base import Check
from redraft.checks.grounding.claims import Claim, unsupported
from redraft.checks.grounding.coverage import Point, left_out, main_points
from redraft.checks.grounding.index import Index
from redraft.checks.grounding.kept import kept, protected
from redraft.checks.grounding.listing import excerpt, listed
from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task
from redraft.document.protected import Part
from redraft.request import Goal, intent_of


class Grounding(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._intent = intent_of(task)
        self._draft = task.draft.text if task.draft else ""
        self._sources = tuple(source.text for source in task.sources)
        if not task.sources:
            self.brief = Brief(remarks=("Facts were not verified: no --source was given.",))
        elif "grounding" not in task.recipe.measure:
            remark = f"Facts were not verified: the {task.recipe.name} recipe has no grounding."
            self.brief = Brief(remarks=(remark,))

    async def check(self, subject: Subject) -> Report:
        return self.report(subject)

    def report(self, subject: Subject) -> Report:
        text, measure = subject.text, self.task.recipe.measure
        findings = [kept(self._protected, text)] if self._draft and self._protected else []
        if "grounding" in measure and (self._sources or self._draft):
            findings.append(self._against_sources(text) if self._sources else self._against_draft(text))
        remarks = left_out(self._points, text) if "coverage" in measure and self._sources else ()
        return Report(findings=tuple(findings), remarks=remarks)

    def _against_draft(self, text: str) -> Finding:
        claims = [] if text == self._draft else unsupported(text, self._draft_index, rounding=False)
        claims = [claim for claim in claims if not self._may_change(claim)]
        finding = _finding(claims, [], "the draft", "restore what the draft says, and add no facts")
        return finding._with(kind="edit")

    def _against_sources(self, text: str) -> Finding:
        claims = self._unsourced_in_draft if text == self._draft else self._unsourced(text)
        remedy = "correct each from the source, or leave it out"
        finding = _finding(claims, self._altered(claims, text), "the source", remedy)
        origin = self._intent.only_the_source
        return finding._with(tier="required", origin=origin) if origin else finding

    def _unsourced(self, text: str) -> list[Claim]:
        claims = unsupported(text, self._source_index, rounding=True)
        return [claim for claim in claims if not self._is_translated(claim)]

    def _is_translated(self, claim: Claim) -> bool:
        return claim.is_wording and Goal.TRANSLATE in self._intent.goals

    def _may_change(self, claim: Claim) -> bool:
        return claim.kind in self._intent.may_change or self._is_translated(claim)

    def _altered(self, claims: list[Claim], text: str) -> list[Claim]:
        """The draft's unsupported items that were swapped for others. They count, or a swap would be free."""
        if not claims or not self._draft or text == self._draft:
            return []
        new = {claim.key for claim in unsupported(text, self._draft_index, rounding=True)}
        kinds = [claim.kind for claim in claims if claim.key in new and not self._may_change(claim)]
        remaining = {claim.key for claim in claims}
        gone = [claim for claim in self._unsourced_in_draft if claim.key not in remaining]
        return [
            claim
            for kind in dict.fromkeys(kinds)
            for claim in [claim for claim in gone if claim.kind == kind][: kinds.count(kind)]
        ]

    @cached_property
    def _unsourced_in_draft(self) -> list[Claim]:
        return self._unsourced(self._draft)

    @cached_property
    def _source_index(self) -> Index:
        return Index([*self._sources, *_given(self.task)])

    @cached_property
    def _draft_index(self) -> Index:
        return Index([self._draft, *_given(self.task)])

    @cached_property
    def _protected(self) -> list[Part]:
        return protected(self._draft, self._intent)

    @cached_property
    def _points(self) -> list[Point]:
        return main_points(self._sources)


def _given(task: Task) -> list[str]:
    """What else the user has said."""
    included = [rule for rule in task.require if rule.startswith("include")]
    guide = task.guide.text if task.guide else ""
    return [intent_of(task).facts, task.conversation, guide, *included]


def _finding(claims: list[Claim], altered: list[Claim], reference: str, remedy: str) -> Finding:
    count = len(claims) + len(altered)
    detail = f"no number, date, name or quotation that {reference} lacks"
    if claims:
        swapped = f" (in place of {_named(altered)} of the draft)" if altered else ""
        detail = f"not in {reference}: {_named(claims)}{swapped}; {remedy}"
    return Finding(
        check="grounding",
        tier="measured",
        status="fail" if claims else "pass",
        shortfall=count / (count + 3),
        detail=detail,
        value=count,
        noise=0,
        quotes=tuple(claim.written for claim in claims),
    )


def _named(claims: list[Claim]) -> str:
    return listed([f"the {claim.kind} {excerpt(claim.written, 80)}" for claim in claims])
