"""Defines what is aligned: a sentence or a paragraph, with the terms by which it is recognised."""

from dataclasses import dataclass
from functools import cached_property

from redraft.text.document.inline import words_only
from redraft.text.document.spelling import stem, tokens
from redraft.text.document.words import FUNCTION_WORDS

# The forms of a word share about so many first letters, in most languages.
_ROOT = 5


@dataclass(frozen=True, eq=False)
class Passage:
    text: str
    kind: str = "text"
    """Passages with no words in common pair only with their own kind. So, nearly always, does a "heading"."""
    block: int = 0
    """This is the number of the paragraph, item or table that holds it."""
    headings: tuple[str, ...] = ()
    """These are the titles that it stands under, outermost first."""

    @cached_property
    def flat(self) -> str:
        """Returns its text on one line, so that wrapping it anew changes nothing."""
        return " ".join(self.text.split())

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(self.text)

    @cached_property
    def roots(self) -> frozenset[str]:
        """Returns its terms cut short, which stands in for a stemmer in every language."""
        return frozenset(term[:_ROOT] if term.isalpha() else term for term in self.terms)

    @property
    def is_heading(self) -> bool:
        return self.kind == "heading"


def terms(text: str) -> frozenset[str]:
    """Returns the stems of the words that carry content."""
    return frozenset(stem(word) for word in tokens(words_only(text)) if word not in FUNCTION_WORDS)
