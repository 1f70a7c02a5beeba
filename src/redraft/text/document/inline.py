"""Finds what is not prose within a paragraph: code, links, tags and placeholders, each with its place."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

InlineKind = Literal["code", "link", "image", "tag", "placeholder", "footnote"]
_KINDS: dict[str, InlineKind] = {
    "backticks": "code",
    "link": "link",
    "autolink": "link",
    "image": "image",
    "html_inline": "tag",
}
_MARKDOWN = re.compile(r"`|\]\(|<[A-Za-z/!]")
# markdown-it is given a paragraph at a time, and a bounded piece of an endless one.
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![ \t\r]*\n)){1,10000}+")
_ROLE = re.compile(r"(?::[\w:-]+:|\{[\w:-]+\})\Z")
_OTHER_MARKS = re.compile(r"[{%$<\[@/]|--|\*\|")
_NOT_COMMONMARK = (
    r"(?P<link>\bhttps?://(?:[^\s<>()\[\]\"'`*]|\([^\s()]*+\))+(?<![.,;:!?])|(?<=\])\[[^\[\]\s^][^\[\]\n]*+\]"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++)"
    r"|(?P<footnote>\[\^\w++\]:?)|(?P<code>\$\$[^$]{1,2000}+\$\$"
    # An option or a path is code even in plain text.
    r"|(?<!\S)--[a-z][\w-]++|(?<!\S)[~.]{0,2}(?:/[\w.-]*\w){2,})"
    r"|(?P<tag></?[A-Z][\w.]*+\s(?:[^<>{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,500}+\}){0,500}+>|\[![A-Z]++\]"
    r"|\{%[^%]{1,300}+%\})"
    r"|(?P<placeholder>\$?\{\{[^{}]{1,300}+\}\}\}?|[$%]?\{[#\w.\[\]-]*+(?:[:!][^{}\s]{1,20}+)?\}"
    r"|\{\w++, ?(?:plural|select)\b|(?<![\w%])%(?:\(\w++\)|\d\$)?[-+0]?\d*+(?:\.\d)?[sdif@](?![a-z])"
    r"|(?<!\w)%[A-Z_]{2,}+%|(?<![\w$])\$[A-Z][A-Z_]++\b|\*\|\w++\|\*"
    r"|(?<!\])\[[A-Z][A-Z_ ]{2,40}+\](?![\[(:]))"
)


class Inline(NamedTuple):
    start: int
    end: int
    kind: InlineKind
    target: tuple[int, int]
    """This spans all of it but the words of a link or an image."""


def find_inline(text: str, offset: int = 0) -> Iterator[Inline]:
    """Yields the inline elements of a text by their starts. The words of a link may hold others."""
    if not (_MARKDOWN.search(text) or _OTHER_MARKS.search(text)):
        return
    for paragraph in _PARAGRAPH.finditer(text):
        at = offset + paragraph.start()
        for start, end, kind, (first, last) in _in_paragraph(paragraph[0]):
            yield Inline(at + start, at + end, kind, (at + first, at + last))


def words_only(text: str) -> str:
    """Returns the text without images, link targets, footnote marks and tags. "<your name>"
    counts as words.
    """
    if "[" not in text and "<" not in text:
        return text
    dropped: list[tuple[int, int, str]] = []
    for start, end, kind, target in find_inline(text):
        if kind in ("image", "footnote"):
            dropped.append((start, end, ""))
        elif kind == "link" and text[start] == "[":
            if target[0] > start:
                dropped += [(start, start + 1, ""), (target[0] - 1, end, "")]
            else:
                dropped.append((start, end, ""))
        elif kind == "tag" and not re.fullmatch(r"<\w+ [\w ]+>", text[start:end]):
            dropped.append((start, end, " "))
    return _replaced(text, dropped)


def blank(text: str, spans: Iterable[tuple[int, int]], filler: str = " ") -> str:
    """Returns the text with the spans filled in, so that positions stay the same."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], filler * (end - max(start, position))]
            position = end
    return "".join(pieces) + text[position:]


def _replaced(text: str, edits: list[tuple[int, int, str]]) -> str:
    """Replaces each span by its new text, and skips any that overlaps an earlier one."""
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join(pieces) + text[position:]


@lru_cache(maxsize=2048)
def _in_paragraph(text: str) -> tuple[Inline, ...]:
    """Returns the inline elements of one paragraph: those of CommonMark, and then those that it does not
    know.
    """
    found: list[Inline] = []
    if _MARKDOWN.search(text):
        from redraft.text.document.commonmark import inline_spans

        for rule, start, end, target in inline_spans(text):
            if rule == "backticks" and text.startswith(">`_", end - 2):
                # reST's `words <address>`_
                found.append(
                    Inline(start, end + 1, "link", (max(text.rfind("<", start, end), start), end + 1))
                )
            elif rule == "backticks" and (role := _ROLE.search(text, max(0, start - 30), start)):
                found.append(Inline(role.start(), end, "code", (role.start(), end)))
            else:
                found.append(Inline(start, end, _KINDS[rule], target))
    if _OTHER_MARKS.search(rest := blank(text, (inline.target for inline in found))):
        for other in re.finditer(_NOT_COMMONMARK, rest):
            kind: InlineKind = other.lastgroup  # type: ignore[assignment]
            found.append(Inline(*other.span(), kind, other.span()))
    return tuple(sorted(found))
