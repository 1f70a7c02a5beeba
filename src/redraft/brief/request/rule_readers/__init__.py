"""Reads rules from a request, with no model. `grammar` says what a plain order is."""

import re
from itertools import combinations

from redraft.brief.request.statements import Statement
from redraft.brief.rules.base import Rule
from redraft.brief.rules.conflicts import contradict, too_tight
from redraft.brief.rules.counts import COUNTERS, Count
from redraft.brief.rules.formats import Json
from redraft.brief.rules.layout import Layout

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


def read_rules(statements: list[Statement], draft_words: int) -> list[Rule]:
    """Reads a rule from every plain order. `draft_words` is 0 unless a draft is to be edited."""
    if not statements:
        return []
    # Imported late, so that a check with no request does not wait for the grammar.
    from redraft.brief.request.rule_readers.dividers import read_dividers
    from redraft.brief.request.rule_readers.edges import read_edges
    from redraft.brief.request.rule_readers.formats import read_formats, read_headings, read_usual_length
    from redraft.brief.request.rule_readers.lengths import read_lengths
    from redraft.brief.request.rule_readers.letter_case import read_case
    from redraft.brief.request.rule_readers.marks import read_marks
    from redraft.brief.request.rule_readers.parts import read_parts
    from redraft.brief.request.rule_readers.phrases import read_phrases
    from redraft.brief.request.rule_readers.relative import read_relative

    readers = (read_lengths, read_parts, read_phrases, read_marks, read_case, read_formats, read_headings)
    # The first rule of a name stands, and paragraphs with a mark between them are counted by that mark.
    found: list[Rule] = [*read_dividers(statements)]
    found += (rule for read in readers for statement in statements for rule in read(statement))
    for index, statement in enumerate(statements):
        found += read_edges(statement, statements[index + 1 : index + 2])
        found += read_relative(statement, draft_words) if draft_words else ()
    stated = [rule for rule in found if isinstance(rule, Count) and rule.high != 0]
    if not any(rule.unit in {"words", "characters"} or rule.low > 3 for rule in stated):
        found += (rule for statement in statements for rule in read_usual_length(statement))
    return list({(rule, rule.origin): rule for rule in found}.values())[:_MOST_RULES]


def trusted(rules: list[Rule]) -> list[Rule]:
    """Drops both of any two rules that clash, since at least one was misread, and those that give way."""
    doubted = [rule for pair in combinations(rules, 2) if contradict(*pair) for rule in pair]
    return [rule for rule in rules if rule not in doubted and not any(_gives_way(rule, o) for o in rules)]


def _gives_way(rule: Rule, other: Rule) -> bool:
    """Says whether a count, given another rule, cannot be meant of the whole text.

    Beside JSON a length is a field's; beside bullets, "two paragraphs" are those that are not bullets.
    """
    if not isinstance(rule, Count):
        return False
    if isinstance(other, Layout):
        return rule.unit == "bullets" and rule.high == 0 and other.name == "numbered list"
    if not isinstance(other, Count):
        return isinstance(other, Json) and not rule.unit.startswith(("words", "characters"))
    if other.unit == "bullets" and other.low and rule.unit in {"paragraphs", "sentences", "lines"}:
        return rule.high is not None
    return rule.unit == "words" and other.unit != "words" and too_tight(rule, other, margin=2)


def read_shaped(statements: list[Statement]) -> frozenset[str]:
    """Finds the units of length on which the statements have wishes, such as "a haiku" has on lines."""
    brief = "\n".join(statement.text for statement in statements)
    if re.search(_OWN_LENGTH, brief):
        return frozenset(COUNTERS)
    layout = re.sub(r"\b(?:no|without|avoid|each|every|short|first|last|this|these) \w+", "", brief)
    return frozenset(COUNTERS.keys() - {"words", "characters"} if re.search(_OWN_LAYOUT, layout) else ())
