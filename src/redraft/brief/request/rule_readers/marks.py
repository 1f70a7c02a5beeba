"""Reads bans and limits on punctuation and other marks: "no commas or emoji", "at most 2 hashtags"."""

import re
from collections.abc import Iterator

from redraft.brief.request.rule_readers.amounts import AMOUNT, read_amount
from redraft.brief.request.rule_readers.grammar import article_before, ends_plainly, order_at
from redraft.brief.request.rule_readers.phrases import FORBID
from redraft.brief.request.statements import Statement
from redraft.brief.rules.base import Rule
from redraft.brief.rules.counts import Count
from redraft.brief.rules.phrases import Banned, Marks

_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{1,2}"
    "|[\U0001f300-\U0001faff\u2600-\u2712\u2728-\u2767\u2b50](?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.)*"
)
# The mark's name in a brief: (its label, what to look for in a text).
_MARKS = {
    r"commas?": ("commas", "[,，、]"),
    r"semi-?colons?": ("semicolons", "[;；]"),
    r"colons?": ("colons", r":(?!//|\d)|："),
    r"exclamation(?:s| marks?| points?)": ("exclamation marks", r"!(?!\[)|！"),
    r"question marks?": ("question marks", r"\?(?!\w)|？"),
    r"em[- ]?dash(?:es)?": ("em dashes", r"—|(?<=\w) ?-- ?(?=\w)"),
    r"en[- ]?dash(?:es)?": ("en dashes", "–"),
    r"dash(?:es)?": ("dashes", r"[—–]|(?<=\w) --? (?=\w)"),
    r"hyphens?": ("hyphens", r"(?<=\w)-(?=\w)"),
    r"periods|full stops?": ("full stops", r"\.(?!\w)|。"),
    r"ellips[ei]s": ("ellipses", r"…|\.\.\."),
    r"parenthes[ei]s": ("parentheses", r"(?<!\])\(|（"),
    r"quotation marks?|quote marks|double quotes": ("quotation marks", '["“”]'),
    r"apostrophes?": ("apostrophes", r"(?<=\w)['’]"),
    r"asterisks?": ("asterisks", r"\*+"),
    r"emojis?": ("emoji", _EMOJI),
    r"hashtags?": ("hashtags", r"(?<![\w#&/(])#[^\W\d]\w*"),
    r"contractions": (
        "contractions",
        r"(?i)\w(?:n['’]t|['’](?:re|ve|ll|d|m))\b|\b(?:it|that|there|here|what|who|let|s?he)['’]s\b",
    ),
    r"digits|numerals": ("digits", r"\d+"),
    r"punctuation(?: marks)?": ("punctuation", r"[.,;:!?…—。，！？]"),
}
_BULLETS = r"bullet(?:s| ?points?|ed lists?| lists?)"
_NAME = "|".join([*_MARKS, _BULLETS])
_LISTED = (
    rf"\b{FORBID}:? (?:(?:any|all|the|a|single|of) )*(?P<list>(?:{_NAME}|[a-z]+)\b"
    rf"(?:(?:,? (?:or|and|nor) |, |/)(?:any )?(?:{_NAME}|[a-z]+)\b)*)"
)
_PASSIVE = (
    rf"\b(?:the use of |using )?(?P<list>{_NAME})(?:-free| (?:(?:are|is)(?: not|n't) (?:allowed|permitted)"
    r"|(?:are|is) (?:banned|forbidden|prohibited)|(?:should|must|may)(?: not|n't) (?:be used|appear)"
    r"|(?:should|must) be avoided))"
)


def read_marks(statement: Statement) -> Iterator[Rule]:
    """Reads bans such as "no commas or emoji", and limits such as "at most 2 hashtags"."""
    text = statement.text
    if not re.search(_NAME, text):
        return
    for ban in (*re.finditer(f"(?=(?P<all>{_LISTED}))", text), *re.finditer(f"(?P<all>{_PASSIVE})", text)):
        start, is_adjective = ban.start(), ban["all"].endswith("-free")
        order = order_at(statement, (is_adjective and article_before(statement, start)) or start)
        if not order or order.negated:
            continue
        for name in re.compile(rf"\b(?:{_NAME})\b").finditer(text, *ban.span("list")):
            end = name.end() if ban.end("all") == ban.end("list") else ban.end("all")
            if is_adjective or ends_plainly(statement, end):
                mark, origin = _mark(name[0]), statement.words_at(start, end)
                yield Banned(*mark, origin=origin) if mark else Count("bullets", 0, 0, origin=origin)
    for found in re.finditer(rf"{AMOUNT} (?:relevant )?(hashtags?|emojis?|exclamation \w+)\b", text):
        amount, extra = read_amount(found, text[found.end() :])
        order, end = order_at(statement, found.start(), size=0), found.end() + extra
        meant = amount.negated() if order and order.negated else amount
        if order and meant and ends_plainly(statement, end) and (mark := _mark(found.groups()[-1])):
            low, high = meant.limits()
            if high is None or high >= low:
                yield Marks(*mark, low, high, origin=statement.words_at(found.start(), end))


def _mark(name: str) -> tuple[str, str] | None:
    """Returns the label and the pattern of the mark that a request calls by this name."""
    return next((mark for names, mark in _MARKS.items() if re.fullmatch(names, name)), None)
