"""Reads a mark that is to stand between the parts of the text, and how many parts there are to be."""

import re
from collections.abc import Iterator

from redraft.request.pasted import HIDDEN
from redraft.request.rules.amounts import AMOUNT, read_amount
from redraft.request.rules.grammar import is_unconditional, order_at
from redraft.request.rules.lengths import ADJECTIVES
from redraft.request.rules.numbers import NUMBER
from redraft.request.statements import Statement
from redraft.rules.layout import Divided

_RUN = r"\*{3,}|-{3,}|={3,}|#{3,}|_{3,}|\|{2,}"
_NAMING = (
    rf"(?:(?:an?|the|markdown|divider|separator|line|row|of|with|only|just|{NUMBER}"
    r"|(?:asterisk|star|dash|hyphen|symbol|sign|character|mark)(?:e?s)?):? ){0,6}"
)
_MARK = rf'{_NAMING}(?:\(?"?(?P<mark>{_RUN})"?\)?|horizontal (?:rule|line)s?)(?![\w*])'
_OBJECT = rf"(?:(?:the|each|every|your|all|{NUMBER}) ){{0,2}}(?P<noun>[a-z]+?)s?"
_WAYS = (
    rf"\b(?:separated|divided|delimited) (?:by|with|using) {_MARK}",
    rf"\b(?:separate|divide|delimit)[ds]? {_OBJECT} (?:by|with|using) {_MARK}",
    rf"\b(?:put|use|using|insert|place|add|with) {_MARK} {_NAMING}(?:between|to separate) {_OBJECT}\b",
)
_COUNTED = rf"{AMOUNT} (?:different |alternative )?{ADJECTIVES}(?P<noun>[a-z]+)s\b"
_PARTS = ("paragraph", "section", "stanza", "verse", "part")


def read_dividers(statements: list[Statement]) -> Iterator[Divided]:
    """ "Three stanzas, separated by ***". One rule, once for each place that states some of it."""
    for index, statement in enumerate(statements):
        if not re.search(f"{_RUN}|horizontal", statement.typed):
            continue
        text = _with_marks(statement)
        found = next(filter(None, (re.search(way, text) for way in _WAYS)), None)
        if not found or not is_unconditional(statement, found.start()):
            continue
        mark, origin = found["mark"] or "", statement.words_at(*found.span())
        noun = found.groupdict().get("noun")
        if noun is None:
            subject = re.search(
                r"([a-z]+?)s?,? (?:(?:each|are|should|must|be|that) )*$", text[: found.start()]
            )
            noun = subject[1] if subject and subject[1] in _PARTS else None
        elif noun in {"them", "each", "one"}:
            noun = None
        # The nearest count before it, or else the first after it.
        before = [(s, c) for s in statements[: index + 1] for c in _counts(s, noun)]
        before = [(s, c) for s, c in before if s is not statement or c.start() < found.end()]
        after = [(s, c) for s in statements[index + 1 :] for c in _counts(s, noun)] if noun else []
        if counts := before[-1:] or after[:1]:
            place, count = counts[0]
            amount, extra = read_amount(count, place.text[count.end() :])
            for words in (origin, place.words_at(count.start(), count.end() + extra)):
                yield Divided(mark, count["noun"], *amount.limits(), origin=words)
        elif noun in _PARTS:
            yield Divided(mark, noun, origin=origin)


def _with_marks(statement: Statement) -> str:
    """Its text, with a quotation shown if that is nothing but a mark."""

    def shown(hidden: re.Match[str]) -> str:
        typed = statement.typed[slice(*hidden.span())]
        return typed if re.fullmatch(_RUN, typed) else hidden[0]

    return re.sub(f"{HIDDEN}+", shown, statement.text)


def _counts(statement: Statement, noun: str | None) -> Iterator[re.Match[str]]:
    """Counts that are plainly ordered: of the noun, or of anything large enough to be set apart."""
    for count in re.finditer(_COUNTED, statement.text):
        fits = (
            count["noun"] == noun if noun else count["noun"] not in {"word", "character", "sentence", "line"}
        )
        if fits and (order := order_at(statement, count.start())) and not order.negated:
            yield count
