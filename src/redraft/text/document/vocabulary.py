"""Lists of words, and the words of a text to look up in them."""

import re


def vocabulary(listed: str) -> frozenset[str]:
    """A set of words, from a string that holds them with spaces between."""
    return frozenset(listed.split())


def bare_words(text: str) -> list[str]:
    """Returns each run of letters, digits and underscores: the words of prose, or the names in code."""
    return re.findall(r"\w+", text)
