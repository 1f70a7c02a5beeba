"""Finds unsupported entities that went only because the true statement around them did."""

from collections.abc import Callable, Sequence
from functools import cached_property

from redraft.prose.facts.entities import Entity
from redraft.text.align import Lookup, align, sentences, terms

_FEWEST_TERMS, _SUPPORTED_SHARE = 2, 0.6


class DroppedEntities:
    def __init__(self, sources: Sequence[str], unsourced: Callable[[str], list[Entity]]) -> None:
        self._sources, self._unsourced = sources, unsourced

    def between(self, old: str, new: str) -> list[Entity]:
        """Returns the unsupported entities of `old` that went with a sentence which is otherwise true."""
        alignment = align(old, new)
        remaining = {entity.key for entity in self._unsourced(new)}
        gone = [entity for entity in self._unsourced(old) if entity.key not in remaining]
        dropped = []
        for link, held in alignment.holding(gone, key=lambda entity: entity.start, in_old=True):
            if not link.new and self._is_otherwise_supported(alignment.texts(link)[0], held):
                dropped += held
        return dropped

    def _is_otherwise_supported(self, sentence: str, entities: list[Entity]) -> bool:
        """Tells whether the sources have most of a sentence's terms, apart from those of these entities."""
        rest = terms(sentence) - terms(" ".join(entity.written for entity in entities))
        nearest = (self._source_terms[number] for number in self._lookup.near(terms(sentence))[:2])
        supported = rest & frozenset().union(*nearest)
        return len(rest) >= _FEWEST_TERMS and len(supported) >= _SUPPORTED_SHARE * len(rest)

    @cached_property
    def _source_terms(self) -> list[frozenset[str]]:
        """Returns the terms of each sentence of the sources."""
        return [sentence.terms for text in self._sources for sentence in sentences(text)]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._source_terms)
