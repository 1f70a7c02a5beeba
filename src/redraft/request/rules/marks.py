"""Reads bans on punctuation and other marks: "no commas, em dashes or emoji"."""

import re
from collections.abc import Iterator

from redraft.request.pasted import MATERIAL
from redraft.request.rules.phrases import FORBID, is_cancelled
from redraft.request.statements import Statement
from redraft.rules.base import Rule
from redraft.rules.counts import Count
from redraft.rules.phrases import Banned

_EMOJI = "[\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff\u2600-\u2712\u2728-\u2767\u2b50]"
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
    r"digits|numerals": ("digits", r"\d+"),
    r"punctuation(?: marks)?": ("punctuation", r"[.,;:!?…—。，！？]"),
}
_BULLETS = r"bullet(?:s| ?points?|ed lists?| lists?)"
_NAME = "|".join([*_MARKS, _BULLETS])
_LIST_GOES_ON = r"(?:,? (?:or|and|nor) |, |/)(?:any )?"
_UNQUALIFIED = (
    r" ?(?:[.,;:!?)/(]|$)| (?:or|and|nor|but|at all|anywhere|whatsoever|throughout|please|pls|allowed"
    rf"|in(?! (?!the |your |these )(?:\w+ )?{MATERIAL}(?<=[^s]s)\b)"
    r"|of any|when|while|that (?:is|would|will)|within|here|since|because|from|should|are|is|to (?:be"
    r"|appear)|about|on|for (?:this|the whole))\b"
)


def read_marks(statements: list[Statement]) -> Iterator[Rule]:
    numbered = any("numbered" in statement.text for statement in statements)
    for statement in statements:
        if not re.search(_NAME, statement.text):
            continue
        for name, start, end in _bans(statement):
            unqualified = statement.text.endswith("-free", 0, end) or re.match(
                _UNQUALIFIED, statement.text[end:]
            )
            if not unqualified or not statement.applies_throughout(start, end):
                continue
            origin = statement.words_at(start, end)
            mark = next((mark for names, mark in _MARKS.items() if re.fullmatch(names, name)), None)
            if mark:
                yield Banned(*mark, origin=origin)
            elif not numbered:
                yield Count("bullets", 0, 0, origin=origin)


def _bans(statement: Statement) -> Iterator[tuple[str, int, int]]:
    item = rf"(?:{_NAME}|[a-z]+)\b"
    listed = rf"[a-z]*?{FORBID}:? (?:(?:any|all|the|a|single|of) )*(?P<list>{item}(?:{_LIST_GOES_ON}{item})*)"
    for ban in re.finditer(rf"\b(?={listed})", statement.text):
        if is_cancelled(statement, ban.start()):
            continue
        for name in re.compile(item).finditer(statement.text, *ban.span("list")):
            if re.fullmatch(_NAME, name[0]):
                yield name[0], ban.start(), name.end()
    for ban in re.finditer(rf"\b({_NAME})-free\b", statement.text):
        yield ban[1], ban.start(), ban.end()
    passive = (
        rf"\b({_NAME}) (?:(?:are|is)(?: not|n't) (?:allowed|permitted)|(?:are|is) (?:banned|forbidden"
        r"|prohibited)|(?:should|must|may)(?: not|n't) (?:be used|appear)|(?:should|must) be avoided)"
    )
    for ban in re.finditer(passive, statement.text):
        if re.fullmatch(
            r"(?:.*(?:note|remember|sure|ensure)(?: that)? )?(?:the use of |using )?",
            statement.clause_before(ban.start()),
        ):
            yield ban[1], ban.start(), ban.end()
