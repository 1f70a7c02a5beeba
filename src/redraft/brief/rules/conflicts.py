"""Which rules cannot hold together, and which merely sit badly together."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from redraft.brief.rules.base import Rule
from redraft.brief.rules.counts import COUNTERS, WORDS_IN, Count
from redraft.brief.rules.formats import Json
from redraft.brief.rules.phrases import Banned, Edge, LetterCase, Phrase

# A text has at least as many of each unit as of those listed for it.
_NO_FEWER_THAN = {
    "characters": {"words", "sentences", "lines", "paragraphs", "bullets"},
    "words": {"sentences", "lines", "paragraphs", "bullets"},
    "sentences": {"paragraphs", "bullets"},
    "lines": {"paragraphs", "bullets"},
}


def contradict(first: Rule, second: Rule) -> bool:
    """Says whether no text can pass both rules."""
    return _excludes(first, second) or _excludes(second, first)


def replaces(top: Rule, rule: Rule) -> bool:
    """Says whether `rule` must go where `top` has the say."""
    return top.name.lower() == rule.name.lower() or contradict(top, rule)


def laid_over(old: Sequence[Rule], new: Sequence[Rule]) -> list[Rule]:
    """Returns the new rules and the old ones that still stand. "At least 30 words" leaves "at most 50"."""
    counts = {rule.name: rule for rule in new if isinstance(rule, Count)}
    kept = [rule for rule in old if not any(replaces(top, rule) for top in new)]
    for rule in (rule for rule in old if isinstance(rule, Count) and rule.name in counts):
        top = counts[rule.name]
        bound = replace(rule, low=0 if top.low else rule.low, high=rule.high if top.high is None else None)
        if (bound.low or bound.high) and not any(contradict(rule, other) for other in new):
            kept.append(bound)
    return merged([*new, *kept])


def too_tight(limit: Count, wanted: Count, margin: float = 1) -> bool:
    """Says whether `wanted` would not fit in `limit` at usual lengths, like three paragraphs in 20 words."""
    if not limit.high:
        return False
    return margin * limit.high * WORDS_IN[limit.unit].most < wanted.low * WORDS_IN[wanted.unit].fewest


def merged(rules: Iterable[Rule]) -> list[Rule]:
    """Joins rules of the same name into one, keeping their order. They must not contradict each other."""
    by_name: dict[str, Rule] = {}
    for rule in rules:
        earlier = by_name.setdefault(rule.name, rule)
        if isinstance(rule, Count) and isinstance(earlier, Count):
            by_name[rule.name] = earlier.narrowed(rule)
    return list(by_name.values())


def _excludes(rule: Rule, other: Rule) -> bool:
    """Says whether keeping `rule` makes it impossible to keep `other`."""
    needed = _needed_text(other)
    match rule, other:
        case Count(high=int(high)), Count():
            covers = other.unit == rule.unit or other.unit in _NO_FEWER_THAN.get(rule.unit, ())
            return covers and other.low > high
        case Count(unit="words" | "characters", high=int(high)), _:
            return COUNTERS[rule.name](needed) > high
        case Phrase(high=int(high)), _:
            times = other.low if isinstance(other, Phrase) else 1
            return (rule.test(needed).value or 0) * times > high
        case Banned(), _:
            return bool(re.search(rule.pattern, needed))
        case Edge(), Edge():
            return rule.side == other.side and not (rule.holds(other.phrase) or other.holds(rule.phrase))
        case LetterCase(), LetterCase():
            return rule.case != other.case and {rule.case, other.case} != {"upper", "title"}
        case Json(), Count(unit="bullets", low=low):
            return low > 0
        case Json(), Edge(side="starts"):
            return needed[0].isalpha() and needed not in {"true", "false", "null"}
    return False


def _needed_text(rule: Rule) -> str:
    """Returns the phrase that a rule makes a text hold, if there is one."""
    return rule.phrase if isinstance(rule, Edge) or (isinstance(rule, Phrase) and rule.low) else ""
