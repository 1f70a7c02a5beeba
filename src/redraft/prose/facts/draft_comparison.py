"""The figures, dates, names and quotations that an edit has, the user's draft lacks, and nobody asked for."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from redraft.brief.request import Goal, Intent
from redraft.core.effects import Effect
from redraft.prose.facts.entities import Entity, each_unsupported, once, unsupported
from redraft.prose.facts.entity_diff import EntityDiff, entity_diff
from redraft.prose.facts.findings import excerpt
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import prose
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
    def __init__(self, draft: str, given: Sequence[str], intent: Intent, *, rounding: bool) -> None:
        self._draft, self._given, self._intent, self._rounding = draft, given, intent, rounding
        self._known: dict[tuple[str, str], list[Entity]] = {}

    def of(self, old: str, new: str) -> list[Entity]:
        """Each, wherever it stands in `new`, which is what became of the piece `old` of the draft."""
        if (old, new) not in self._known:
            self._known[old, new] = [] if old == new else self._find(old, new)
        return self._known[old, new]

    def effects(self, old: str, new: str, claims: list[Entity], reference: str) -> Iterator[Effect]:
        """One for each sentence that holds some of the claims."""
        from redraft.prose.undo import undo

        versions, novel = align(old, new), set(self.of(old, new))
        replacements = entity_diff(old, new)
        displaced = {} if self._translates(new) else dict(substitutions(old, new))
        for link, held in versions.holding(claims, key=lambda claim: claim.start):
            was, now = versions.texts(link)
            if self._translates(new):
                gone = mistranslated(now, was, FigureIndex([now], language_of(new)), language_of(old))
            else:
                gone = unsupported(was, Index([now]), rounding=False)
            # In a translation, a sentence that finds no partner cannot be taken for an addition.
            edits = (undo(versions, link),) if link.old or not self._translates(new) else ()
            facts = []
            for claim in held:
                if claim in novel:
                    facts.append(replacements.fact(claim, _told(claim, gone, f"is not in {reference}")))
                elif claim in displaced:
                    other = claim._replace(written=displaced[claim])
                    fact = replacements.fact(claim, _told(claim, [other], ""))
                    facts.append(fact._with(replaces=(other.written,), was=was))
                    # Code is put back whole, by the check that protects it.
                    edits = edits if claim.written in now else ()
                else:
                    facts.append(replacements.swapped(claim, _told(claim, gone, "has taken another's place")))
            may_be_derived = not link.old and all(self.may_be_derived(claim, old) for claim in held)
            yield Effect(
                kind="sign" if may_be_derived else "distorted",
                where="a sentence",
                detail=", and ".join(dict.fromkeys(fact.detail for fact in facts)),
                before=was,
                after=now,
                facts=tuple(dict.fromkeys(facts)),
                undo=edits,
            )

    def freed(self, old: str, new: str) -> Iterator[Effect]:
        """Names each new figure that the request allows. A reader may still show that it is wrong."""
        from redraft.prose.undo import undo

        if "number" not in self._intent.may_change or old == new or self._translates(new):
            return
        versions, replacements = align(old, new), entity_diff(old, new)
        claims = once(each_unsupported(new, self._index, rounding=False))
        figures = [claim for claim in claims if claim.kind == "number" and not claim.is_wording]
        for link, held in versions.holding(figures[:_MOST_FREED], key=lambda claim: claim.start):
            was, now = versions.texts(link)
            for claim in held:
                fact = replacements.fact(claim, f"the number {excerpt(claim.written, 80)} is new")
                yield Effect(
                    kind="distorted",
                    counts=False,
                    where="a sentence",
                    detail=f"{fact.detail}, and was not checked",
                    before=was,
                    after=now,
                    facts=(fact._with(is_freed=True),),
                    undo=(undo(versions, link),),
                )

    def omissions(self, old: str, new: str) -> Iterator[Effect]:
        """A doubt for each figure that a whole translation lacks."""
        if self._intent.goals != {Goal.TRANSLATE} or "number" in self._intent.may_change:
            return
        for claim in once(left_out(old, new)):
            detail = f"the {claim.kind} {excerpt(claim.written, 80)} is not in the translation"
            yield Effect(kind="sign", where="a sentence", detail=detail, before=claim.written)

    def may_be_derived(self, claim: Entity, old: str) -> bool:
        """Whether more was asked for, and this percentage fits two figures. It is still a flag."""
        return self._intent.rewording.expands and is_a_percentage_of(claim.written, old)

    def swapped(self, old: str, new: str) -> Iterator[Entity]:
        """Items of the draft that took the place of another of its items."""
        if old == new:
            return
        if self._translates(new):
            yield from (claim for claim in exchanged(old, new) if claim.kind not in self._intent.may_change)
            return

        versions, replacements = align(old, new), entity_diff(old, new)
        yield from self._displaced(old, new)
        if "number" not in self._intent.may_change:
            yield from (claim for claim in replacements.in_other_units if not self._is_given(claim))
        for link in versions.changed:
            if link.loose or not (link.old and link.new):
                continue
            if len(link.old) > 1 or len(link.new) > 1:
                yield from self._swapped_in_group(versions, link, replacements)
                continue
            was, now = versions.texts(link)
            if "number" not in self._intent.may_change and (claim := _changed_places(was, now)):
                yield claim._replace(start=claim.start + versions.new[link.new[0]].span[0])
            before, after = (set(_SALIENT.findall(text)) for text in (was, now))
            if not (before - after and after - before):
                continue
            gone = unsupported(was, Index([now]), rounding=False)
            for claim in self._unasked(was, now, Index([was, *self._given])):
                if any(_stands_for(claim, now, other, was) for other in gone):
                    yield claim._replace(start=claim.start + versions.new[link.new[0]].span[0])

    def _displaced(self, old: str, new: str) -> Iterator[Entity]:
        if Goal.PROOFREAD in self._intent.goals:
            from redraft.prose.facts.typos import respelled

            # To put a name's spelling right is not to replace it.
            spelled_right = Index([respelled(old, new)])
        else:
            spelled_right = Index([])
        flagged = {
            at for each in self.of(old, new) for at in range(each.start, each.start + len(each.written))
        }
        for claim, _ in substitutions(old, new):
            is_allowed = claim.kind in self._intent.may_change or self._is_given(claim)
            is_respelled = claim.kind == "name" and spelled_right.has_phrase(claim.key)
            if not (is_allowed or is_respelled or claim.start in flagged):
                yield claim

    def _swapped_in_group(
        self, versions: Alignment, link: Link, replacements: EntityDiff
    ) -> Iterator[Entity]:
        """Where sentences were split or merged, only an item that is gone altogether was replaced."""
        was, now = versions.texts(link)
        gone = [item for item in unsupported(was, Index([now]), rounding=False) if replacements.is_gone(item)]
        for sentence in (versions.new[number] for number in link.new if gone):
            for claim in self._unasked(was, sentence.text, Index([was, *self._given])):
                if any(_stands_for(claim, sentence.text, other, was) for other in gone):
                    yield claim._replace(start=claim.start + sentence.span[0])

    def _is_given(self, claim: Entity) -> bool:
        return any(claim.written in text for text in self._given)

    def _find(self, old: str, new: str) -> list[Entity]:
        claims = self._unasked(old, new, self._index)
        if claims and "heading" in self._intent.edits:
            blocks = parse(new).blocks
            titles = [b.span for b in blocks if b.kind == "heading" or (b is blocks[0] and _is_title(b.text))]
            claims = [c for c in claims if not (c.is_wording and any(a <= c.start < b for a, b in titles))]
        return claims

    def _unasked(self, old: str, new: str, index: Index) -> list[Entity]:
        if self._translates(new):
            claims = mistranslated(old, new, self._values)
            return [claim for claim in claims if claim.kind not in self._intent.may_change]
        claims = each_unsupported(new, index, rounding=self._rounding)
        claims = [claim for claim in claims if claim.kind not in self._intent.may_change]
        if claims and Goal.PROOFREAD in self._intent.goals:
            from redraft.prose.facts.typos import respelled

            left = {
                claim.start for claim in each_unsupported(new, Index([respelled(old, new)]), rounding=False)
            }
            return [claim for claim in claims if claim.start in left]
        return claims

    def _translates(self, new: str) -> bool:
        """A request in another language may ask for one in words that are not read."""
        intent = self._intent
        return Goal.TRANSLATE in intent.goals or (bool(intent.words) and differ_in_language(self._draft, new))

    @cached_property
    def _index(self) -> Index:
        return Index([self._said, *self._given])

    @cached_property
    def _values(self) -> FigureIndex:
        return FigureIndex([self._said, *self._given])

    @cached_property
    def _said(self) -> str:
        """The numbers and times of cues would support almost any small figure."""
        return prose(self._draft) if parse(self._draft).format == "subtitles" else self._draft


def _told(claim: Entity, gone: list[Entity], otherwise: str) -> str:
    others = [other for other in gone if other.kind == claim.kind]
    if any(other.written == claim.written for other in others):
        return f"the {claim.kind} {excerpt(claim.written, 80)} now has another sign, scale or period"
    if len(others) == 1:
        return f"the {claim.kind} {excerpt(others[0].written, 80)} became {excerpt(claim.written, 80)}"
    return f"the {claim.kind} {excerpt(claim.written, 80)} {otherwise}"


def _stands_for(claim: Entity, text: str, other: Entity, other_text: str) -> bool:
    """It is of the same kind, and has a word beside it in common: for a name, both."""
    (a, b), (c, d) = (
        (tokens(words[: item.start])[-1:], tokens(words[item.start + len(item.written) :])[:1])
        for item, words in ((claim, text), (other, other_text))
    )
    placed = (a == c and b == d) if claim.kind == "name" else (a == c or b == d)
    units = [tokens(item.written)[1:] for item in (claim, other)]
    return claim.kind == other.kind and (placed or (claim.kind == "number" and units[0] == units[1] != []))


def _changed_places(old: str, new: str) -> Entity | None:
    """A figure that has swapped with another of its sentence, while the words between them stayed."""
    before, after = _FIGURE.findall(old), _FIGURE.findall(new)
    if before == after or sorted(before) != sorted(after):
        return None
    was, now = ([set(tokens(words)) - FUNCTION_WORDS for words in _FIGURE.split(text)] for text in (old, new))
    moved = [at for at in range(len(before)) if before[at] != after[at]]
    if not all(now[at] <= was[at] for at in range(moved[0], moved[-1] + 2)):
        return None
    found = list(_FIGURE.finditer(new))[moved[0]]
    return Entity(found.start(), "date" if found[0].isalpha() else "number", found[0])


def _is_title(text: str) -> bool:
    return len(text) < 150 and not text.endswith(".")
