"""Corrections that a program can make exactly, so that no model call is spent on them."""

import re
from collections.abc import Iterator, Sequence

from redraft.checks.rules.base import Rule, excerpt
from redraft.checks.rules.formats import Json
from redraft.checks.rules.wording import CASES, Case, Edge, phrase_pattern
from redraft.core.evidence import Fix

# Code, addresses and link targets mean something else in another case.
_CASE_MATTERS = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]++`|https?://\S++|\]\([^()\s]*+\))", re.S)
_FENCED = re.compile(r"^```[a-zA-Z]*+\n.*?\n```$", re.S | re.M)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.S)


def fix_for(text: str, rules: Sequence[Rule]) -> Fix | None:
    """Each change makes a failing rule pass and breaks none, so fixing again soon finds nothing to do."""
    notes = []
    # Case comes last, since it covers whatever was added.
    for rule in sorted(rules, key=lambda rule: isinstance(rule, Case)):
        if not isinstance(rule, Case | Edge | Json) or not rule.test(text).shortfall:
            continue
        cases = [other for other in rules if isinstance(other, Case) and not other.test(text).shortfall]
        for changed, note in _attempts(rule, text):
            changed = _in_case(cases[0], changed) if cases else changed
            broken = any(other.test(changed).shortfall and not other.test(text).shortfall for other in rules)
            if not (broken or rule.test(changed).shortfall):
                text = changed
                notes.append(note)
                break
    return Fix(text=text, notes=tuple(notes)) if notes else None


def _attempts(rule: Case | Edge | Json, text: str) -> Iterator[tuple[str, str]]:
    if isinstance(rule, Case):
        yield _in_case(rule, text), f"put it in {CASES[rule.case]}"
    elif isinstance(rule, Json):
        if text.count("```") == 2 and (block := _FENCED.search(text)):
            text = block[0]
            yield text, "removed the text around the JSON"
        yield _STRING.sub(_on_one_line, text), "escaped the line breaks inside JSON strings"
    elif _is_sentence(rule.phrase) and not re.search(phrase_pattern(rule.phrase), text, re.I):
        place = "opening" if rule.side == "starts" else "closing"
        for gap in ("\n\n", " "):
            parts = (rule.phrase, text.lstrip()) if rule.side == "starts" else (text.rstrip(), rule.phrase)
            yield gap.join(parts), f'added the {place} "{excerpt(rule.phrase)}"'


def _on_one_line(string: re.Match[str]) -> str:
    return string[0].replace("\n", r"\n").replace("\t", r"\t")


def _in_case(rule: Case, text: str) -> str:
    """Title and sentence case depend on which words are names, so they are left to a model."""
    change = {"upper": str.upper, "lower": str.lower}.get(rule.case, str)
    pieces = _CASE_MATTERS.split(text)
    return "".join(piece if index % 2 else change(piece) for index, piece in enumerate(pieces))


def _is_sentence(phrase: str) -> bool:
    """Anything less has to be worked into the text."""
    return len(phrase.split()) > 1 and phrase[0].isupper() and phrase[-1] in ".!?"
