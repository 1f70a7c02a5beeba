"""Reads a mark that is to stand between the parts of the text, and how many parts there are to be."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from redraft.brief.request.pasted import HIDDEN
from redraft.brief.request.rule_readers.amounts import AMOUNT, read_amount
from redraft.brief.request.rule_readers.grammar import END, order_at
from redraft.brief.request.rule_readers.lengths import ADJECTIVES
from redraft.brief.request.rule_readers.numbers import NUMBER
from redraft.brief.request.statements import Statement
from redraft.brief.rules.layout import Divided

_RUN = r"\*{3,}|-{3,}|={3,}|#{3,}|_{3,}|\|{2,}"
_SYMBOL = r"(?:asterisk|star|dash|hyphen|symbol|sign|character|mark)"
_NAMING = (
    rf"(?:(?:an?|the|markdown|divider|separator|line|row|of|with|only|just|{NUMBER}|{_SYMBOL}e?s?):? ){{0,6}}"
)
_MARK = rf'{_NAMING}(?:\(?"?(?P<mark>{_RUN})"?\)?|horizontal (?:rule|line)s?)'
_OBJECT = r"(?:(?:the|each|every|your|all) ){0,2}(?P<noun>[a-z]+?)s?"
_ENDS = rf"(?={END}| and | in your )"
_DESCRIBES = rf"\b(?:separated|divided|delimited) (?:by|with|using) {_MARK}{_ENDS}"
_ORDERS = (
    rf"\b(?:separate|divide) {_OBJECT} (?:by|with|using) {_MARK}{_ENDS}",
    rf"\b(?:put|use|insert|place|add|with) {_MARK} {_NAMING}(?:between|to separate) {_OBJECT}{_ENDS}",
    rf"\b{_OBJECT} (?:should|must) be {_DESCRIBES}",
)
# From the count to "separated": nothing, or a subject that brings in no further part, and a comma.
_GAP = r"(?:(?: (?!(?:and|then|with|each|or)\b)[\w'-]+)*,)? (?:each |that are |which are )?"
_COUNTED = (
    rf"{AMOUNT} (?:different |alternative )?{ADJECTIVES}"
    rf"(?!(?:word|sentence|line|bullet|{_SYMBOL})e?s\b)(?P<noun>[a-z]+)s\b"
)
_PARTS = ("paragraph", "section", "stanza", "verse", "scene", "part")


class _Counted(NamedTuple):
    statement: Statement
    found: re.Match[str]

    def rules(self, mark: str | None, origin: str) -> Iterator[Divided]:
        """Yields the rule on parts and their mark, once for each place that states some of it, if it is
        ordered.
        """
        text, (start, end) = self.statement.text, self.found.span()
        order = order_at(self.statement, start)
        if order and not order.negated and not re.search(r"\b(?:the|these|those|my) $", text[:start]):
            amount, extra = read_amount(self.found, text[end:])
            for words in (origin, self.statement.words_at(start, end + extra)):
                yield Divided(mark or "", self.found["noun"], *amount.limits(), origin=words)


def read_dividers(statements: list[Statement]) -> Iterator[Divided]:
    """Reads orders such as "three stanzas, separated by ***". Only the first count can be the text's."""
    marked = [each for each in statements if re.search(f"{_RUN}|horizontal", each.typed)]
    if not marked:
        return
    counts = [_Counted(each, found) for each in statements for found in re.finditer(_COUNTED, each.text)]
    nouns = [count.found["noun"] for count in counts]
    if nouns and nouns[0] in nouns[1:]:
        return
    for statement in marked:
        text = _with_marks(statement)
        if found := next(filter(None, (re.search(way, text) for way in _ORDERS)), None):
            yield from _ordered(statement, found, counts)
        elif counts and counts[0].statement is statement and (found := re.search(_DESCRIBES, text)):
            alone = not any(c.statement is statement and c.found.start() < found.start() for c in counts[1:])
            if alone and re.fullmatch(_GAP, text[counts[0].found.end() : found.start()]):
                yield from counts[0].rules(found["mark"], statement.words_at(*found.span()))


def _ordered(statement: Statement, found: re.Match[str], counts: list[_Counted]) -> Iterator[Divided]:
    """Reads an order of its own, such as "separate them with ***", with the count that it refers to."""
    order, noun = order_at(statement, found.start()), found["noun"]
    if not order or order.negated or order.task:
        return
    origin = statement.words_at(*found.span())
    refers_back = len(counts) == 1 and noun in {"them", "each", "one"}
    if refers_back or (counts and counts[0].found["noun"] == noun):
        yield from counts[0].rules(found["mark"], origin)
    elif noun in _PARTS:
        yield Divided(found["mark"] or "", noun, origin=origin)


def _with_marks(statement: Statement) -> str:
    """Returns a statement's text, with any quotation shown that is nothing but a mark."""

    def shown(hidden: re.Match[str]) -> str:
        typed = statement.typed[slice(*hidden.span())]
        return typed if re.fullmatch(_RUN, typed) else hidden[0]

    return re.sub(f"{HIDDEN}+", shown, statement.text)
