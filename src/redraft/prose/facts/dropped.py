"""Unsupported items that went only because the true statement around them did."""

from collections.abc import Callable, Sequence
from functools import cached_property

from redraft.prose.facts.entities import Entity
from redraft.text.align import Lookup, align, sentences, terms

_FEWEST_TERMS, _SUPPORTED_SHARE = 2, 0.6


class DroppedEntities:
    def __init__(self, sources: Sequence[str], unsourced: Callable[[str], list[Entity]]) -> None:
        self._sources, self._unsourced = sources, unsourced

    def claims(self, old: str, new: str) -> list[Entity]:
        versions, remaining = align(old, new), {claim.key for claim in self._unsourced(new)}
        gone = [claim for claim in self._unsourced(old) if claim.key not in remaining]
        return [
            claim
            for link, held in versions.holding(gone, key=lambda claim: claim.start, in_old=True)
            if not link.new and self._is_otherwise_supported(versions.texts(link)[0], held)
            for claim in held
        ]

    def _is_otherwise_supported(self, sentence: str, claims: list[Entity]) -> bool:
        rest = terms(sentence) - terms(" ".join(claim.written for claim in claims))
        nearest = (self._sentences[number] for number in self._lookup.near(terms(sentence))[:2])
        supported = rest & frozenset().union(*nearest)
        return len(rest) >= _FEWEST_TERMS and len(supported) >= _SUPPORTED_SHARE * len(rest)

    @cached_property
    def _sentences(self) -> list[frozenset[str]]:
        """The terms of each sentence of the sources."""
        return [sentence.terms for text in self._sources for sentence in sentences(text)]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._sentences)
