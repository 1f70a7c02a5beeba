"""Holds small helpers for word lists, and for picking the words, letters or digits out of a text."""

import re


def vocabulary(listed: str) -> frozenset[str]:
    """Returns the set of words in a string that holds them with spaces between."""
    return frozenset(listed.split())


def bare_words(text: str) -> list[str]:
    """Returns each run of letters, digits and underscores: the words of prose, or the names in code."""
    return re.findall(r"\w+", text)


def letter_runs(text: str) -> list[str]:
    """Returns each run of letters, in any script."""
    return re.findall(r"[^\W\d_]+", text)


def digit_runs(text: str) -> list[str]:
    """Returns each run of decimal digits."""
    return re.findall(r"\d+", text)


def digits_of(text: str) -> str:
    """Returns the decimal digits of a text, run together: "1250" for "£1,250"."""
    return "".join(filter(str.isdecimal, text))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def has_word(text: str) -> bool:
    """Tells whether a text has a letter or a digit, and so is more than marks and spaces."""
    return any(map(str.isalnum, text))
