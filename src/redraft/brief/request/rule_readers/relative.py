"""Reads a length that is relative to the draft: "cut it by half", "20% shorter", "no longer"."""

import re
from collections.abc import Iterator

from redraft.brief.request.rule_readers.grammar import END, ends_plainly, order_at, plain
from redraft.brief.request.rule_readers.numbers import NUMBER, value_of
from redraft.brief.request.statements import Statement
from redraft.brief.rules.base import Rule
from redraft.brief.rules.counts import AgainstDraft, Count

_SHARES = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "fifth": 1 / 5, "tenth": 1 / 10}
_SIZE = (
    r"(?:(?P<least>at least )|about |around |roughly |~)?(?:(?P<percent>\d{1,2}) ?(?:%|percent)"
    rf"|(?:(?:an?|one|(?P<two>two))[- ])?(?P<share>{'|'.join(_SHARES)})s?|(?P<words>{NUMBER}) words)"
)
_CUT = r"cut|trim|shorten|reduce|condense|shrink"
_OBJECT = r"(?P<object>(?: [\w'-]+){0,4}?)"
_DRAFT = r"(?:the (?:original|draft)|it (?:already )?is(?: now| already)?|before|this)"
_LENGTH = r"(?:(?:of )?(?:the|its) (?:original |current )?(?:length|size|word count)|as long)"
_TAKEN_AWAY = (
    rf"(?:{_CUT}){_OBJECT} (?:by|in(?= half)) {_SIZE}",
    rf"(?:cut|trim|remove|lose)(?P<object>) {_SIZE}(?={END})",
    rf"(?P<object>){_SIZE} shorter",
)
_LEFT = (rf"(?:{_CUT}){_OBJECT} to {_SIZE}(?: {_LENGTH})?", rf"(?P<object>){_SIZE} {_LENGTH}")
_NO_LONGER = (
    rf"(?:{_CUT}){_OBJECT}(?={END}| and | but | without )|(?:shorter|no longer)(?: than {_DRAFT})?"
    rf"|(?:do not|don't|without) mak(?:e|ing) (?:it|this) (?:any )?longer(?: than {_DRAFT})?"
    rf"|(?:not be|(?:should|must)n't be) (?:any )?longer than {_DRAFT}"
)
_OTHER_CUES = ("short", "long", "length", "size", "count", "half", "halv", "remove", "lose")
_SLACK = 0.15


def read_relative(statement: Statement, words: int) -> Iterator[Rule]:
    """Reads lengths such as "cut it by half" or "20% shorter", for a draft of so many `words`."""
    if not statement.mentions(*_CUT.split("|"), *_OTHER_CUES):
        return
    for pattern in (*_TAKEN_AWAY, *_LEFT):
        for found, origin in _ordered(statement, pattern):
            if found["words"] and pattern in _LEFT:
                continue
            size = _words(found, words)
            cut = words - size if pattern in _LEFT else size
            if 0 < cut < words:
                slack = 0 if found["least"] else _SLACK * min(cut, words - cut)
                yield Count("words", 0, max(1, int(words - cut + slack)), origin=origin)
    for _, origin in _ordered(statement, rf"halve{_OBJECT}(?={END}| and | but )"):
        yield Count("words", 0, max(1, int(words / 2 * (1 + _SLACK))), origin=origin)
    for _, origin in _ordered(statement, r"(?P<object>)(?:twice as long|double (?:the|its) length)"):
        yield Count("words", int(2 * words * (1 - _SLACK)), int(2 * words * (1 + _SLACK)) + 1, origin=origin)
    for _, origin in _ordered(statement, r"(?P<object>)(?:about |roughly )?the same length"):
        yield Count("words", int(words * (1 - _SLACK)), int(words * (1 + _SLACK)) + 1, origin=origin)
    for _, origin in _ordered(statement, _NO_LONGER):
        yield AgainstDraft(words, "longer" not in origin.lower(), origin=origin)


def _ordered(statement: Statement, pattern: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yields each match of a pattern that is plainly ordered of the whole text, with its words as typed."""
    for found in re.finditer(rf"(?<![\w-])(?:{pattern})(?!\w)", statement.text):
        order = order_at(statement, found.start(), size=0)
        is_whole = plain(statement, f"{found['object'] or ''} ") is not None
        ends = ends_plainly(statement, found.end()) and not re.match(
            r" \w+ing", statement.text[found.end() :]
        )
        is_linked = order and (order.lead or not order.task or "without" in found[0])
        if order and not order.negated and is_linked and is_whole and ends:
            yield found, statement.words_at(*found.span())


def _words(found: re.Match[str], words: int) -> float:
    """Works out how many words a size such as "a third" or "20%" is, of a draft of so many `words`."""
    if found["words"]:
        return value_of(found["words"])
    share = int(found["percent"]) / 100 if found["percent"] else _SHARES[found["share"]]
    return words * share * (2 if found["two"] else 1)
