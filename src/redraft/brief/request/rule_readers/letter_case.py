"""Reads the letter case that the whole text must have."""

import re
from collections.abc import Iterator

from redraft.brief.request.rule_readers.grammar import article_before, ends_plainly, order_at
from redraft.brief.request.rule_readers.phrases import FORBID
from redraft.brief.request.statements import Statement
from redraft.brief.rules.phrases import LetterCase

_LETTERS = r"(?: english)?(?: letters?| characters| text| words)?"
_NAMES = {
    "lower": rf"lower[- ]?cased?{_LETTERS}|small letters",
    "upper": rf"upper[- ]?cased?{_LETTERS}|capital(?:ized)? letters?|(?:block )?capitals|caps|capitali[sz]ed",
    "title": r"title[- ]case",
}
_ALL = r"(?:(?:all|only|entirely|completely|fully|strictly|english)[- ])*"
_SAID_OTHERWISE = {
    rf"{FORBID} (?:any |a single )?(?:\w+ or )?(?:{_NAMES['upper']}|capitali[sz]ations?)": "lower",
    rf"{FORBID} (?:any |a single )?(?:{_NAMES['lower']})": "upper",
    r"capitali[sz]e (?:all (?:the |your )?letters|every (?:single )?letter|everything)": "upper",
    r"(?:do not|don't|never) capitali[sz]e (?:anything|any letters?)": "lower",
}


def read_case(statement: Statement) -> Iterator[LetterCase]:
    """Reads orders such as "in all caps" and "no capital letters"."""
    text = statement.text
    if not statement.mentions("case", "cap", "small"):
        return
    for case, name in _NAMES.items():
        for found in re.finditer(rf"\b{_ALL}(?:{name})(?: only)?\b", text):
            if _is_ordered(statement, found, case):
                yield LetterCase(case, origin=statement.words_at(*found.span()))
    for pattern, case in _SAID_OTHERWISE.items():
        for found in re.finditer(rf"\b(?:{pattern})\b", text):
            order = order_at(statement, found.start())
            if order and not order.negated and ends_plainly(statement, found.end()):
                yield LetterCase(case, origin=statement.words_at(*found.span()))


def _is_ordered(statement: Statement, found: re.Match[str], case: str) -> bool:
    """Says whether a mention of a letter case is an order for the whole text."""
    article = article_before(statement, found.start())
    is_adjective = article is not None and statement.is_product(found[0].split()[-1])
    order = order_at(statement, article or 0 if is_adjective else found.start())
    if not order or order.negated or _is_for_some_words(order.task):
        return False
    is_emphatic = re.search(r"\b(?:all|only|\w+ly)\b", order.lead + found[0]) or re.search(
        r"\b(?:all|every) (?:the )?letter", statement.text[: found.start()]
    )
    # "Use capital letters" may only ask for proper spelling; caps are also hats, and capitals cities.
    if not is_emphatic and case == "upper" and "upper" not in found[0]:
        is_a_thing = order.follows_a_topic or order.task.startswith(("describe", "explain"))
        if not order.lead.endswith("in ") or (is_a_thing and "letter" not in found[0]):
            return False
    if not (is_emphatic or order.lead) and (order.task or order.joint == "and"):
        return False
    return (
        is_adjective or ends_plainly(statement, found.end()) or statement.text.startswith(" to ", found.end())
    )


def _is_for_some_words(task: str) -> bool:
    """Says whether a task ends by naming some words, which a letter case would then apply to."""
    is_a_length = re.search(r"\bin (?:\w+ ){1,4}words $", task)
    return bool(re.search(r"\b(?:word|phrase|term|name)s? $", task)) and not is_a_length
