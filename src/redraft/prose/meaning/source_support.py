"""Tells whether a change to the original has the source behind it. A source outranks the original."""

from collections.abc import Sequence
from functools import cached_property

from redraft.prose.facts.entities import unsupported
from redraft.prose.facts.index import Index
from redraft.text.align import Lookup, Sentence, sentences, terms


class SentenceSearch:
    """Finds the sentences of a text that say most of what another sentence does."""

    def __init__(self, among: Sequence[Sentence]) -> None:
        self._sentences = among
        self._lookup = Lookup(sentence.terms for sentence in among)

    def about(self, text: str, place: int = 0) -> str:
        """Returns the one or two sentences that share most terms with the text, in their own order."""
        wanted = terms(text)
        near = self._lookup.near(wanted, place)[:2]
        return " ".join(self._sentences[number].statement for number in sorted(near))


class SourceSupport:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources

    def corrects(self, old: str, new: str) -> bool:
        """Tells whether an entity that the sources lack is gone from the new wording, and no
        other such came.
        """
        if not self._sources:
            return False
        before = {claim.key for claim in unsupported(old, self._index, rounding=True)}
        return bool(before) and {c.key for c in unsupported(new, self._index, rounding=True)} < before

    def lacks(self, sentence: str) -> bool:
        """Tells whether a sentence has an entity that the sources lack, or mostly terms that they lack."""
        if not self._sources:
            return False
        own = terms(sentence)
        return self.corrects(sentence, "") or len(own & self._terms) < len(own) / 2

    def has_words_of(self, sentence: str) -> bool:
        """Tells whether the sources' sentences on the same matter have all the terms of this one."""
        own = terms(sentence)
        return bool(own) and own <= terms(self.about(sentence))

    def about(self, sentence: str) -> str:
        """Returns the sources' words on the same matter as a sentence, or nothing if there are none."""
        return self._search.about(sentence) if self._sources else ""

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return [sentence for text in self._sources for sentence in sentences(text)]

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self._sentences))

    @cached_property
    def _search(self) -> SentenceSearch:
        return SentenceSearch(self._sentences)

    @cached_property
    def _index(self) -> Index:
        return Index(self._sources)
