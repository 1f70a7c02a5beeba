"""Reads the letter case that the whole text must have."""

import re
from collections.abc import Iterator

from redraft.request.rules.phrases import FORBID
from redraft.request.statements import Statement
from redraft.rules.phrases import Case

_NAMES = {
    "lower": r"lower[- ]?cased?(?: english)?(?: letters?| characters| text)?|small letters",
    "upper": (
        r"upper[- ]?cased?(?: english)?(?: letters?| characters| text)?|capital(?:ized)? letters?"
        r"|(?:block )?capitals|caps|capitali[sz]ations?"
    ),
    "title": r"title[- ]case",
}
_ASKS = (
    r"\b(?:(?:in|to|into|be|is|are|use|using|have|contain|with|it|everything|response|answer|reply"
    r"|write an?) (?:(?:all|only|entirely|english) )*|(?:all|only|entirely|completely|fully|strictly)[- ]"
    r"(?:use )?)|^"
)
_SOME_WORDS = (
    r"\b(?:words?|some|few|phrases?|names?|nouns?|terms?|keywords?|first|initial|emphasi\w+|stress"
    r"|occasional\w*|sparingly|times|once|twice|start\w*|begin\w*|mix\w*|history|difference|between"
    r"|password)\b|\""
)
_COMPLETE = (
    r" ?(?:[.,;:!?)]|$)| (?:only|and|but|please|throughout|about|to|on|for|\w+ing|at all|whatsoever"
    r"|anywhere|allowed|without|as|like|when|while|with|in|are|is|should)\b"
)
_EVERY_LETTER = (
    r"\bcapitali[sz]e (?:all (?:the |your )?letters|every (?:single )?letter|everything)"
    r"|\b(?:all|every) (?:the )?letters?\b[^.,]{0,40} capitali[sz]ed"
)


def read_case(statements: list[Statement]) -> Iterator[Case]:
    for statement in statements:
        if not re.search("(?:lower|upper|title)[- ]?case|cap|small", statement.text):
            continue
        for case, start, end in _mentions(statement):
            # "In 50 words" is a length, and says nothing of which words take the case.
            context = re.sub(
                r"\d-word|(?:in|of|under|than) \d+ words|(?:all|every) (?:the |your )?words?",
                "",
                statement.clause_before(start),
            )
            context += re.split(r"[,;.]| (?:and|about|on) ", statement.text[end:])[0]
            whole = statement.applies_throughout(start, end) and not re.search(_SOME_WORDS, context)
            describes_product = statement.is_product(statement.text[start:end].split()[-1])
            if whole and (describes_product or re.match(_COMPLETE, statement.text[end:])):
                yield Case(case, origin=statement.words_at(start, end))


def _mentions(statement: Statement) -> Iterator[tuple[str, int, int]]:
    for case, name in _NAMES.items():
        for found in re.finditer(rf"(?:{_ASKS})(?:{name})\b", statement.text):
            # "Use capital letters" and "with capitals" may only ask for proper spelling.
            vague = case == "upper" and not re.search(
                r"\b(?:all|only|entirely|in|upper)", found[0] + statement.text[found.end() :][:5]
            )
            if (
                not vague
                and not _is_subject_matter(statement, found)
                and not statement.is_negated(found.start())
                and "capitali" not in found[0].replace("capitalized", "")
            ):
                yield case, found.start(), found.end()
    for case, other in (("lower", "upper"), ("upper", "lower")):
        for found in re.finditer(
            rf"[a-z]*?{FORBID} (?:any |a single )?(?:\w+ or )?(?:{_NAMES[other]})\b", statement.text
        ):
            if not found[0].endswith(" caps") or found[0] == "no caps":
                yield case, found.start(), found.end()
    for found in re.finditer(_EVERY_LETTER, statement.text):
        if not statement.is_negated(found.end()):
            yield "upper", found.start(), found.end()
    for found in re.finditer(
        r"(?:do not|don't|never) capitali[sz]e (?:anything|any letters?)", statement.text
    ):
        yield "lower", found.start(), found.end()


def _is_subject_matter(statement: Statement, found: re.Match[str]) -> bool:
    """Caps are also hats and capitals cities, and a tutorial may be on converting text to lower case."""
    ambiguous = re.fullmatch(r"in (?:caps|capitals)|(?:to|into) .*", found[0])
    emphatic = statement.text.startswith((" only", " throughout"), found.end())
    return bool(ambiguous) and not emphatic and statement.is_in_topic(found.start())
