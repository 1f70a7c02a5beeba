"""A version's unsupported items: as a finding, and as harm to the user's draft."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from redraft.brief.request import Goal, intent_of
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact
from redraft.core.protocols import Pair, Subject
from redraft.core.task import Task
from redraft.prose.facts.entities import Entity, each_unsupported, once
from redraft.prose.facts.findings import against_draft, finding, named
from redraft.prose.facts.index import Index
from redraft.prose.facts.translation import FigureIndex, still_unsupported
from redraft.text.document.language import differ_in_language, language_of

if TYPE_CHECKING:
    from redraft.prose.facts.draft_comparison import DraftComparison
    from redraft.prose.facts.dropped import DroppedEntities
    from redraft.prose.facts.verification import GroundVerifier

_MOST_FLAGS = 20


class FactChecker:
    def __init__(self, task: Task) -> None:
        self.task, self._intent = task, intent_of(task)
        self._draft = task.draft.text if task.draft else ""
        self._sources = tuple(source.text for source in task.sources)
        self._unsourced_in: dict[str, list[Entity]] = {}

    def find(self, subject: Subject) -> Finding:
        pieces = subject.pieces or ((self._draft, subject.text),)
        if not self._sources:
            claims = (
                claim
                for old, new in pieces
                for claim in self._departures.of(old, new)
                if not self._departures.may_be_derived(claim, old)
            )
            return against_draft(once(claim for claim in claims if claim.written not in subject.cleared))
        # "Only facts from the source" makes this a required check, which nothing clears.
        found = self._against_sources(pieces, () if self._intent.only_the_source else subject.cleared)
        if found.tier == "required" or found.status == "pass":
            return found
        return found._with(facts=self._facts(subject, found.quotes))

    def _facts(self, subject: Subject, unsupported: tuple[str, ...]) -> tuple[Fact, ...]:
        """Returns the unsupported items as flags, each with what it replaced in the version before."""
        from redraft.prose.facts.entity_diff import entity_diff

        earlier, text = subject.passage or (subject.incumbent or "", subject.text)
        replacements = entity_diff(earlier, text)
        claims = once(claim for claim in self._unsourced(text) if claim.written in unsupported)
        return tuple(
            replacements.fact(claim, f"{named([claim])} is not in the source")
            for claim in claims[:_MOST_FLAGS]
        )

    def contrast(self, pair: Pair) -> Contrast:
        from redraft.prose.facts.entity_diff import entity_diff

        old, incumbent, new, offset = pair.regions()
        effects = () if pair.original is None else self._distortions(old, new)
        contrast = self._without_free_gains(old, incumbent, new) if self._sources else Contrast()
        gone = () if pair.original is None else entity_diff(old, new).gone
        return contrast._with(
            effects=tuple(effect.shifted(offset) for effect in effects),
            gone=tuple(claim.written for claim in once(gone) if claim.kind != "quotation"),
        )

    def _distortions(self, old: str, new: str) -> Iterable[Effect]:
        claims = self._departures.of(old, new)
        if claims and self._sources:
            # A source outranks the draft.
            unsourced = {claim.start for claim in self._unsourced(new)}
            claims = [claim for claim in claims if claim.start in unsourced]
        elif not self._sources:
            swapped = {claim.start: claim for claim in self._departures.swapped(old, new)}
            claims = sorted((swapped | {claim.start: claim for claim in claims}).values())
        reference = "the draft or the source" if self._sources else "the draft"
        freed = () if self._sources else self._departures.freed(old, new)
        if claims:
            return (*self._departures.effects(old, new, claims, reference), *freed)
        return (*self._departures.omissions(old, new), *freed)

    def _without_free_gains(self, old: str, incumbent: str, new: str) -> Contrast:
        """Dropping a true sentence for the sake of one wrong figure corrects nothing."""
        if not self._unsourced(incumbent):
            return Contrast()
        before, after = (self._against_sources([(old, text)]) for text in (incumbent, new))
        gain = (before.value or 0) - (after.value or 0)
        dropped = once(self._dropped.claims(incumbent, new)) if gain > 0 else []
        if not dropped:
            return Contrast()
        remark = f"No gain: {named(dropped)} went with a sentence that the source otherwise supports."
        after = after._with(value=(after.value or 0) + min(gain, len(dropped)))
        return Contrast(before=(before,), after=(after,), remarks=(remark,))

    def _against_sources(self, pieces: Sequence[tuple[str, str]], cleared: Collection[str] = ()) -> Finding:
        claims = once(c for _, new in pieces for c in self._unsourced(new) if c.written not in cleared)
        remedy = "correct each from the source, or leave it out"
        found = finding(claims, self._altered(claims, pieces), "the source", remedy)
        origin = self._intent.only_the_source
        return found._with(tier="required", origin=origin) if origin else found

    def _unsourced(self, text: str) -> list[Entity]:
        if text not in self._unsourced_in:
            claims = each_unsupported(text, self._source_index, rounding=True)
            if claims and (Goal.TRANSLATE in self._intent.goals or self.is_in_another_language(text)):
                claims = still_unsupported(claims, text, self._source_values)
            self._unsourced_in[text] = claims
        return self._unsourced_in[text]

    def is_in_another_language(self, text: str) -> bool:
        return all(differ_in_language(source, text) for source in self._sources)

    def _altered(self, claims: list[Entity], pieces: Sequence[tuple[str, str]]) -> list[Entity]:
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
    def grounds(self) -> "GroundVerifier":
        from redraft.prose.facts.verification import GroundVerifier

        language = language_of(self._draft or "".join(self._sources[:1]))
        return GroundVerifier(self._draft, self._source_index, language, has_sources=bool(self._sources))

    @cached_property
    def _source_index(self) -> Index:
        return Index([*self._sources, *_given(self.task)])

    @cached_property
    def _source_values(self) -> FigureIndex:
        return FigureIndex([*self._sources, *_given(self.task)])

    @cached_property
    def _departures(self) -> "DraftComparison":
        from redraft.prose.facts.draft_comparison import DraftComparison

        return DraftComparison(self._draft, _given(self.task), self._intent, rounding=bool(self._sources))

    @cached_property
    def _dropped(self) -> "DroppedEntities":
        from redraft.prose.facts.dropped import DroppedEntities

        return DroppedEntities(self._sources, self._unsourced)


def _given(task: Task) -> list[str]:
    """What else the user has said."""
    included = [rule for rule in task.require if rule.startswith("include")]
    guide = task.guide.text if task.guide else ""
    return [intent_of(task).facts, task.conversation, guide, *included]
