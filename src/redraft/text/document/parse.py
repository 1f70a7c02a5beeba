"""Parses a text into its front matter, blocks, sections and inline markup, each with its place.

Blocks are a writer's, which CommonMark's are not: "•" opens an item, and a bold line is a heading. In
subtitles, a gettext catalogue or LaTeX they are the stretches of words, and all else is markup.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from redraft.text.document import front_matter
from redraft.text.document.formats import format_of, layout_of
from redraft.text.document.formats.layout import FormatLayout
from redraft.text.document.inline import Inline, blank, find_inline
from redraft.text.document.vocabulary import has_word

if TYPE_CHECKING:
    from markdown_it.token import Token

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
# A text with none of these is paragraphs alone, and need not wait for markdown-it to load.
_MARKS = re.compile(r"(?m)^(?:[-+*_=~^#>`<\[.:!?]|[ \t]|\d{1,3}[.)]|Title:|(?:im|ex)port )|\|")
_BULLET = re.compile(r"^([ \t>]*+)(?:[•◦▪‣・][ \t]*+|–[ \t]++|[-*]\xa0\s*+)(?=\S)")
_CHECKBOX = re.compile(r"\[[ xX]\][ \t]+")
_LONGEST_HEADING = 150

BlockKind = Literal[
    "text", "bullet", "numbered", "subitem", "table", "heading", "code", "directive", "definition"
]
NOT_PROSE: tuple[BlockKind, ...] = ("code", "directive", "definition")
_KINDS: dict[str, BlockKind] = {
    "inline": "text",
    "title": "heading",
    "table": "table",
    "fence": "code",
    "code_block": "code",
    "html_block": "code",
    "directive": "directive",
    "definition": "definition",
}


class TextBlock(NamedTuple):
    kind: BlockKind
    text: str
    """This has no list marker, quotation marks, fences or underline."""
    detached: bool
    """A blank line or a rule stands before it."""
    span: tuple[int, int]
    """This covers its lines in the document, marks included."""
    start: int
    """This is where its text, or its opening fence, starts."""
    level: int = 0
    """A heading's level is 1 to 6, and a bold line's is 7."""


class Section(NamedTuple):
    title: str
    level: int
    span: tuple[int, int]
    """This runs from its heading to the next heading of any level."""


class _Found(NamedTuple):
    kind: BlockKind
    lines: range
    opening: str = ""
    """This is what its text starts with, on the first of its lines."""
    level: int = 0


class ParsedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.front_matter = text[: front_matter.end_of(text)]
        self._start = len(self.front_matter) or len(text) - len(text.lstrip("\ufeff"))
        self.format = None if self.front_matter else format_of(text)

    @property
    def layout(self) -> FormatLayout | None:
        return layout_of(self.text, self.format) if self.format else None

    @cached_property
    def blocks(self) -> tuple[TextBlock, ...]:
        """Returns the paragraphs, items, headings, tables and code blocks, without front matter and rules."""
        if layout := self.layout:
            return tuple(self._blocks_of_layout(layout))
        return tuple(self._blocks_of_markdown())

    def _blocks_of_layout(self, layout: FormatLayout) -> Iterator[TextBlock]:
        for slot in layout.slots:
            start, end = slot.span
            words = layout.words(self.text, slot.span)
            yield TextBlock(slot.kind, words, True, (start - slot.opening, end), start, slot.level)

    def _blocks_of_markdown(self) -> Iterator[TextBlock]:
        """Yields the blocks of Markdown or plain text, with their lines turned into offsets."""
        spans = [line.span(1) for line in _LINE.finditer(self.text, self._start)]
        lines = [self.text[start:end].rstrip() for start, end in spans]
        source = "\n".join(_BULLET.sub(r"\1- ", line) for line in lines)
        found = _markdown_blocks(source, lines) if _MARKS.search(source) else _plain_paragraphs(lines)
        adjoining_line = -1
        for kind, own, opening, level in found:
            first = lines[own[0]]
            last = next((at for at in reversed(own) if lines[at]), own[0])
            column = first.rfind(opening) if opening and opening in first else len(first) - len(_bare(first))
            text = _text(kind, [first[column:], *(_bare(lines[at]) for at in own[1:])], opening)
            start, end = spans[own[0]][0], spans[last][0] + len(lines[last])
            detached = own[0] != adjoining_line or kind == "code"
            yield TextBlock(kind, text, detached, (start, end), start + column, level)
            adjoining_line = -1 if kind in ("heading", "code") else own.stop

    @cached_property
    def fences(self) -> tuple[tuple[int, int], ...]:
        """Returns the span of each fenced block, from its opening mark to its closing one."""
        code = (block for block in self.blocks if block.kind == "code")
        return tuple((b.start, b.span[1]) for b in code if self.text.startswith(("```", "~~~"), b.start))

    @cached_property
    def inline(self) -> tuple[Inline, ...]:
        if self.format:
            return ()
        prose = (block for block in self.blocks if block.kind not in NOT_PROSE)
        return tuple(found for b in prose for found in find_inline(self.text[b.start : b.span[1]], b.start))

    @cached_property
    def markup(self) -> tuple[tuple[int, int], ...]:
        """Returns the spans of all that is not prose, in order and with no overlap."""
        if layout := self.layout:
            edges = [0, *(edge for slot in layout.slots for edge in slot.span), len(self.text)]
            found = [*zip(edges[::2], edges[1::2], strict=True), *((m.start, m.end) for m in layout.marks)]
        else:
            found = [block.span for block in self.blocks if block.kind in NOT_PROSE]
            found += (inline.target for inline in self.inline)
        spans = [(0, len(self.front_matter))]
        for start, end in sorted(found):
            if end > spans[-1][1]:
                spans.append((max(start, spans[-1][1]), end))
        return tuple(spans)

    @cached_property
    def masked(self) -> str:
        """Returns the text with its inline markup filled in, since a full stop in code or an address ends
        nothing.
        """
        if not (layout := self.layout):
            return blank(self.text, (found.target for found in self.inline if found.kind != "footnote"), "X")
        text = blank(self.text, ((mark.start, mark.end) for mark in layout.marks), "X")
        silent = (mark for mark in layout.marks if mark.kind in ("comment", "joint"))
        return blank(text, ((mark.start, mark.end) for mark in silent))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        headings = [block for block in self.blocks if block.kind == "heading"]
        edges = pairwise([*(block.span[0] for block in headings), len(self.text)])
        return tuple(Section(b.text, b.level, span) for b, span in zip(headings, edges, strict=True))


@lru_cache(maxsize=16)
def parse(text: str) -> ParsedText:
    """Returns the parsed text, whose parts are found when first needed and shared by all who ask."""
    return ParsedText(text)


def _plain_paragraphs(lines: list[str]) -> Iterator[_Found]:
    """Yields each run of lines that are not blank as a paragraph."""
    for filled, run in groupby(range(len(lines)), key=lambda at: bool(lines[at])):
        if filled:
            numbers = list(run)
            yield _Found("text", range(numbers[0], numbers[-1] + 1))


def _markdown_blocks(source: str, lines: list[str]) -> Iterator[_Found]:
    """Yields the blocks that markdown-it finds, where the first block of a list item takes the
    item's kind.
    """
    from redraft.text.document.commonmark import block_tokens

    margin: int | None = None
    item: BlockKind | None = None
    tokens = block_tokens(source)
    for opener, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        own = range(*token.map or (0, 0))
        if token.type == "list_item_open":
            line = lines[own[0]].expandtabs(4)
            indent = len(line) - len(line.lstrip())
            # A writer's sub-item often has less indent than CommonMark wants.
            margin = indent if margin is None else min(margin, indent)
            nested = indent > margin + 1 or (token.level > 1 and not line.startswith(">")) or token.level > 2
            item = "subitem" if nested else "numbered" if token.markup in ".)" else "bullet"
        elif kind := _KINDS.get(token.type):
            kind, own, opening, level = _block(kind, opener, token, lines)
            if item and kind in ("text", "heading"):
                kind, level, opening = item, 0, _CHECKBOX.sub("", opening, 1) or _from_mark(lines[own[0]])
            elif not (item or lines[own[0]][:1].isspace()):
                margin = None
            item = None
            yield _Found(kind, own, opening, level)
        elif token.type == "list_item_close":
            item = None


def _block(kind: BlockKind, opener: "Token", token: "Token", lines: list[str]) -> _Found:
    """Returns the block that a token would be outside any list. `opener` is the token before it."""
    own = range(*token.map or (0, 0))
    opening = token.markup + token.info if token.type == "fence" else ""
    level = 7 if kind == "heading" else 0
    if kind == "text":
        opening = token.content.partition("\n")[0].strip()
        if opener.type == "heading_open" and (opener.markup[0] == "#" or _is_title(token.content)):
            kind, level, own = "heading", int(opener.tag[1]), range(*opener.map or (0, 0))
    if kind == "heading" and len(lines[own[0]]) > _LONGEST_HEADING:
        kind, level = "text", 0
    return _Found(kind, own, opening, level)


def _from_mark(line: str) -> str:
    """Returns an item that is one bold line, without its list marker."""
    found = re.search(r"(?:\*\*|__|Title:).*", line)
    return found[0] if found else ""


def _text(kind: BlockKind, lines: list[str], opening: str) -> str:
    """Returns a block's text without its fences, a table's rule or a heading's underline."""
    if kind == "code" and opening:
        lines = lines[1 : -1 if len(lines) > 1 and not lines[-1].strip(opening[0]) else None]
    elif kind == "table":
        lines = [lines[0], *lines[2:]]
    elif kind == "heading":
        return opening if has_word(opening) else max(lines, key=lambda line: len(set(line)))
    return "\n".join(filter(None, lines))


def _bare(line: str) -> str:
    """Returns a line without its indent and the marks of a block quotation."""
    return line.lstrip("> \t").lstrip()


def _is_title(text: str) -> bool:
    """Tells whether underlined text is one line and no sentence. In reST it may have a rule above it too."""
    line = text.lstrip("=-\n")
    return "\n" not in line and not line.endswith((".", "!", "?", "。"))
