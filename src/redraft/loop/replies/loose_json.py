"""Reads JSON as models get it wrong, without guessing.

Forgiven: trailing commas, comments, single or curly quotes, bare keys, Python's literals, stray backslashes,
quotes and line breaks inside strings, a comma missing between lines. Each has one reading. `[...]`, `7 or 8`
and a missing end have none, so unlike json-repair this invents no value.
"""

import json
import re
from typing import Any, NoReturn

_DEEPEST = 40
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_CLOSING = {'"': '"', "'": "'", "“": "”"}
_GAP = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
_AFTER_STRING = r"""\s*+(?:[,:}\]]|\Z|//|/\*)|[ \t]++[#"]|[ \t]*+\n\s*+["'“\w]++["'”:]|[ \t]*+\n\s*+["'“]"""


class Malformed(ValueError):
    def __init__(self, position: int) -> None:
        self.position = position


class CutOff(Malformed):
    """The text ends inside the value."""


class Excessive(ValueError):
    """The text holds far more than any answer does."""


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes a dict of an object's pairs. Raises ValueError if a key is given two different values."""
    data = dict(pairs)
    if len(data) < len(pairs) and any(data[key] != value for key, value in pairs):
        raise ValueError("a key is repeated")
    return data


class LooseJsonReader:
    """Reads values at given places in one text, with a single allowance of work for them all."""

    def __init__(self, text: str, allowance: int = 200_000) -> None:
        self._text = text
        self._at = 0
        self._allowance = allowance

    def read(self, start: int) -> tuple[Any, int]:
        """Returns the value that starts there, and where it ends."""
        self._at = start
        return self._value(0), self._at

    def _value(self, depth: int) -> Any:
        """Reads the object, list, string, number or literal at the current place."""
        self._spend()
        first = self._next()
        if depth > _DEEPEST:
            self._fail()
        if first == "{":
            pairs = self._items("}", depth)
            try:
                return unique(pairs)
            except ValueError:
                raise Malformed(self._at - 1) from None
        if first == "[":
            return self._items("]", depth)
        if first in _CLOSING:
            return self._string()
        word = self._word(
            r"(?i)(?:true|false|null|none|-?\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d{1,3})?)(?![\w.])"
        )
        if word.lower() in _LITERALS:
            return _LITERALS[word.lower()]
        return int(word) if word.lstrip("-").isdigit() else float(word)

    def _items(self, closer: str, depth: int) -> list[Any]:
        """Reads the items of a list, or the pairs of an object, up to its closing bracket."""
        self._at += 1
        items = []
        while self._next() != closer:
            items.append((self._key(), self._value(depth + 1)) if closer == "}" else self._value(depth + 1))
            end = self._at
            if self._next() == ",":
                self._at += 1
            elif self._next() not in (closer, '"') and "\n" not in self._text[end : self._at]:
                self._fail()
        self._at += 1
        return items

    def _key(self) -> str:
        """Reads an object's key, quoted or bare, and the colon after it."""
        key = self._string() if self._next() in _CLOSING else self._word(r"[^\W\d]\w*+")
        if self._next() != ":":
            self._fail()
        self._at += 1
        return key

    def _string(self) -> str:
        """Reads a string, which ends at the first closing quote that something valid follows."""
        closing = _CLOSING[self._text[self._at]]
        start = self._at + 1
        inner_quotes = 0
        for mark in re.compile(rf"(?s)\\.|{closing}").finditer(self._text, start):
            if mark[0] != closing:
                continue
            self._spend()
            # Quotes inside a string come in pairs, as in "use d["k"] here"; apostrophes do not.
            if inner_quotes % 2 == 0 and re.compile(_AFTER_STRING).match(self._text, mark.end()):
                self._at = mark.end()
                return _unescape(self._text[start : mark.start()])
            inner_quotes += closing == '"'
        self._at = len(self._text)
        self._fail()

    def _word(self, pattern: str) -> str:
        """Reads what the pattern matches at the current place, or fails."""
        word = re.compile(pattern).match(self._text, self._at)
        if not word:
            self._fail()
        self._at = word.end()
        return word[0]

    def _next(self) -> str:
        """Skips spaces and comments, and returns the next character without reading it."""
        gap = re.compile(_GAP).match(self._text, self._at)
        self._at = gap.end() if gap else self._at
        return self._text[self._at : self._at + 1]

    def _spend(self) -> None:
        """Counts one unit of work, and raises Excessive when the allowance is used up."""
        self._allowance -= 1
        if self._allowance < 0:
            raise Excessive

    def _fail(self) -> NoReturn:
        raise (CutOff if self._at >= len(self._text) else Malformed)(self._at)


def _unescape(body: str) -> str:
    """Decodes the inside of a string, where stray backslashes and quotes stand for themselves."""

    def mend(piece: re.Match[str]) -> str:
        return {"\\'": "'", '"': '\\"', "\\": "\\\\"}.get(piece[0], piece[0])

    mended = re.sub(r"""\\(?:["\\/bfnrt']|u[0-9a-fA-F]{4})?|\"""", mend, body)
    return str(json.loads(f'"{mended}"', strict=False))
