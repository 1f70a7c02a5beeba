"""Finds the few signs of changed meaning that add to the entailment model.

The model finds "40%" as good as "up to 40%", and under a cut it lets a condition go. The lists of words know
only English, and they do not grow: a miss is for a model to read, not for one more word here.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from redraft.text.align import terms
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import has_digit
from redraft.text.document.words import straight

SignKind = Literal["measure", "party", "duty", "bound", "hedge", "condition", "negation"]

_QUALIFIERS: dict[SignKind, str] = {
    "bound": r"at least|at most|(?:up to|(?:more|less|fewer) than|about|around|roughly|nearly)(?= \W?\d)",
    "hedge": (
        r"may|might|could|perhaps|probably|possibly|likely|allegedly|some(?! one)|(?:hope|plan|expect)s? to"
        r"|suggests? that|associated with|linked to"
    ),
    "condition": r"if|unless|until|except|provided|subject to",
    "negation": r"not|no|never|cannot|\w+n't",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{words})\b") for kind, words in _QUALIFIERS.items()}
# Only so many qualifiers of a kind are tried, which keeps the time linear in an endless sentence.
_MOST_TRIED = 20


class Sign(NamedTuple):
    kind: SignKind
    detail: str


def signs(old: str, new: str, *, original: frozenset[str], english: bool) -> Iterator[Sign]:
    """Yields each sign that a rewording changed the meaning.

    `original` holds the terms of the whole old text.
    """
    yield from _lost_measures(tokens(old), tokens(new))
    yield from _other_parties(old, new, original)
    if not english:
        return
    yield from _eased_duties(set(tokens(old)), set(tokens(new)))
    # A word that came may stand in for a qualifier, which is for a model to tell.
    if terms(new) <= terms(old):
        yield from _lost_qualifiers(straight(old), straight(new))


def is_filler(sentence: str) -> bool:
    """Tells whether a sentence has no figure and no name, and neither denies, limits nor demands anything."""
    has_name = any(word.istitle() and terms(word) for word in sentence.split()[1:])
    if has_name or has_digit(sentence):
        return False
    qualifies = any(_PATTERNS[kind].search(straight(sentence)) for kind in _PATTERNS if kind != "hedge")
    return not qualifies and {"must", "only"}.isdisjoint(tokens(sentence))


def _lost_measures(before: list[str], after: list[str]) -> Iterator[Sign]:
    """Finds a word that stood between a figure and what it counts, as in "10 business days"."""
    adjoining = set(pairwise(after)) - set(pairwise(before))
    left = set(after)
    for figure, word, counted in zip(before, before[1:], before[2:], strict=False):
        is_closed_up = figure.isdecimal() and (figure, counted) in adjoining
        if is_closed_up and word.isalpha() and word not in left and terms(word) and terms(counted):
            yield Sign("measure", f'a figure lost the word "{word}"')


def _other_parties(old: str, new: str, original: frozenset[str]) -> Iterator[Sign]:
    """Finds one name or defined term put for another of the same text, as "Tenant" for "Landlord"."""
    went = _names_after(old, but=terms(new))
    for word, name in _names_after(new, but=terms(old)).items():
        if word in went and terms(name) <= original:
            yield Sign("party", f'the term "{went[word]}" gave way to "{name}"')


def _names_after(sentence: str, but: frozenset[str]) -> dict[str, str]:
    """Maps the word before each capitalised word to that word, unless its term is among `but`."""
    words = [word.strip(".,;:!?") for word in sentence.split()]
    return {word.lower(): name for word, name in pairwise(words) if name.istitle() and not terms(name) <= but}


def _eased_duties(old: set[str], new: set[str]) -> Iterator[Sign]:
    """Finds a "must" or "shall" among the old words that became a "may" or "should" among the new."""
    duties, leaves = {"must", "shall"}, (new - old) & {"may", "should"}
    if leaves and old & duties and not new & duties:
        yield Sign("duty", f'the duty "{min(old & duties)}" was eased to "{min(leaves)}"')


def _lost_qualifiers(old: str, new: str) -> Iterator[Sign]:
    """Finds a bound, hedge, condition or negation that went while what it qualified stayed."""
    kept = terms(new)
    for kind, pattern in _PATTERNS.items():
        if pattern.search(new):
            continue
        for found in list(pattern.finditer(old))[:_MOST_TRIED]:
            ahead, rest = old[: found.start()], old[found.end() :]
            # A qualifier goes harmlessly with all that it is about.
            if _condition_is_missed(ahead, rest, kept) if kind == "condition" else _first_is_kept(rest, kept):
                yield Sign(kind, f'the {kind} "{found[0]}" was lost')
                break


def _condition_is_missed(ahead: str, rest: str, kept: frozenset[str]) -> bool:
    """Tells whether a condition's own clause is gone, and the clause that hung on it is still there.

    `ahead` and `rest` stand on each side of its "if", and `kept` holds the terms of the new wording.
    """
    condition, _, following = rest.partition(",")
    if len(terms(condition) & kept) >= len(terms(condition)) / 2:
        return False
    leads = not ahead or ahead.endswith(("and ", "but ", ". ", "; "))
    return _first_is_kept(" ".join(reversed((following if leads else ahead).split())), kept)


def _first_is_kept(text: str, kept: frozenset[str]) -> bool:
    """Tells whether the text's first word of content is among the kept terms."""
    first = next(filter(None, map(terms, text.split())), None)
    return first is not None and first <= kept
