"""The one parse of a text: its front matter, fenced code and blocks, each with its place.

Blocks are a writer's, which CommonMark's are not: "•" opens an item, and a bold line is a heading.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from redraft.document import front_matter

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_ITEM = re.compile(r"(?:[-*+–]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?|[•◦▪‣・][ \t]*")
_NO_TEXT = re.compile(r"[-*_=|: \t]+$|\[[^\]^]+\]:\s+\S+(?:\s+\".*\")?$")
_HEADING = re.compile(r"#{1,6}(?:\s|$)|(?:\*\*)?Title:")
_EMPHASISED = re.compile(r"(\*\*|__)[^*_]*[^*_.!?。,”\"]\1:?$")
_LONGEST_HEADING = 150

Kind = Literal["text", "bullet", "numbered", "subitem", "heading", "code"]
_LineKind = Kind | Literal["gap", "underline"]


class Block(NamedTuple):
    kind: Kind
    text: str
    """Without its list marker or quotation marks."""
    detached: bool
    """A blank line or a rule stands before it."""
    span: tuple[int, int]
    """Its lines in the document, marks included."""


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.front_matter = text[: front_matter.end_of(text)]
        self._start = len(self.front_matter) or len(text) - len(text.lstrip("\ufeff"))

    @cached_property
    def fences(self) -> tuple[tuple[int, int], ...]:
        """Each fenced block, from its opening mark to its closing one."""
        spans = []
        for lines, mark in self._fenced:
            start = self.text.index(mark, self._lines[lines[0]][0])
            spans.append((start, start + len(self.text[start : self._lines[lines[-1]][1]].rstrip())))
        return tuple(spans)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """Without front matter, rules and link definitions."""
        return tuple(self._joined_lines())

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        return [line.span(1) for line in _LINE.finditer(self.text, self._start)]

    @cached_property
    def _fenced(self) -> list[tuple[range, str]]:
        """The lines of each fenced block, and the mark that opens it."""
        if "```" not in self.text and "~~~" not in self.text:
            return []
        from redraft.document.commonmark import PARSER

        tokens = PARSER.parse(self.text[self._start :])
        return [(range(*token.map), token.markup) for token in tokens if token.type == "fence" and token.map]

    def _joined_lines(self) -> Iterator[Block]:
        run: list[str] = []
        kind: Kind = "text"
        detached = gap = True
        span = (0, 0)
        for number, line_kind, line in self._classified_lines():
            adjoins = run and not gap and kind != "heading"
            if line_kind == "gap" or line_kind == "underline":
                if line_kind == "underline" and adjoins and kind == "text" and len(run) == 1:
                    kind = "heading" if _is_title(run[0]) else kind
                gap = True
            elif adjoins and line_kind == ("code" if kind == "code" else "text"):
                run.append(line)
                span = (span[0], self._lines[number][1])
            else:
                if run:
                    yield Block(kind, "\n".join(run), detached, span)
                detached = gap or kind == "heading"
                kind, run, gap, span = line_kind, [line], False, self._lines[number]
        if run:
            yield Block(kind, "\n".join(run), detached, span)

    def _classified_lines(self) -> Iterator[tuple[int, _LineKind, str]]:
        fenced = {number: (lines, mark) for lines, mark in self._fenced for number in lines}
        margin: int | None = None
        for number, (start, end) in enumerate(self._lines):
            raw = self.text[start:end]
            line = raw.lstrip("> \t").strip()
            indent = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
            if not line:
                yield number, "gap", ""
            elif number in fenced:
                lines, mark = fenced[number]
                is_mark = number == lines[0] or (number == lines[-1] and not line.strip(mark[0]))
                yield number, "gap" if is_mark else "code", line
            elif _NO_TEXT.match(line):
                if "|" not in line:
                    yield number, "underline" if len(line) > 2 and not line.strip("=-") else "gap", ""
            elif item := _ITEM.match(line):
                margin = indent if margin is None else min(margin, indent)
                top: Kind = "numbered" if line[0].isdigit() else "bullet"
                yield number, "subitem" if indent > margin + 1 else top, line[item.end() :]
            else:
                margin = margin if indent else None
                heading = len(line) <= _LONGEST_HEADING and (_HEADING.match(line) or _EMPHASISED.match(line))
                yield number, "heading" if heading else "text", line


@lru_cache(maxsize=16)
def parse(text: str) -> Document:
    return Document(text)


def _is_title(line: str) -> bool:
    return len(line) <= _LONGEST_HEADING and not line.endswith((".", "!", "?", "。"))
