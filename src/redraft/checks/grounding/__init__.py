"""Holding prose to its sources, and an edit to the user's draft, with no model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from redraft.checks.base import Check
from redraft.checks.grounding.claims import Claim, each_unsupported, once
from redraft.checks.grounding.coverage import Point, left_out, main_points
from redraft.checks.grounding.departures import Departures
from redraft.checks.grounding.index import Index
from redraft.checks.grounding.listing import excerpt, listed
from redraft.checks.grounding.translation import is_translated
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.document.spelling import differ_in_language
from redraft.request import Goal, intent_of

if TYPE_CHECKING:
    from redraft.checks.grounding.dropped import Dropped

_OTHER_LANGUAGE = "Only figures were checked against the source, which is in another language."


class Grounding(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._intent = intent_of(task)
        self._draft = task.draft.text if task.draft else ""
        self._sources = tuple(source.text for source in task.sources)
        self._applies = "grounding" in task.recipe.measure and bool(self._sources or self._draft)
        self._unsourced_in: dict[str, list[Claim]] = {}
        if not task.sources:
            self.brief = Brief(remarks=("Facts were not verified: no --source was given.",))
        elif "grounding" not in task.recipe.measure:
            remark = f"Facts were not verified: the {task.recipe.name} recipe has no grounding."
            self.brief = Brief(remarks=(remark,))

    async def check(self, subject: Subject) -> Report:
        return self.report(subject)

    def report(self, subject: Subject) -> Report:
        text, pieces = subject.text, subject.pieces or ((self._draft, subject.text),)
        covered = "coverage" in self.task.recipe.measure and self._sources
        remarks = left_out(self._points, text) if covered else ()
        if not self._applies:
            return Report(remarks=remarks)
        if not self._sources:
            claims = once(claim for piece in pieces for claim in self._departures.of(*piece))
            finding = _finding(claims, [], "the draft", "restore what the draft says, and add no facts")
            return Report(findings=(finding._with(kind="edit"),))
        remarks = (_OTHER_LANGUAGE,) if self._is_in_another_language(text) else remarks
        return Report(findings=(self._against_sources(pieces),), remarks=remarks)

    async def contrast(self, pair: Pair) -> Contrast:
        if not self._applies:
            return Contrast()
        old, incumbent, new, offset = pair.regions()
        effects = () if pair.original is None else self._distortions(old, new)
        contrast = self._without_free_gains(old, incumbent, new) if self._sources else Contrast()
        return contrast._with(effects=tuple(effect.shifted(offset) for effect in effects))

    def _distortions(self, old: str, new: str) -> Iterable[Effect]:
        claims = self._departures.of(old, new)
        if claims and self._sources:
            # A source outranks the draft.
            unsourced = {claim.start for claim in self._unsourced(new)}
            claims = [claim for claim in claims if claim.start in unsourced]
        elif not self._sources:
            claims = sorted({*claims, *self._departures.swapped(old, new)})
        reference = "the draft or the source" if self._sources else "the draft"
        return self._departures.effects(old, new, claims, reference) if claims else ()

    def _without_free_gains(self, old: str, incumbent: str, new: str) -> Contrast:
        """Dropping a true sentence for the sake of one wrong figure corrects nothing."""
        if not self._unsourced(incumbent):
            return Contrast()
        before, after = (self._against_sources([(old, text)]) for text in (incumbent, new))
        gain = (before.value or 0) - (after.value or 0)
        dropped = once(self._dropped.claims(incumbent, new)) if gain > 0 else []
        if not dropped:
            return Contrast()
        remark = f"No gain: {_named(dropped)} went with a sentence that the source otherwise supports."
        after = after._with(value=(after.value or 0) + min(gain, len(dropped)))
        return Contrast(before=(before,), after=(after,), remarks=(remark,))

    def _against_sources(self, pieces: Sequence[tuple[str, str]]) -> Finding:
        claims = once(claim for _, new in pieces for claim in self._unsourced(new))
        remedy = "correct each from the source, or leave it out"
        finding = _finding(claims, self._altered(claims, pieces), "the source", remedy)
        origin = self._intent.only_the_source
        return finding._with(tier="required", origin=origin) if origin else finding

    def _unsourced(self, text: str) -> list[Claim]:
        if text not in self._unsourced_in:
            claims = each_unsupported(text, self._source_index, rounding=True)
            if claims and (Goal.TRANSLATE in self._intent.goals or self._is_in_another_language(text)):
                claims = [claim for claim in claims if not is_translated(claim, self._source_index)]
            self._unsourced_in[text] = claims
        return self._unsourced_in[text]

    def _is_in_another_language(self, text: str) -> bool:
        return all(differ_in_language(source, text) for source in self._sources)

    def _altered(self, claims: list[Claim], pieces: Sequence[tuple[str, str]]) -> list[Claim]:
        """The draft's unsupported items that were swapped for others. They count, or a swap would be free."""
        if not claims or not self._draft:
            return []
        new = {claim.key for piece in pieces for claim in self._departures.of(*piece)}
        kinds = [claim.kind for claim in claims if claim.key in new]
        remaining = {claim.key for claim in claims}
        gone = once(c for old, _ in pieces if kinds for c in self._unsourced(old) if c.key not in remaining)
        return [
            claim
            for kind in dict.fromkeys(kinds)
            for claim in [claim for claim in gone if claim.kind == kind][: kinds.count(kind)]
        ]

    @cached_property
    def _source_index(self) -> Index:
        return Index([*self._sources, *_given(self.task)])

    @cached_property
    def _departures(self) -> Departures:
        return Departures(self._draft, _given(self.task), self._intent, rounding=bool(self._sources))

    @cached_property
    def _dropped(self) -> "Dropped":
        from redraft.checks.grounding.dropped import Dropped

        return Dropped(self._sources, self._unsourced)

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
