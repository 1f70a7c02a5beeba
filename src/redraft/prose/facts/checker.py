"""Reports a version's unsupported entities, as a finding and as harm to the user's draft."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from redraft.brief.request import Goal, intent_of
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact
from redraft.core.protocols import Pair, Subject
from redraft.core.task import Task
from redraft.prose.facts.entities import Entity, distinct, each_unsupported
from redraft.prose.facts.findings import against_draft, all_described, described, finding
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
        """Returns the grounding finding of a version: against the sources, or else against the draft."""
        pieces = subject.pieces or ((self._draft, subject.text),)
        if not self._sources:
            entities = (
                entity
                for old, new in pieces
                for entity in self._comparison.added(old, new)
                if not self._comparison.may_be_derived(entity, old)
            )
            return against_draft(
                distinct(entity for entity in entities if entity.written not in subject.cleared)
            )
        # "Only facts from the source" makes this a required check, which nothing clears.
        found = self._against_sources(pieces, () if self._intent.only_the_source else subject.cleared)
        if found.tier == "required" or found.status == "pass":
            return found
        return found._with(facts=self._facts(subject, found.quotes))

    def _facts(self, subject: Subject, unsupported: tuple[str, ...]) -> tuple[Fact, ...]:
        """Returns the unsupported entities as flags, each with what it replaced in the version before."""
        from redraft.prose.facts.entity_diff import entity_diff

        earlier, text = subject.passage or (subject.incumbent or "", subject.text)
        diff = entity_diff(earlier, text)
        entities = distinct(entity for entity in self._unsourced(text) if entity.written in unsupported)
        return tuple(
            diff.fact(entity, f"{described(entity)} is not in the source")
            for entity in entities[:_MOST_FLAGS]
        )

    def contrast(self, pair: Pair) -> Contrast:
        """Returns what a candidate did to the entities of the user's original, and which of them are gone."""
        from redraft.prose.facts.entity_diff import entity_diff

        old, incumbent, new, offset = pair.regions()
        effects = () if pair.original is None else self._distortions(old, new)
        contrast = self._without_free_gains(old, incumbent, new) if self._sources else Contrast()
        gone = () if pair.original is None else entity_diff(old, new).gone
        return contrast._with(
            effects=tuple(effect.shifted(offset) for effect in effects),
            gone=tuple(entity.written for entity in distinct(gone) if entity.kind != "quotation"),
        )

    def _distortions(self, old: str, new: str) -> Iterable[Effect]:
        """Returns an effect for each sentence in which the edit added, swapped or left out an entity."""
        entities = self._comparison.added(old, new)
        if entities and self._sources:
            # A source outranks the draft.
            unsourced = {entity.start for entity in self._unsourced(new)}
            entities = [entity for entity in entities if entity.start in unsourced]
        elif not self._sources:
            swapped = {entity.start: entity for entity in self._comparison.swapped(old, new)}
            entities = sorted((swapped | {entity.start: entity for entity in entities}).values())
        reference = "the draft or the source" if self._sources else "the draft"
        freed = () if self._sources else self._comparison.freed(old, new)
        if entities:
            return (*self._comparison.effects(old, new, entities, reference), *freed)
        return (*self._comparison.omissions(old, new), *freed)

    def _without_free_gains(self, old: str, incumbent: str, new: str) -> Contrast:
        """Returns findings that take back the gain from dropping a true sentence for its one wrong figure."""
        if not self._unsourced(incumbent):
            return Contrast()
        before, after = (self._against_sources([(old, text)]) for text in (incumbent, new))
        gain = (before.value or 0) - (after.value or 0)
        dropped = distinct(self._dropped.between(incumbent, new)) if gain > 0 else []
        if not dropped:
            return Contrast()
        remark = f"No gain: {all_described(dropped)} went with a sentence that the source otherwise supports."
        after = after._with(value=(after.value or 0) + min(gain, len(dropped)))
        return Contrast(before=(before,), after=(after,), remarks=(remark,))

    def _against_sources(self, pieces: Sequence[tuple[str, str]], cleared: Collection[str] = ()) -> Finding:
        """Returns the finding for the entities in the new pieces that the sources lack and no
        reader cleared.
        """
        entities = distinct(c for _, new in pieces for c in self._unsourced(new) if c.written not in cleared)
        remedy = "correct each from the source, or leave it out"
        found = finding(entities, self._altered(entities, pieces), "the source", remedy)
        origin = self._intent.only_the_source
        return found._with(tier="required", origin=origin) if origin else found

    def _unsourced(self, text: str) -> list[Entity]:
        """Returns each mention of an entity that the sources lack, and remembers the answer for that text."""
        if text not in self._unsourced_in:
            entities = each_unsupported(text, self._source_index, rounding=True)
            if entities and (Goal.TRANSLATE in self._intent.goals or self.is_in_another_language(text)):
                entities = still_unsupported(entities, text, self._source_figures)
            self._unsourced_in[text] = entities
        return self._unsourced_in[text]

    def is_in_another_language(self, text: str) -> bool:
        """Tells whether the text is plainly in another language than every source."""
        return all(differ_in_language(source, text) for source in self._sources)

    def _altered(self, entities: list[Entity], pieces: Sequence[tuple[str, str]]) -> list[Entity]:
        """Returns the draft's unsupported entities that were swapped for these unsupported ones.

        They count too, or such a swap would cost nothing.
        """
        if not entities or not self._draft:
            return []
        added = {entity.key for piece in pieces for entity in self._comparison.added(*piece)}
        kinds = Counter(entity.kind for entity in entities if entity.key in added)
        if not kinds:
            return []
        remaining = {entity.key for entity in entities}
        in_draft = distinct(entity for old, _ in pieces for entity in self._unsourced(old))
        gone = [entity for entity in in_draft if entity.key not in remaining]
        altered = []
        for kind, count in kinds.items():
            altered += [entity for entity in gone if entity.kind == kind][:count]
        return altered

    @cached_property
    def grounds(self) -> "GroundVerifier":
        from redraft.prose.facts.verification import GroundVerifier

        language = language_of(self._draft or "".join(self._sources[:1]))
        return GroundVerifier(self._draft, self._source_index, language, has_sources=bool(self._sources))

    @cached_property
    def _source_index(self) -> Index:
        return Index([*self._sources, *_given(self.task)])

    @cached_property
    def _source_figures(self) -> FigureIndex:
        return FigureIndex([*self._sources, *_given(self.task)])

    @cached_property
    def _comparison(self) -> "DraftComparison":
        from redraft.prose.facts.draft_comparison import DraftComparison

        return DraftComparison(self._draft, _given(self.task), self._intent, rounding=bool(self._sources))

    @cached_property
    def _dropped(self) -> "DroppedEntities":
        from redraft.prose.facts.dropped import DroppedEntities

        return DroppedEntities(self._sources, self._unsourced)


def _given(task: Task) -> list[str]:
    """Returns what the user has said besides the draft and the sources, which supports an entity too."""
    included = [rule for rule in task.require if rule.startswith("include")]
    guide = task.guide.text if task.guide else ""
    return [intent_of(task).facts, task.conversation, guide, *included]
