"""Whether a change to the original has the source behind it. A source outranks the original."""

import re
from collections.abc import Sequence
from functools import cached_property

from redraft.checks.grounding.claims import unsupported
from redraft.checks.grounding.index import Index
from redraft.checks.meaning.any_language import exchanged
from redraft.checks.meaning.signs import Sign, signs
from redraft.checks.meaning.speakers import parties, swapped
from redraft.checks.sentences.wording import Wording
from redraft.document.counting import sentence_spans
from redraft.prose.align import Lookup


class Backing:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources

    def corrects(self, old: Wording, new: Wording) -> bool:
        """Whether a figure, date, name or quotation that the source lacks is gone, and no other came."""
        if not self._sources:
            return False
        before = {claim.key for claim in unsupported(old.text, self._index, rounding=True)}
        return bool(before) and {c.key for c in unsupported(new.text, self._index, rounding=True)} < before

    def nearer(self, sign: Sign, old: Wording, new: Wording) -> int:
        """In how many fewer places the new sentence departs from the source in this way than the old did."""
        changed = [clause for clause in re.split(r"[,;:]\s", new.text) if clause not in old.text]
        passages = self._passages(Wording(", ".join(changed))) or self._passages(new)
        was, now = (
            sum(_departures(passage, one, sign, parties([passage, old, new])) for passage in passages)
            for one in (old, new)
        )
        return was - now

    def has_wording(self, old: Wording, new: Wording) -> bool:
        """Whether the words that came are the source's own for this claim, and those that went are not."""
        came, went = new.terms - old.terms, old.terms - new.terms
        return bool(came | went) and any(
            came <= passage.terms and went.isdisjoint(passage.terms) for passage in self._passages(new)[:1]
        )

    def lacks(self, sentence: Wording) -> bool:
        return bool(self._sources) and (
            self.corrects(sentence, Wording(""))
            or len(sentence.terms & self._terms) < len(sentence.terms) / 2
        )

    def _passages(self, sentence: Wording) -> list[Wording]:
        """The sentences of the source that say most of the same: two, since it may have joined them."""
        near = (self._sentences[number] for number in self._lookup.near(sentence.terms)[:2])
        return [
            passage
            for passage in near
            if len(passage.terms & sentence.terms) >= max(2, min(len(passage.terms), len(sentence.terms)) / 2)
        ]

    @cached_property
    def _sentences(self) -> list[Wording]:
        return [Wording(text[start:end]) for text in self._sources for start, end in sentence_spans(text)]

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self._sentences))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(sentence.terms for sentence in self._sentences)

    @cached_property
    def _index(self) -> Index:
        return Index(self._sources)


def _departures(passage: Wording, sentence: Wording, like: Sign, known: frozenset[str]) -> int:
    found = [*signs(passage, sentence), *swapped(passage, sentence, known), *exchanged(passage, sentence)]
    return sum(sign.kind == like.kind and not sign.with_its_clause for sign in found)
