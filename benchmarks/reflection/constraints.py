"""Scores a text against IFEval's labelled constraints. It imports nothing of redraft, which it judges.

The conventions are that data set's: paragraphs are divided by `***`, and "less than" is strict.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

Constraint = dict[str, Any]

_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Jr|Sr|vs|etc|Inc|[A-Z]|e\.g|i\.e|[ap]\.m|\d+)\.", re.ASCII)


def _related(count: int, relation: str, limit: int) -> bool:
    return count < limit if relation == "less than" else count >= limit


def _words(text: str, relation: str, num_words: int) -> bool:
    return _related(len(re.findall(r"\w+", text)), relation, num_words)


def _sentences(text: str, relation: str, num_sentences: int) -> bool:
    pieces = re.split(r"[.!?]+[\"')\]*]*\s+", _ABBREVIATION.sub("x", text))
    return _related(sum(bool(piece.strip()) for piece in pieces), relation, num_sentences)


def _paragraphs(text: str, num_paragraphs: int) -> bool:
    filled = [bool(piece.strip()) for piece in text.split("***")]
    return all(filled[1:-1]) and sum(filled) == num_paragraphs


def _bullets(text: str, num_bullets: int) -> bool:
    starts = (line.lstrip()[:2] for line in text.splitlines())
    return sum(start[:1] == "-" or (start[:1] == "*" and start != "**") for start in starts) == num_bullets


def _json(text: str) -> bool:
    try:
        json.loads(re.sub(r"(?i)\A```(?:json)?|```\Z", "", text.strip()))
    except ValueError:
        return False
    return True


def _frequency(text: str, relation: str, keyword: str, frequency: int) -> bool:
    return _related(text.lower().count(keyword.lower()), relation, frequency)


def _forbidden(text: str, forbidden_words: list[str]) -> bool:
    return not any(re.search(rf"(?i)\b{re.escape(word)}\b", text) for word in forbidden_words)


def _ending(text: str, end_phrase: str) -> bool:
    return text.strip().strip('"').lower().endswith(end_phrase.strip().lower())


EVERYDAY: dict[str, Callable[..., bool]] = {
    "length_constraints:number_words": _words,
    "length_constraints:number_sentences": _sentences,
    "length_constraints:number_paragraphs": _paragraphs,
    "detectable_format:number_bullet_lists": _bullets,
    "detectable_format:json_format": _json,
    "keywords:existence": lambda text, keywords: all(word.lower() in text.lower() for word in keywords),
    "keywords:forbidden_words": _forbidden,
    "keywords:frequency": _frequency,
    "punctuation:no_comma": lambda text: "," not in text,
    "change_case:english_lowercase": str.islower,
    "change_case:english_capital": str.isupper,
    "startend:end_checker": _ending,
}


def follows(text: str, constraint: Constraint) -> bool:
    return bool(text.strip()) and EVERYDAY[constraint["kind"]](text, **constraint["args"])


def broken(text: str, constraints: Iterable[Constraint]) -> list[str]:
    return [constraint["kind"] for constraint in constraints if not follows(text, constraint)]


def agreement(rows: Iterable[dict[str, Any]]) -> tuple[int, int]:
    """With the data set's own `followed` labels: how many are matched, of how many everyday ones."""
    matches = [
        follows(row["response"], constraint) == constraint["followed"]
        for row in rows
        for constraint in row["constraints"]
        if constraint["kind"] in EVERYDAY
    ]
    return sum(matches), len(matches)
