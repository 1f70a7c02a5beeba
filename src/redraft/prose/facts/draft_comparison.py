"""Finds the entities that an edit has, that the user's draft lacks, and that nobody asked for."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from redraft.brief.request import Goal, Intent
from redraft.core.effects import Effect
from redraft.prose.facts.entities import (
    Entity,
    distinct,
    each_unsupported,
    entities_only_in,
)
from redraft.prose.facts.entity_diff import EntityDiff, entity_diff
from redraft.prose.facts.findings import described, excerpt
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import without_markup
from redraft.prose.facts.numbers import first_amount
from redraft.prose.facts.substitutions import substitutions
from redraft.prose.facts.translation import FigureIndex, exchanged, left_out, mistranslated
from redraft.text.align import Alignment, Link, align
from redraft.text.arithmetic import is_a_percentage_of
from redraft.text.document.language import differ_in_language, language_of
from redraft.text.document.parse import parse
from redraft.text.document.spelling import tokens
from redraft.text.document.words import FUNCTION_WORDS

_MOST_FREED = 12
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*%?|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")
_SALIENT = re.compile(r"\d[\d.,]*(?<!\W)(?: ?[^\W\d]{1,7}\b)?|(?<![.!?] )(?<!\n)(?<!^)\b[A-Z]\w+")


class DraftComparison:
    """Holds edits to the user's draft. In each method, `new` is what became of the draft's piece `old`."""

    def __init__(self, draft: str, given: Sequence[str], intent: Intent, *, rounding: bool) -> None:
        """`given` is all else that the user has said, which supports an entity as the draft does."""
        self._draft = draft
        self._given = given
        self._intent = intent
        self._rounding = rounding
        self._known: dict[tuple[str, str], list[Entity]] = {}

    def added(self, old: str, new: str) -> list[Entity]:
        """Returns each mention in `new` of an entity that the draft lacks and the request does not allow."""
        if (old, new) not in self._known:
            self._known[old, new] = [] if old == new else self._find_added(old, new)
        return self._known[old, new]

    def effects(self, old: str, new: str, entities: list[Entity], reference: str) -> Iterator[Effect]:
        """Yields one effect for each sentence of `new` that holds some of these flagged entities."""
        from redraft.prose.undo import undo

        alignment, diff = align(old, new), entity_diff(old, new)
        translates = self._translates(new)
        added = set(self.added(old, new))
        substituted = {} if translates else dict(substitutions(old, new))
        for link, held in alignment.holding(entities, key=lambda entity: entity.start):
            was, now = alignment.texts(link)
            if translates:
                gone = mistranslated(now, was, FigureIndex([now], language_of(new)), language_of(old))
            else:
                gone = distinct(entities_only_in(was, now))
            # In a translation, a sentence that finds no partner cannot be taken for an addition.
            can_undo = bool(link.old) or not translates
            facts = []
            for entity in held:
                if entity in added:
                    facts.append(diff.fact(entity, _detail(entity, gone, f"is not in {reference}")))
                elif entity in substituted:
                    other = entity._replace(written=substituted[entity])
                    fact = diff.fact(entity, _detail(entity, [other], ""))
                    facts.append(fact._with(replaces=(other.written,), was=was))
                    # Code is put back whole, by the check that protects it.
                    can_undo = can_undo and entity.written in now
                else:
                    facts.append(diff.swapped(entity, _detail(entity, gone, "has taken another's place")))
            may_be_derived = not link.old and all(self.may_be_derived(entity, old) for entity in held)
            yield Effect(
                kind="sign" if may_be_derived else "distorted",
                where="a sentence",
                detail=", and ".join(dict.fromkeys(fact.detail for fact in facts)),
                before=was,
                after=now,
                facts=tuple(dict.fromkeys(facts)),
                undo=(undo(alignment, link),) if can_undo else (),
            )

    def freed(self, old: str, new: str) -> Iterator[Effect]:
        """Yields an effect that does not count for each new figure which the request allows.

        A reader may still show that the figure is wrong.
        """
        from redraft.prose.undo import undo

        if "number" not in self._intent.may_change or old == new or self._translates(new):
            return
        alignment, diff = align(old, new), entity_diff(old, new)
        entities = distinct(each_unsupported(new, self._index, rounding=False))
        figures = [entity for entity in entities if entity.kind == "number" and not entity.is_wording]
        for link, held in alignment.holding(figures[:_MOST_FREED], key=lambda entity: entity.start):
            was, now = alignment.texts(link)
            for entity in held:
                fact = diff.fact(entity, f"{described(entity)} is new")
                yield Effect(
                    kind="distorted",
                    counts=False,
                    where="a sentence",
                    detail=f"{fact.detail}, and was not checked",
                    before=was,
                    after=now,
                    facts=(fact._with(is_freed=True),),
                    undo=(undo(alignment, link),),
                )

    def omissions(self, old: str, new: str) -> Iterator[Effect]:
        """Yields a doubt for each figure that a whole translation lacks."""
        if self._intent.goals != {Goal.TRANSLATE} or "number" in self._intent.may_change:
            return
        for entity in distinct(left_out(old, new)):
            detail = f"{described(entity)} is not in the translation"
            yield Effect(kind="sign", where="a sentence", detail=detail, before=entity.written)

    def may_be_derived(self, entity: Entity, old: str) -> bool:
        """Tells whether the request asks for more, and the entity is a percentage of two figures in `old`."""
        return self._intent.rewording.expands and is_a_percentage_of(entity.written, old)

    def swapped(self, old: str, new: str) -> Iterator[Entity]:
        """Yields the draft's own entities that have taken the place of another of its entities."""
        if old == new:
            return
        may_change = self._intent.may_change
        if self._translates(new):
            yield from (entity for entity in exchanged(old, new) if entity.kind not in may_change)
            return
        alignment, diff = align(old, new), entity_diff(old, new)
        yield from self._substituted(old, new)
        if "number" not in may_change:
            yield from (entity for entity in diff.in_other_units if not self._is_given(entity))
        for link in alignment.changed:
            if link.loose or not (link.old and link.new):
                continue
            if len(link.old) > 1 or len(link.new) > 1:
                yield from self._swapped_in_group(alignment, link, diff)
            else:
                offset = alignment.new[link.new[0]].span[0]
                for entity in self._swapped_in_sentence(*alignment.texts(link)):
                    yield entity.shifted(offset)

    def _swapped_in_sentence(self, was: str, now: str) -> Iterator[Entity]:
        """Yields the entities of a reworded sentence that stand where another one stood."""
        if "number" not in self._intent.may_change and (moved := _changed_places(was, now)):
            yield moved
        before, after = set(_SALIENT.findall(was)), set(_SALIENT.findall(now))
        if not (before - after and after - before):
            return
        gone = distinct(entities_only_in(was, now))
        for entity in self._unasked(was, now, Index([was, *self._given])):
            if any(_stands_for(entity, now, other, was) for other in gone):
                yield entity

    def _substituted(self, old: str, new: str) -> Iterator[Entity]:
        """Yields the substitutions that nothing excuses, and that are not already flagged as added."""
        if Goal.PROOFREAD in self._intent.goals:
            from redraft.prose.facts.typos import respelled

            # To put a name's spelling right is not to replace it.
            spelled_right = Index([respelled(old, new)])
        else:
            spelled_right = Index([])
        flagged = {at for each in self.added(old, new) for at in range(each.start, each.end)}
        for entity, _ in substitutions(old, new):
            is_allowed = entity.kind in self._intent.may_change or self._is_given(entity)
            is_respelled = entity.kind == "name" and spelled_right.has_phrase(entity.key)
            if not (is_allowed or is_respelled or entity.start in flagged):
                yield entity

    def _swapped_in_group(self, alignment: Alignment, link: Link, diff: EntityDiff) -> Iterator[Entity]:
        """Yields the entities of split or merged sentences that stand for one which is gone altogether."""
        was, now = alignment.texts(link)
        gone = [entity for entity in distinct(entities_only_in(was, now)) if diff.is_gone(entity)]
        if not gone:
            return
        for number in link.new:
            sentence = alignment.new[number]
            for entity in self._unasked(was, sentence.text, Index([was, *self._given])):
                if any(_stands_for(entity, sentence.text, other, was) for other in gone):
                    yield entity.shifted(sentence.span[0])

    def _is_given(self, entity: Entity) -> bool:
        """Tells whether the user wrote this entity somewhere besides the draft, as in the request."""
        return any(entity.written in text for text in self._given)

    def _find_added(self, old: str, new: str) -> list[Entity]:
        """Returns the entities that the draft lacks, but for the words of headings that were asked for."""
        entities = self._unasked(old, new, self._index)
        if not entities or "heading" not in self._intent.edits:
            return entities
        titles = _title_spans(new)
        return [
            entity
            for entity in entities
            if not (entity.is_wording and any(start <= entity.start < end for start, end in titles))
        ]

    def _unasked(self, old: str, new: str, index: Index) -> list[Entity]:
        """Returns the entities of `new` that the index lacks, and that the request does not let change."""
        if self._translates(new):
            entities = mistranslated(old, new, self._figures)
            return [entity for entity in entities if entity.kind not in self._intent.may_change]
        entities = each_unsupported(new, index, rounding=self._rounding)
        entities = [entity for entity in entities if entity.kind not in self._intent.may_change]
        if entities and Goal.PROOFREAD in self._intent.goals:
            from redraft.prose.facts.typos import respelled

            left = {
                entity.start for entity in each_unsupported(new, Index([respelled(old, new)]), rounding=False)
            }
            return [entity for entity in entities if entity.start in left]
        return entities

    def _translates(self, new: str) -> bool:
        """Tells whether `new` is a translation of the draft.

        A request in another language may ask for one in words that the grammar does not read.
        """
        intent = self._intent
        return Goal.TRANSLATE in intent.goals or (bool(intent.words) and differ_in_language(self._draft, new))

    @cached_property
    def _index(self) -> Index:
        return Index([self._draft_words, *self._given])

    @cached_property
    def _figures(self) -> FigureIndex:
        return FigureIndex([self._draft_words, *self._given])

    @cached_property
    def _draft_words(self) -> str:
        """Returns the draft without any numbers and times of cues, which would support almost any small
        figure.
        """
        return without_markup(self._draft) if parse(self._draft).format == "subtitles" else self._draft


def _detail(entity: Entity, gone: list[Entity], otherwise: str) -> str:
    """Says what happened to an entity, given those that left its sentence. `otherwise` is the fallback."""
    others = [other for other in gone if other.kind == entity.kind]
    if any(_reads_the_same(entity, other) for other in others):
        return f"{described(entity)} now has another sign, scale or period"
    if len(others) == 1:
        return f"{described(others[0])} became {excerpt(entity.written, 80)}"
    return f"{described(entity)} {otherwise}"


def _reads_the_same(entity: Entity, other: Entity) -> bool:
    """Tells whether two entities are written alike, or are one amount, as "20 hrs" and "20 hours" are."""
    amount = first_amount(entity.written) if entity.kind == "number" else None
    return entity.written == other.written or (amount is not None and amount == first_amount(other.written))


def _stands_for(entity: Entity, text: str, other: Entity, other_text: str) -> bool:
    """Tells whether an entity has the place of another of its kind, to judge by the words beside each."""
    if entity.kind != other.kind:
        return False
    same_before = tokens(text[: entity.start])[-1:] == tokens(other_text[: other.start])[-1:]
    same_after = tokens(text[entity.end :])[:1] == tokens(other_text[other.end :])[:1]
    if entity.kind == "name":
        return same_before and same_after
    unit = tokens(entity.written)[1:]
    same_unit = entity.kind == "number" and bool(unit) and unit == tokens(other.written)[1:]
    return same_before or same_after or same_unit


def _changed_places(old: str, new: str) -> Entity | None:
    """Returns a figure or weekday that has swapped with another of its sentence, while the words stayed."""
    before, after = _FIGURE.findall(old), _FIGURE.findall(new)
    if before == after or sorted(before) != sorted(after):
        return None
    was, now = ([set(tokens(words)) - FUNCTION_WORDS for words in _FIGURE.split(text)] for text in (old, new))
    moved = [at for at in range(len(before)) if before[at] != after[at]]
    if not all(now[at] <= was[at] for at in range(moved[0], moved[-1] + 2)):
        return None
    found = list(_FIGURE.finditer(new))[moved[0]]
    return Entity(found.start(), "date" if found[0].isalpha() else "number", found[0])


def _title_spans(text: str) -> list[tuple[int, int]]:
    """Returns the spans of the headings, and of the first block if that is short and no sentence."""
    spans = []
    for number, block in enumerate(parse(text).blocks):
        is_title = number == 0 and len(block.text) < 150 and not block.text.endswith(".")
        if is_title or block.kind == "heading":
            spans.append(block.span)
    return spans
