"""Finds the numbers and strings that the watched code looks for, even through its tables and patterns."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from random import Random
from types import ModuleType
from typing import Any

_SIGNS_OF_A_PATTERN = ("\\", "[", "(?")
_CATEGORIES = {"DIGIT": "019", "SPACE": " \t\n", "WORD": "aZ_5"}


def constants(written: list[Any], names: list[str], modules: list[ModuleType], rng: Random) -> list[Any]:
    """Adds to the code's `written` constants the contents of the variables that it `names`.

    A regular expression gives some texts that match it.
    """
    found = list(written)
    for text in written:
        if isinstance(text, str) and any(sign in text for sign in _SIGNS_OF_A_PATTERN):
            found += dict.fromkeys(_matches(text, 0, rng))
    for module in modules:
        spaces = [vars(module), *(vars(each) for each in vars(module).values() if isinstance(each, type))]
        for space in spaces:
            for name in names:
                if name in space:
                    found += islice(_within(space[name], 2, rng), 40)
    return [each for each in found if not isinstance(each, str) or len(each) < 60]


def _within(value: Any, depth: int, rng: Random) -> Iterator[Any]:
    """Yields some of the numbers and texts that a value holds, or that it matches if it is a pattern."""
    value = value.__self__ if isinstance(getattr(value, "__self__", None), re.Pattern) else value
    if type(value) in (int, float) and abs(value) < 1e30:
        yield value
    elif type(value) in (str, bytes):
        text = value.decode("latin-1") if isinstance(value, bytes) else value
        yield from (text, *rng.sample(text, min(len(text), 4)))
    elif isinstance(value, re.Pattern):
        yield from _matches(value.pattern, value.flags, rng)
    elif type(value) in (dict, list, tuple, set, frozenset) and depth:
        items = list(islice(value, 200))
        for item in rng.sample(items, min(len(items), 20)):
            yield from islice(_within(item, depth - 1, rng), 1 if isinstance(item, str) else 4)


def _matches(pattern: Any, flags: int, rng: Random) -> list[str]:
    """Makes up texts that match a regular expression."""
    with suppress(Exception):
        parser = getattr(re, "_parser", None) or importlib.import_module("sre_parse")
        parsed = parser.parse(pattern, flags)
        return [_sample(parsed, rng) for _ in range(16)]
    return []


def _sample(parsed: Any, rng: Random) -> str:
    """Makes up one text that matches a parsed regular expression."""
    text = ""
    for code, detail in parsed:
        name = str(code)
        if name == "LITERAL":
            text += chr(detail)
        elif name == "RANGE":
            text += chr(rng.choice((*detail, rng.randint(*detail))))
        elif name == "CATEGORY":
            text += rng.choice(_CATEGORIES.get(str(detail).removeprefix("CATEGORY_"), "a-"))
        elif name in ("ANY", "NOT_LITERAL") or (name == "IN" and str(detail[0][0]) == "NEGATE"):
            text += rng.choice("abx1")
        elif name == "IN":
            text += _sample([rng.choice(detail)], rng)
        elif name == "BRANCH":
            text += _sample(rng.choice(detail[1]), rng)
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += _sample(detail[3] if name == "SUBPATTERN" else detail, rng)
        elif name.endswith("_REPEAT"):
            times = rng.randint(detail[0], min(detail[1], detail[0] + 2))
            text += "".join(_sample(detail[2], rng) for _ in range(min(times, 40)))
    return text
