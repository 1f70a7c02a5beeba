"""Reads limits on the length of each part, or of the title."""

import re
from collections.abc import Iterator

from redraft.brief.request.matching import contains_any, has_word
from redraft.brief.request.rule_readers.amounts import AMOUNT, read_amount
from redraft.brief.request.rule_readers.grammar import END, PlainOrder, order_at, plain
from redraft.brief.request.rule_readers.lengths import (
    ADJECTIVES,
    COUNTED,
    ENDS,
    UNIT_STEMS,
    count_of,
    unit_of,
)
from redraft.brief.request.rule_readers.numbers import NUMBER
from redraft.brief.request.statements import Statement
from redraft.brief.request.verbs import SHRINK
from redraft.brief.rules.parts import PartCount

_PART = r"(?P<part>bullet|paragraph|sentence|section|line|title|headline|subject)(?: point| line)?"


def read_parts(statement: Statement) -> Iterator[PartCount]:
    """Reads limits such as "each bullet under 10 words" and "a title of 8 words or fewer"."""
    text = statement.text
    if not statement.mentions(*UNIT_STEMS):
        return
    for found in re.finditer(COUNTED, text):
        amount, extra = read_amount(found, text[found.end() :])
        unit, end = unit_of(found["unit"]), found.end() + extra
        part, start, end, lead = _part_around(statement, found.start(), end)
        order = (
            order_at(statement, start) if part and re.match(f"{ENDS}| (?:about|on) ", text[end:]) else None
        )
        if not order or (order.follows_a_topic and not order.lead) or unit == f"{part}s":
            continue
        meant = amount.negated() if order.negated or PlainOrder(lead).negated else amount
        if meant and meant.bound == "bare" and contains_any(order.lead + lead, SHRINK):
            meant = meant._replace(bound="most")
        # Nobody means each bullet to have just 10 words.
        if not meant or (unit == "words" and meant.bound in {"bare", "about"}):
            continue
        if count := count_of(unit, meant, statement.words_at(start, end)):
            yield PartCount(
                {"headline": "title", "subject": "subject line"}.get(part, part), count, origin=count.origin
            )


def _part_around(statement: Statement, start: int, end: int) -> tuple[str, int, int, str]:
    """Returns the part that an amount is for, the span of the two together, and the words between them."""
    before, after = statement.text[:start], statement.text[end:]
    counted = re.findall(rf"\b{_PART}s\b", f"{statement.previous} {before}")
    listed = counted[-1] if counted and not statement.several else ""
    if per := re.match(rf" (?:(?:per|(?:in|for) (?:each|every)) {_PART}|each(?={END}))(?: max\w*)?", after):
        if counted_just_before := re.search(rf"{AMOUNT} {ADJECTIVES}{_PART}s (?:of |with )?$", before):
            return listed, counted_just_before.start(), end + per.end(), ""
        return per["part"] or listed, start, end + per.end(), ""
    naming = (
        rf"\b(?P<which>each|every|all|no|any|the|an?|your|{NUMBER})? ?\b{ADJECTIVES}{_PART}(?P<many>s)?\b"
        r"|\b(?P<alone>each|none)(?: one| of them)?\b"
    )
    for named in reversed(list(re.finditer(naming, before))[-1:]):
        between = re.sub(r"^:| \($|, each\b|\bbe\b", " ", before[named.end() :])
        lead, part = plain(statement, f"sure {between}"), named["part"] or listed
        is_single = part in {"title", "headline", "subject"}
        is_each = named["many"] or named["alone"] or named["which"] in {"each", "every", "no", "any"}
        is_of_the_part = lead and not has_word(lead, "it") and not lead.startswith("sure in ")
        if lead and is_of_the_part and bool(is_each) != is_single:
            none = "no " if named["which"] == "no" or named["alone"] == "none" else ""
            opens = named.start() + named[0].startswith(" ")
            return "" if is_single and statement.is_product(part) else part, opens, end, none + lead
    return "", start, end, ""
