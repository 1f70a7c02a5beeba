"""Which of the draft's own parts a request names. Its methods are given words of the draft."""

import re
from collections.abc import Sequence
from functools import cached_property

from redraft.brief.request.changes import NOUNS, REMOVE, Part
from redraft.brief.request.orders import orders, prohibitions
from redraft.text.document.vocabulary import bare_words
from redraft.text.document.words import FUNCTION_WORDS

_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "final": -1}
_AFTER = r"to|for|about|on|under|in|called|named|titled|headed"
_SLACK = 2


class Named:
    def __init__(self, request: str, *, sets_fields: bool) -> None:
        self._request, self._sets_fields = request, sets_fields

    def gives(self, old: str, new: str) -> bool:
        """Says whether the request has the words that an edit brought in, or took out if it brought none."""
        before, after = _words(old), _words(new)
        came, went = after - before, before - after
        return bool(came or went) and (came or went) <= self._ordered and len(went) <= len(came) + _SLACK

    def removes(self, name: str) -> bool:
        """Says whether the request orders the part of this name to be removed."""
        objects = (
            found[1] for order in self._orders if (found := re.search(rf"(?i)\b(?:{REMOVE})\b(.*)", order))
        )
        # "Remove the jargon from Setup" leaves Setup.
        return any(_holds(re.split(r"(?i)\b(?:from|in|within|of)\b", words)[0], name) for words in objects)

    def spares(self, name: str) -> bool:
        """Says whether the request names this part in one of its prohibitions."""
        return any(_holds(words, name) for words in prohibitions(self._request))

    def field(self, name: str) -> bool:
        """Says whether this field of the front matter is one that it sets."""
        wanted = self._ordered | ({"title"} if self._ordered & {"retitle", "headline"} else set())
        return self._sets_fields and bool(name) and _words(name) <= wanted

    def single_out(self, kind: Part, labels: Sequence[str]) -> list[int]:
        """Returns the indexes of the parts that the request points at, as "the last table" does, or none."""
        orders, nouns = " . ".join(self._orders), NOUNS[kind].replace("s?", "")
        if re.search(rf"(?i)\b(?:{nouns}|block)s\b", orders) or not labels:
            return []
        between = r"(?:(?!the\b)[^\s.]\S* ){1,3}?"
        said = re.findall(rf"(?i)\bthe ({between})(?:{nouns})\b", orders) or re.findall(
            rf"(?i)\b(?:{nouns}) (?:{_AFTER}) ((?:(?!\S*[/:]|to\b|and\b)[^\s.]\S* ?){{1,4}})", orders
        )
        places = [_ORDINALS[word] for word in " ".join(said).lower().split() if word in _ORDINALS]
        words = _words(re.sub(rf"(?i)\b(?:{nouns})\b", "", " ".join(said))) - FUNCTION_WORDS
        by_place = [place % len(labels) for place in places if place < len(labels)]
        return by_place or [at for at, label in enumerate(labels) if words & _words(label)]

    @cached_property
    def _orders(self) -> list[str]:
        return orders(self._request)

    @cached_property
    def _ordered(self) -> set[str]:
        return _words(" ".join(self._orders)) - FUNCTION_WORDS


def _words(text: str) -> set[str]:
    """Collects the words of a text in lower case, without the "s" of a plural."""
    return {
        word if word in FUNCTION_WORDS or word == "https" else word.removesuffix("s") or word
        for word in bare_words(text.lower())
    }


def _holds(words: str, name: str) -> bool:
    """Says whether some words include every telling word of a name."""
    own = {word for word in _words(name) - FUNCTION_WORDS if not word.isdecimal()}
    return bool(own) and own <= _words(words)
