"""The small tests on a request's words that its readers share."""

import re

from redraft.text.document.vocabulary import bare_words


def says(pattern: str, text: str) -> bool:
    """Says whether a regular expression matches anywhere in a text, in either letter case."""
    return bool(re.search(pattern, text, re.IGNORECASE))


def has_word(text: str, *words: str) -> bool:
    """Says whether a text holds any of these lower-case words whole, in either letter case."""
    return not set(words).isdisjoint(bare_words(text.lower()))


def opens_with_word(text: str, *words: str) -> bool:
    """Says whether a text starts with one of these lower-case words whole, in either letter case."""
    opening = text[: max(map(len, words)) + 1].lower()
    return opening.startswith(words) and bare_words(opening)[0] in words


def contains_any(text: str, alternatives: str) -> bool:
    """Says whether a text holds any of the alternatives between the bars, even inside a longer word."""
    return any(each in text for each in alternatives.split("|"))
