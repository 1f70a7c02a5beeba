"""Finds where an edit put a word or two for others, and left their neighbours alone."""

from difflib import SequenceMatcher
from typing import NamedTuple

from redraft.text.align import terms

_MOST_WORDS = 2
_NEIGHBOURS = 2
# Comparing takes quadratic time, and a longer run of words is no sentence.
_LONGEST = 400


class Swap(NamedTuple):
    went: str
    came: str
    before: str
    after: str
    """`before` and `after` are the words that went and came, with their nearest neighbours."""
    is_alone: bool
    """Nothing else changed in the sentence."""

    def takes_another_term(self, old: str, new: str, original: frozenset[str]) -> bool:
        """Tells whether a term is gone, and in its place is one that the original uses elsewhere."""
        went, came = terms(self.went), terms(self.came)
        if len(went) != 1 or len(came) != 1:
            return False
        return came <= original and came.isdisjoint(terms(old)) and went.isdisjoint(terms(new))


def swaps(old: str, new: str) -> list[Swap]:
    """Returns each place where one or two words of a sentence were replaced by one or two others."""
    before, after = old.split(), new.split()
    if max(len(before), len(after)) > _LONGEST:
        return []
    matcher = SequenceMatcher(
        None,
        _without_punctuation(old.lower().split()),
        _without_punctuation(new.lower().split()),
        autojunk=False,
    )
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    return [
        Swap(
            " ".join(_without_punctuation(before[old_start:old_end])),
            " ".join(_without_punctuation(after[new_start:new_end])),
            _with_neighbours(before, old_start, old_end),
            _with_neighbours(after, new_start, new_end),
            is_alone=len(changes) == 1,
        )
        for kind, old_start, old_end, new_start, new_end in changes
        if kind == "replace" and max(old_end - old_start, new_end - new_start) <= _MOST_WORDS
    ]


def _with_neighbours(words: list[str], start: int, end: int) -> str:
    return " ".join(words[max(start - _NEIGHBOURS, 0) : end + _NEIGHBOURS])


def _without_punctuation(words: list[str]) -> list[str]:
    return [word.strip(".,;:!?") for word in words]
