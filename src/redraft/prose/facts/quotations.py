"""Finds the words that a text puts in someone's mouth."""

import re
from collections.abc import Iterator

from redraft.text.document.spelling import tokens

_LINE = r"\n(?!\s*\n)"
# A straight mark opens only where a word does not end, so inches and apostrophes are not quotations.
_QUOTATION = (
    rf'(?<![^\s(\[*_—–:>-])"(?=\S)((?:[^"“”\n]|{_LINE}){{1,2000}}+)["”]'
    rf'|[“„]((?:[^"“”„\n]|{_LINE}){{1,2000}}+)["”“]'
    r"|«([^«»]{1,2000}+)»|「([^「」]{1,2000}+)」"
    rf"|(?<![^\s(\[*_—–:])['‘](?=[^\W\d])((?:[^'‘’\n]|(?<=\w)['’](?=\w)|{_LINE}){{1,600}}+)['’](?!\w)"
    r"|^> ?([^\n\"“]{1,2000}+)\n(?:>\s*\n)?>? ?(?:—|–|--)"
)
_ELISIONS = ("tis ", "twas ", "em ", "til ", "cause ", "n ")


def find_quotations(text: str) -> Iterator[tuple[int, int]]:
    """Yields the span of each quotation, without its marks."""
    for found in re.finditer(_QUOTATION, text, re.M):
        start, end = found.span(found.lastindex or 0)
        if not text[start:end].lower().startswith(_ELISIONS):
            yield start, end


def phrase(quotation: str) -> str:
    """Returns a text's tokens with single spaces between, which is the form that an index looks up."""
    return " ".join(tokens(quotation))


def clauses(quotation: str) -> list[str]:
    """Splits a quotation into the phrases that must be found word for word.

    A quotation may be cut, bracketed, or rejoined around "she said".
    """
    parts = re.split(r"\.{3}|…|\[[^\[\]]*\]|[,.;:!?]\s", quotation)
    return list(filter(None, map(phrase, parts)))
