"""Reads rules from a request, with no model. A wrong inference is worse than none."""

import re
from itertools import combinations

from redraft.request.rules.edges import read_edges
from redraft.request.rules.json_format import read_json
from redraft.request.rules.lengths import read_lengths
from redraft.request.rules.letter_case import read_case
from redraft.request.rules.marks import read_marks
from redraft.request.rules.phrases import read_phrases
from redraft.request.statements import Statement
from redraft.rules.base import Rule
from redraft.rules.conflicts import contradict, merged, too_tight
from redraft.rules.counts import COUNTERS, Count
from redraft.rules.formats import Json

_READERS = (read_lengths, read_phrases, read_marks, read_case, read_json, read_edges)
_OWN_LAYOUT = (
    r"\b(?:bullet\w*|(?:a|numbered) (?:list|table)|outline|sections|headings|paragraphs?|sentences?"
    r"|one-liner|haiku|sonnet|poem)\b|^list\b|\b(?:an?|one) (?:\w+ )?(?:tweet|headline|tagline|slogan)\b"
    r"(?<!with a headline)"
)
_OWN_LENGTH = (
    r"\b(?:\d+|one|two|three|four|five|ten|hundred|thousand)[- ](?:pages?|page)\b|\b(?:long-form"
    r"|full-length)\b"
)
_MOST_RULES = 100


def read_rules(statements: list[Statement]) -> tuple[Rule, ...]:
    found: list[Rule] = [rule for read in _READERS for rule in read(statements)]
    return tuple(_consistent(list(dict.fromkeys(found))[:_MOST_RULES]))


def _consistent(rules: list[Rule]) -> list[Rule]:
    """Where two readings clash, at least one was misread, so neither is trusted."""
    doubted = [rule for pair in combinations(rules, 2) if contradict(*pair) for rule in pair]
    kept = merged(rule for rule in rules if rule not in doubted)
    return [rule for rule in kept if not any(_is_for_a_part(rule, other) for other in rules)]


def _is_for_a_part(rule: Rule, other: Rule) -> bool:
    """Beside JSON a length is a field's; beside bullets, "two paragraphs" are those that are not bullets."""
    if not isinstance(rule, Count):
        return False
    if not isinstance(other, Count):
        return isinstance(other, Json) and not rule.unit.startswith(("words", "characters"))
    if other.unit == "bullets" and other.low and rule.unit in {"paragraphs", "sentences", "lines"}:
        return rule.high is not None
    return rule.unit == "words" and other.unit != "words" and too_tight(rule, other, margin=2)


def read_shaped(statements: list[Statement]) -> frozenset[str]:
    brief = "\n".join(statement.text for statement in statements)
    if re.search(_OWN_LENGTH, brief):
        return frozenset(COUNTERS)
    layout = re.sub(r"\b(?:no|without|avoid|each|every|short|first|last|this|these) \w+", "", brief)
    return frozenset(COUNTERS.keys() - {"words", "characters"} if re.search(_OWN_LAYOUT, layout) else ())
