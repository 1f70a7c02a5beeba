"""Reads a demand for JSON, as opposed to a request that is about JSON."""

import re
from collections.abc import Iterator

from redraft.request.statements import Statement
from redraft.rules.formats import Json

_JSON = r"(?:(?:an?|one|single|valid|strict|raw|pure|plain|only|just|proper|well-formed|nothing but) )*json\b"
_SHAPE = r"(?: (?:format|form|object|array|list|block|code block|document|string|output|response|only))*"
_ASKS = (
    r"(?:\b(?:in|as|into|to|with|be|is|use|using|return|output|give me|produce|provide|generate|create"
    rf"|write|emit|want|need) |\b(?:format|output): |^|(?<=[,(] )){_JSON}{_SHAPE}"
)
_OUTPUT = (
    r"\b(?:respond|reply|answer|return|output|format|wrap|give|put|present|list|extract|convert|response"
    r"|results?|everything|it)\b|wrapped|formatted"
)
_TOPIC = (
    r"\b(?:how to|why (?:\w+ )?(?:store|use|is|are)|when to|versus|vs|compar\w+|differences?|benefits"
    r"|advantages|history|introduction|guide|function|script|api|endpoint|server|(?:that|which) \w+s $"
    r"|stor(?:e|ed|es)|sav(?:e|ed|es)|comments|errors?|examples?|snippet|sample)\b|\b(?:about|of|on|for) "
    r"(?:\w+ing|the use)\b|\b(?:ask|tell|remind)ing (?:\w+ ){1,3}to\b"
)
_COMPLETE = (
    r" ?(?:[.,;:!)(]|$)| (?:with|and|containing|that|where|of|like|using|please|so|for|whose|having|\w+ing"
    r"|only|about)\b"
)


def read_json(statements: list[Statement]) -> Iterator[Json]:
    for statement in statements:
        if "json" not in statement.text:
            continue
        for found in re.finditer(_ASKS, statement.text):
            start, end = found.span()
            before, after = statement.clause_before(start), statement.text[end:]
            whole = statement.says_whole(start, end)
            if statement.is_negated(start) or not re.match(rf"{_COMPLETE}|\?", after):
                continue
            if re.match(r",? (?:and|or) (?:yaml|xml|csv|toml)", after) or re.search(
                r"\b(?:include|add|followed)\b", before
            ):
                continue
            if re.search(_TOPIC, re.sub(r"(?:sure|ensure) that", "", before)) and not whole:
                continue
            if _is_output(found[0], before, after) and statement.is_about_whole(start, end, large=True):
                yield Json(origin=statement.words_at(start, end))


def _is_output(phrase: str, before: str, after: str) -> bool:
    if re.match(r"(?:in|as|into|to|with|be|is) ", phrase):
        named_format = re.match(r"as |in .*(?:format|valid)", phrase) and not re.search(r"\bsuch $", before)
        return bool(named_format or re.search(_OUTPUT, before) or not before)
    if re.match(r"(?:an? )?json", phrase):
        return (
            "only" in phrase
            or (not before and not after.strip(" .") and phrase != "json")
            or after == ", please."
        )
    return not re.search(r"\b(?:to|we|they|who)\s$", before) or bool(
        re.search(r"\b(?:sure|you|need|have) to $", before)
    )
