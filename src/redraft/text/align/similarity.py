"""Measures how much two passages have in common, in any language."""

from collections.abc import Iterable

from redraft.text.align.passage import Passage

# A passage must be plainly the same to pair from afar. Near its place, less will do.
ALIKE_ANYWHERE = 0.45
ALIKE_NEARBY = 0.3
_LETTERS_COMPARED = 2000
_ALIKE_IN_LETTERS = 0.7
_RESTYLED = 0.85


def similarity(old: Passage, new: Passage) -> float:
    """Scores two passages from 0 to a little over 1 by their shared terms and letters, or 2 if they are
    equal.
    """
    if old.flat == new.flat:
        return 2.0
    # It is slow to import, and a check of one text compares nothing.
    from rapidfuzz import fuzz

    # Letters find a sentence that is full of typos, or that has no terms.
    in_letters = fuzz.ratio(old.flat[:_LETTERS_COMPARED], new.flat[:_LETTERS_COMPARED]) / 100
    if old.is_heading != new.is_heading and in_letters < _RESTYLED:
        return 0.0
    in_terms = _in_terms(old.roots, new.roots)
    if _is_listed_from(old, new) or _is_listed_from(new, old):
        in_terms = max(in_terms, ALIKE_NEARBY)
    if in_letters < _ALIKE_IN_LETTERS:
        return in_terms
    return max(in_terms, in_letters / 2) + in_letters / 10


def weight(roots: Iterable[str]) -> float:
    """Counts roots. The shortest words of any language are articles and the like, so those
    count for little.
    """
    return sum(0.25 if len(root) < 3 and root.isalpha() and root < "\u3000" else 1.0 for root in roots)


def _is_listed_from(item: Passage, sentence: Passage) -> bool:
    """Tells whether a list item has only terms of this sentence.

    An item of a single word has too little in common with its sentence to be found otherwise.
    """
    is_within = weight(item.roots) >= 1 and item.roots <= sentence.roots
    return is_within and (item.kind, sentence.kind) == ("item", "text")


def _in_terms(old: frozenset[str], new: frozenset[str]) -> float:
    """Scores two sets of roots from 0 to 1 by how many they share."""
    shared = weight(old & new)
    if not shared:
        return 0.0
    sizes = weight(old), weight(new)
    of_both = 2 * shared / sum(sizes)
    if shared < 2:
        return of_both
    # A sentence that was cut hard has few terms, and nearly all of them are shared.
    return (of_both + shared / min(sizes)) / 2
