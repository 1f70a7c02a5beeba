"""Reads a rule as typed after `--require`."""

import re
from functools import lru_cache

from redraft.brief.rules.base import Rule, excerpt
from redraft.brief.rules.counts import COUNTERS, Count
from redraft.brief.rules.formats import Json, JsonSchema, Regex
from redraft.brief.rules.phrases import CASES, Edge, LetterCase, Phrase
from redraft.core.errors import UsageError, did_you_mean

NAMES = (*COUNTERS, "include", "avoid", "starts-with", "ends-with", "case", "regex", "json", "json-schema")
_RESPELLINGS = {
    **{name.replace("-", ""): name for name in NAMES},
    **{unit[:-1]: unit for unit in COUNTERS},
    **dict.fromkeys(("chars", "char"), "characters"),
    **dict.fromkeys(("includes", "contains"), "include"),
    **dict.fromkeys(("avoids", "exclude"), "avoid"),
    **dict.fromkeys(("startwith", "beginswith"), "starts-with"),
    "bulletpoints": "bullets",
    "endwith": "ends-with",
    "lettercase": "case",
    "regexp": "regex",
    "schema": "json-schema",
}
_LONGEST_PHRASE = 2000


@lru_cache(maxsize=256)
def parse_rule(text: str) -> Rule:
    """Parses a rule such as `words=..120`. Raises UsageError if it is unknown or has a bad value."""
    typed, _, value = text.partition("=")
    name = _RESPELLINGS.get("".join(typed.lower().split()).replace("-", "").replace("_", ""))
    if name is None:
        hint = did_you_mean(typed.strip(), NAMES)
        raise UsageError(f"Unknown rule '{excerpt(text)}'.{hint} {_usage(typed)}")
    if name in COUNTERS:
        return _count(name, value)
    if name == "json":
        if value.strip().lower() not in {"", "true", "yes"}:
            raise UsageError(
                "The rule json takes no value. Use json alone, or json-schema=FILE for a schema."
            )
        return Json()
    if name == "case":
        return _case(value)
    if not value.strip():
        example = {"regex": "PATTERN", "json-schema": "FILE"}.get(name, "TEXT")
        raise UsageError(f"The rule {name} needs a value. Write it as {name}={example}.")
    if name == "regex":
        return Regex(value)
    return JsonSchema(value) if name == "json-schema" else _wording(name, value.strip())


def _usage(typed: str) -> str:
    """Says how to write the kind of rule that an unknown name seems to be meant for."""
    if any(unit[:4] in typed.lower() for unit in COUNTERS):
        return "Write a count as words=..120, words=100.., paragraphs=2..3 or sentences=5."
    return f"The rules are {', '.join(NAMES)}."


def _count(unit: str, value: str) -> Count:
    """Parses a number or a range, such as `5`, `2..3` or `..120`, into a rule on that unit."""
    digits = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", value.strip())
    found = re.fullmatch(r"(\d{1,12})?\s*(\.{2,3}|(?<=[\d ])(?:[-–]|to)(?=\s*\d)|\+$)?\s*(\d{1,12})?", digits)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise UsageError(
            f"'{unit}={excerpt(value)}' needs a whole number or a range. "
            f"Write {unit}=5, {unit}=2..3, {unit}=..120 or {unit}=100.. instead."
        )
    low = int(found[1] or 0)
    high = None if found[2] else low
    if found[3]:
        high = int(found[3])
    if high is not None and low > high:
        raise UsageError(
            f"The range in '{unit}={excerpt(value)}' runs backwards. Write {unit}={high}..{low}."
        )
    if high == 0 and unit != "bullets":
        raise UsageError(f"Only an empty text meets '{unit}={excerpt(value)}'. Allow at least 1.")
    return Count(unit, low, high)


def _case(value: str) -> LetterCase:
    case = re.sub(r"[-_\s]|case$|^all", "", value.strip().lower()).replace("caps", "upper")
    if case not in CASES:
        raise UsageError(
            f"Unknown letter case '{excerpt(value)}'.{did_you_mean(case, CASES)} Use one of "
            f"{', '.join(CASES)}."
        )
    return LetterCase(case)


def _wording(name: str, phrase: str) -> Rule:
    """Makes the rule that includes, avoids, starts with or ends with a phrase, as `name` says."""
    if len(phrase) > _LONGEST_PHRASE:
        raise UsageError(f"The text of {name}= is over {_LONGEST_PHRASE:,} characters. Use a shorter phrase.")
    if name == "include":
        return Phrase(phrase)
    if name == "avoid":
        return Phrase(phrase, 0, 0)
    return Edge("starts" if name == "starts-with" else "ends", phrase)
