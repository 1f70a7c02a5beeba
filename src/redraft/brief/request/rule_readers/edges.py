"""Reads how the text must open and close."""

import re
from collections.abc import Iterator
from typing import Literal

from redraft.brief.request.rule_readers.grammar import order_at, plain, says_whole
from redraft.brief.request.statements import QUOTE, Statement
from redraft.brief.rules.phrases import Edge

_SIDES: dict[Literal["starts", "ends"], tuple[str, str]] = {
    "starts": (r"start|begin|beginn|open", r"first|opening|beginning|start"),
    "ends": (r"end|finish|clos|conclud|sign", r"last|final|closing|end|ending"),
}
_OBJECT = r"(?: (?:it|off|out|things)| (?P<object>(?:your|the|this)(?: [\w-]+){1,3}?))?(?: off)?"
_NOUN = r"(?:phrase|words?|sentence|line|question|text|statement|sign-off)"
_BRIDGE = (
    rf"(?P<bridge>(?: (?:exactly|the|this|these|exact|following|precise|{_NOUN}))*)(?:,? exactly"
    r"| verbatim)?(?P<colon>:)? ?"
)
_MORE_ORDERS = (
    r"(?i)\b(?:no other|nothing|do not|don't|follow|response|answer|words?|phrase|make sure|use|keep"
    r"|include|should|must)\b"
)
_LONGEST = 300


def read_edges(statement: Statement, later: list[Statement]) -> Iterator[Edge]:
    """Reads orders such as 'end with "Thank you"'. The phrase may stand in the `later` statement."""
    if not statement.mentions("with", "question", "first", "last", "final", "very", "opening", "closing"):
        return
    for side, found in _mentions(statement):
        phrase, end = _phrase(statement, found, side, later)
        if not phrase or len(phrase) > _LONGEST or re.search(r"[\[{<]|\w\.\.\.\w|^[#*_-]+$", phrase):
            continue
        order = order_at(statement, found.start())
        is_whole = plain(statement, found["object"] or "") is not None
        is_one = not statement.several or says_whole(found[0])
        if order and not order.negated and is_whole and is_one and (order.lead or not order.task):
            yield Edge(side, phrase, origin=statement.words_at(found.start(), end))


def _mentions(statement: Statement) -> Iterator[tuple[Literal["starts", "ends"], re.Match[str]]]:
    """Finds each place where a statement speaks of how the text starts or ends, with which of the two."""
    for side, (verbs, places) in _SIDES.items():
        patterns = (
            rf"\b(?:{verbs})(?:e|s|es|ing)?{_OBJECT}(?: exactly)? (?:with|(?:in|on|by asking)"
            rf"(?= an? )){_BRIDGE}",
            rf"\b(?:the|your) (?:very )?(?:{places})(?: {_NOUN})?(?: of (?P<object>(?:your|the) "
            rf"(?:entire )?\w+))? (?:should|must|has to|needs to) (?:be"
            rf"|read)(?: exactly)?(?: like)?{_BRIDGE}",
        )
        for pattern in patterns:
            yield from ((side, found) for found in re.finditer(pattern, statement.text))


def _phrase(statement: Statement, found: re.Match[str], side: str, later: list[Statement]) -> tuple[str, int]:
    """Reads the phrase that follows "start with" or "end with", and its end. It is empty if in doubt."""
    rest = statement.text[found.end() :]
    if quoted := re.match(QUOTE, rest):
        end = found.end() + quoted.end()
        choice_or_more = re.match(r",? (?:or|followed|and (?:then |your name|\"))", statement.text[end:])
        settled = not choice_or_more or (side == "starts" and "or" not in choice_or_more[0].split())
        return _tidy(statement.typed[found.end() + 1 : end - 1]) if settled else "", end
    question = (
        r"(?:an?|one) (?:[\w-]+ ){0,2}?question(?: mark)?(?= ?[.,;!)]|$| (?:to|for|that|about"
        r"|and (?!answer|its|an?\b)))"
    )
    if side == "ends" and (asked := re.match(question, rest)) and " or " not in rest:
        return "?", found.end() + asked.end()
    if found["bridge"].endswith(" word") and (word := re.match(r"[\w'-]+(?=[.,]?$|, | and )", rest)):
        return statement.typed[found.end() :][: word.end()], found.end() + word.end()
    announced = re.search(f"{_NOUN}|exact", found[0].rpartition("with")[2])
    if not found["colon"] or not (
        announced
        or (statement.typed[found.end() :][:1].isupper() and not rest.startswith(("a ", "an ", "the ")))
    ):
        return "", found.end()
    if not rest:
        return _tidy((later[0].typed + later[0].following).strip('"“”')) if later else "", found.end()
    more = re.split(r"(?<=[.!?]) ", statement.following.strip())
    kept = next(
        (index for index, sentence in enumerate(more) if re.search(_MORE_ORDERS, sentence)), len(more)
    )
    return _tidy(" ".join([statement.typed[found.end() :], *more[:kept]])), len(statement.text)


def _tidy(phrase: str) -> str:
    """Strips from a quoted phrase the closing full stop or comma, which may be the request's own."""
    return phrase.strip().rstrip(".,…").strip()
