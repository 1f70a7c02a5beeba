"""Unsupported items that went only because the true statement around them did."""

from collections.abc import Callable, Sequence
from functools import cached_property

from redraft.checks.grounding.claims import Claim
from redraft.checks.sentences.alignment import Lookup
from redraft.checks.sentences.undoing import versions_of
from redraft.checks.sentences.wording import Wording
from redraft.document.counting import sentence_spans

_FEWEST_TERMS, _SUPPORTED_SHARE = 2, 0.6


class Dropped:
    def __init__(self, sources: Sequence[str], unsourced: Callable[[str], list[Claim]]) -> None:
        self._sources, self._unsourced = sources, unsourced

    def claims(self, old: str, new: str) -> list[Claim]:
        versions, remaining = versions_of(old, new), {claim.key for claim in self._unsourced(new)}
        gone = [claim for claim in self._unsourced(old) if claim.key not in remaining]
        return [
            claim
            for link, held in versions.holding(gone, key=lambda claim: claim.start, in_old=True)
            if not link.new and self._is_otherwise_supported(versions.old.joined(link.old), held)
            for claim in held
        ]

    def _is_otherwise_supported(self, sentence: Wording, claims: list[Claim]) -> bool:
        terms = sentence.terms - Wording(" ".join(claim.written for claim in claims)).terms
        nearest = (self._sentences[number].terms for number in self._lookup.near(sentence)[:2])
        return len(terms) >= _FEWEST_TERMS and len(
            terms & frozenset().union(*nearest)
        ) >= _SUPPORTED_SHARE * len(terms)

    @cached_property
    def _sentences(self) -> list[Wording]:
        return [Wording(text[start:end]) for text in self._sources for start, end in sentence_spans(text)]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._sentences, range(len(self._sentences)))
