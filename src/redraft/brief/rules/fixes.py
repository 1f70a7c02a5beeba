"""Corrections that a program can make safely, so that no model call is spent on them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from redraft.brief.rules.base import Rule, excerpt
from redraft.brief.rules.counts import Count
from redraft.brief.rules.formats import Json
from redraft.brief.rules.layout import Divided
from redraft.brief.rules.phrases import CASES, Edge, LetterCase, phrase_pattern
from redraft.core.evidence import Fix
from redraft.text.document import counting
from redraft.text.document.parse import parse
from redraft.text.plurals import plural

_Fixable = LetterCase | Count | Divided | Edge | Json
_TURN = re.compile(r"(?i)(?:however|but|yet|still|meanwhile|despite|nevertheless|on the other hand)\b")
_MOST_BREAKS = 3
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.S)


def fix_for(text: str, rules: Sequence[Rule]) -> Fix | None:
    """Corrects a text for the rules that it breaks, where a program can do so safely.

    Each change makes a failing rule pass and breaks none, so fixing again soon finds nothing to do.
    """
    notes = []
    # Case comes last, since it covers whatever was added.
    for rule in sorted(rules, key=lambda rule: isinstance(rule, LetterCase)):
        if not isinstance(rule, _Fixable) or not rule.test(text).shortfall:
            continue
        cases = [other for other in rules if isinstance(other, LetterCase) and not other.test(text).shortfall]
        for changed, note in _attempts(rule, text):
            changed = _in_case(cases[0], changed) if cases else changed
            broken = any(other.test(changed).shortfall and not other.test(text).shortfall for other in rules)
            if not (broken or rule.test(changed).shortfall):
                text = changed
                notes.append(note)
                break
    return Fix(text=text, notes=tuple(notes)) if notes else None


def _attempts(rule: _Fixable, text: str) -> Iterator[tuple[str, str]]:
    """Yields the ways of correcting a text for one rule, each as the new text and a note of what was done."""
    if isinstance(rule, LetterCase):
        yield _in_case(rule, text), f"put it in {CASES[rule.case]}"
    elif isinstance(rule, Count):
        if rule.unit == "paragraphs" and (missing := rule.low - counting.paragraphs(text)) > 0:
            yield _divided(text, missing), f"added {plural(missing, 'paragraph break')}"
    elif isinstance(rule, Divided):
        pieces = [piece for part in rule.split(text) for piece in re.split(r"\n\s*\n", part)]
        # Only these are known by their blank lines, and only where no title or code stands among them.
        if rule.part in ("paragraph", "stanza") and counting.paragraphs("\n\n".join(pieces)) == len(pieces):
            yield f"\n\n{rule.written}\n\n".join(pieces), f"put {rule.written} between the {rule.part}s"
    elif isinstance(rule, Json):
        if len(fences := parse(text).fences) == 1:
            text = text[slice(*fences[0])]
            yield text, "removed the text around the JSON"
        yield _STRING.sub(_on_one_line, text), "escaped the line breaks inside JSON strings"
    elif _is_sentence(rule.phrase) and not re.search(phrase_pattern(rule.phrase), text, re.I):
        place = "opening" if rule.side == "starts" else "closing"
        for gap in ("\n\n", " "):
            parts = (rule.phrase, text.lstrip()) if rule.side == "starts" else (text.rstrip(), rule.phrase)
            yield gap.join(parts), f'added the {place} "{excerpt(rule.phrase)}"'


def _divided(text: str, breaks: int) -> str:
    """Adds so many paragraph breaks to a text, where it can.

    Each break goes into the longest paragraph, and leaves two sentences or more on either side.
    """
    if breaks > _MOST_BREAKS or parse(text).fences:
        return text
    for _ in range(breaks):
        longest = max(text.split("\n\n"), key=len).strip()
        sentences = counting.split_sentences(longest)
        if " ".join(sentences) != longest or len(sentences) < 4:
            break
        cut = _best_cut(sentences)
        text = text.replace(longest, f"{' '.join(sentences[:cut])}\n\n{' '.join(sentences[cut:])}", 1)
    return text


def _best_cut(sentences: list[str]) -> int:
    """Chooses the sentence to start a new paragraph at: where the argument turns, or else in the middle."""
    middle = len(sentences) / 2
    return min(range(2, len(sentences) - 1), key=lambda i: (not _TURN.match(sentences[i]), abs(i - middle)))


def _on_one_line(string: re.Match[str]) -> str:
    return string[0].replace("\n", r"\n").replace("\t", r"\t")


def _in_case(rule: LetterCase, text: str) -> str:
    """Puts a text in upper or lower case, apart from its markup.

    Title and sentence case depend on which words are names, so they are left to a model.
    """
    change = {"upper": str.upper, "lower": str.lower}.get(rule.case, str)
    # Code, addresses and placeholders mean something else in another case.
    edges = [0, *(edge for span in parse(text).markup for edge in span), len(text)]
    pieces = (text[start:end] for start, end in pairwise(edges))
    return "".join(piece if index % 2 else change(piece) for index, piece in enumerate(pieces))


def _is_sentence(phrase: str) -> bool:
    """Says whether a phrase is a whole sentence, and so can be added to a text as it stands."""
    return len(phrase.split()) > 1 and phrase[0].isupper() and phrase[-1] in ".!?"
