"""A limit on each bullet, paragraph, sentence, section or line, or on the title or the subject line."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from redraft.brief.rules.base import Result, Rule, distance, excerpt, span
from redraft.brief.rules.counts import COUNTERS, Count
from redraft.text.document import counting
from redraft.text.document.parse import parse
from redraft.text.plurals import plural


def _bullets(text: str) -> list[str]:
    return [block.text for block in parse(text).blocks if block.kind in {"bullet", "numbered", "subitem"}]


def _lines(text: str) -> list[str]:
    return [line for block in parse(text).blocks if block.kind != "code" for line in block.text.split("\n")]


def _sections(text: str) -> list[str]:
    """Returns what stands under each heading. A text without headings is divided by its paragraphs."""
    headings = [block.span for block in parse(text).blocks if block.kind == "heading"]
    ends = [start for start, _ in headings[1:]] + [len(text)]
    bodies = [text[heading[1] : end].strip() for heading, end in zip(headings, ends, strict=False)]
    return list(filter(None, bodies)) or counting.split_paragraphs(text)


def _labelled(label: str) -> Callable[[str], list[str]]:
    """Makes a function that finds a text's line with this label, or else its first line."""

    def find(text: str) -> list[str]:
        found = re.search(rf"(?im)^[#*_ ]*(?:{label})[*_]*:(.+)", text[:2000])
        return [line.strip('#*_"“” \r') for line in ([found[1]] if found else _lines(text)[:1])]

    return find


PARTS: dict[str, Callable[[str], list[str]]] = {
    "bullet": _bullets,
    "sentence": counting.split_sentences,
    "paragraph": counting.split_paragraphs,
    "section": _sections,
    "line": _lines,
    "title": _labelled("title|headline"),
    "subject line": _labelled("subject(?: line)?"),
}


@dataclass(frozen=True)
class PartCount(Rule):
    part: str
    count: Count

    @property
    def name(self) -> str:
        return f"{self.count.unit} in {self._which}"

    @property
    def instruction(self) -> str:
        return f"{self.count.instruction[:-1]} in {self._which}."

    @property
    def _which(self) -> str:
        return f"{'the' if self.part in {'title', 'subject line'} else 'each'} {self.part}"

    def test(self, text: str) -> Result:
        """Counts the unit in each part of a text, and quotes the parts that are out of range."""
        unit, low, high = self.count.unit, self.count.low, self.count.high
        sized = [(part, COUNTERS[unit](part)) for part in PARTS[self.part](text)]
        if not sized:
            return Result(1, f"it has no {self.part}")
        off = sorted((each for each in sized if distance(each[1], low, high)), key=lambda each: -each[1])
        if not off:
            longest = plural(max(size for _, size in sized), unit[:-1])
            if len(sized) > 1:
                longest += " in the longest"
            return Result(0, f"{longest}; allowed: {span(low, high)}", 0)
        more = f" and {len(off) - 1} more" if len(off) > 1 else ""
        detail = (
            f'{self._which} must have {span(low, high)}: "{excerpt(off[0][0])}" '
            f"({plural(off[0][1], unit[:-1])}){more}"
        )
        total = sum(distance(size, low, high) for _, size in off)
        return Result(total / (total + 1), detail, len(off), tuple(part for part, _ in off))

    def __str__(self) -> str:
        return f"{self.count} in {self._which}"
