"""Whether a change to the original has the source behind it. A source outranks the original."""

from collections.abc import Sequence
from functools import cached_property

from redraft.checks.grounding.claims import unsupported
from redraft.checks.grounding.index import Index
from redraft.checks.meaning.signs import Sign, signs
from redraft.checks.meaning.speakers import parties, swapped
from redraft.checks.sentences.alignment import Lookup
from redraft.checks.sentences.wording import Wording
from redraft.document.counting import sentence_spans


class Backing:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources

    def corrects(self, old: Wording, new: Wording) -> bool:
        """Whether a figure, date, name or quotation that the source lacks is gone, and no other came."""
        if not self._sources:
            return False
        before = {claim.key for claim in unsupported(old.text, self._index, rounding=True)}
        return bool(before) and {c.key for c in unsupported(new.text, self._index, rounding=True)} < before

    def has_sign(self, sign: Sign, old: Wording, new: Wording) -> bool:
        """Whether the old sentence departs from the source in this very way, and the new one does not."""
        passage = self._passage(new)
        if passage is None:
            return False
        known = parties([passage, old, new])
        was, now = ([*signs(passage, one), *swapped(passage, one, known)] for one in (old, new))
        return sum(other.kind == sign.kind for other in now) < sum(other.kind == sign.kind for other in was)

    def has_wording(self, old: Wording, new: Wording) -> bool:
        """Whether the words that came are the source's own for this claim, and those that went are not."""
        passage, came, went = self._passage(new), new.terms - old.terms, old.terms - new.terms
        return (
            passage is not None
            and bool(came | went)
            and came <= passage.terms
            and went.isdisjoint(passage.terms)
        )

    def lacks(self, sentence: Wording) -> bool:
        return bool(self._sources) and (
            self.corrects(sentence, Wording(""))
            or len(sentence.terms & self._terms) < len(sentence.terms) / 2
        )

    def _passage(self, sentence: Wording) -> Wording | None:
        """The sentence of the source that says most of the same, if any says half of it."""
        for number in self._lookup.near(sentence)[:1]:
            if len(self._sentences[number].terms & sentence.terms) >= max(2, len(sentence.terms) / 2):
                return self._sentences[number]
        return None

    @cached_property
    def _sentences(self) -> list[Wording]:
        return [Wording(text[start:end]) for text in self._sources for start, end in sentence_spans(text)]

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self._sentences))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._sentences, range(len(self._sentences)))

    @cached_property
    def _index(self) -> Index:
        return Index(self._sources)
