"""Cuts prose into passages, so that each can be rewritten and the rest left byte for byte."""

from bisect import bisect_right
from itertools import chain, pairwise

from redraft.core.versions import Span
from redraft.text.document.inline import words_only
from redraft.text.document.parse import NOT_PROSE, parse
from redraft.text.document.vocabulary import has_word

_BREAKS = ("\n\n#", "\n\n", "\n", ". ", "。", " ")


def split(text: str, limit: int) -> tuple[Span, ...]:
    """Returns the prose between the front matter and the code blocks, in spans of at most
    `limit` characters.
    """
    start = len(parse(text).front_matter)
    spans: list[Span] = []
    for block_start, block_end in [*code_blocks(text), (len(text), len(text))]:
        spans += pack(text, limit, start, block_start)
        start = block_end
    if parse(text).format == "gettext":
        # A message with no translation yet has no words, and wants some.
        return tuple(spans)
    blocks = (block for block in parse(text).blocks if block.kind not in ("heading", *NOT_PROSE))
    prose = [block.span for block in blocks if has_word(words_only(block.text))]

    def holds_prose(span: Span) -> bool:
        following = bisect_right(prose, span[0], key=lambda found: found[1])
        return following < len(prose) and prose[following][0] < span[1]

    return tuple(filter(holds_prose, spans))


def body(text: str) -> tuple[Span, ...]:
    """Returns all that follows the front matter as one span, or no span if there is no front matter to
    protect.
    """
    start = len(parse(text).front_matter)
    return tuple(pack(text, len(text), start)) if start else ()


def pack(text: str, limit: int, start: int = 0, end: int | None = None) -> list[Span]:
    """Returns spans of at most `limit` characters that cover the text, cut at the largest break
    within reach.
    """
    end = len(text) if end is None else end
    spans = []
    while start < end:
        stop = min(start + limit, end)
        if stop < end:
            breaks = (text.rfind(mark, start + limit // 4, stop) for mark in _BREAKS)
            stop = next((at + 1 for at in breaks if at >= 0), stop)
        piece = text[start:stop]
        if piece.strip():
            spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
        start = stop
    return spans


def cut(text: str, spans: tuple[Span, ...]) -> list[str]:
    """Returns the spans' texts, and what lies before, between and after them."""
    return [text[start:end] for start, end in pairwise([0, *chain.from_iterable(spans), len(text)])]


def splice(text: str, spans: tuple[Span, ...], index: int, new: str) -> tuple[str, tuple[Span, ...]]:
    """Returns the text with one span replaced, and where all the spans then lie."""
    start, end = spans[index]
    shift = len(new) - (end - start)
    later = ((a + shift, b + shift) for a, b in spans[index + 1 :])
    return text[:start] + new + text[end:], (*spans[:index], (start, end + shift), *later)


def code_blocks(text: str) -> list[Span]:
    """Returns the span of each code block from the start of its line, since its indent belongs to it."""
    return [block.span for block in parse(text).blocks if block.kind == "code"]
