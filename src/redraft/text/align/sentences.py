"""Lists the sentences of a text, each with its place, its kind and the headings that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from redraft.core.versions import Span
from redraft.text.align.passage import Passage
from redraft.text.document.counting import spans_by_block
from redraft.text.document.inline import words_only
from redraft.text.document.parse import TextBlock, parse
from redraft.text.document.protected import cells

_KINDS = {"heading": "heading", "table": "row", "bullet": "item", "numbered": "item", "subitem": "item"}
_OPENS_A_RELEASE = re.compile(
    r"(?i)(?:version |release |v)?\[?\d+(?:\.\d+)+\]?(?:$|:| +[-–(\d])|unreleased\W*$"
)
# Below the levels of real headings.
_RELEASE_LEVEL, _LIST_LEVEL = 8, 9
_LONGEST_TITLE = 80


class _Title(NamedTuple):
    text: str
    level: int
    sentence: int


@dataclass(frozen=True, eq=False)
class Sentence(Passage):
    """This is a passage whose kind is "text", "heading", "item" or "row"."""

    span: Span = (0, 0)
    above: tuple[int, ...] = ()
    """These are the numbers of the sentences that are its headings."""
    header: str = ""
    """This is the first row of its table, unless it is that row."""
    words: str = ""
    """In subtitles, a catalogue or LaTeX, this is its text without that format's markup."""

    @property
    def is_header(self) -> bool:
        return self.kind == "row" and not self.header

    @cached_property
    def statement(self) -> str:
        """Returns its words on one line, without markup. A row names the column of each cell."""
        if self.words:
            return " ".join(self.words.split())
        if self.kind != "row":
            return _plain(self.text)
        values = [_plain(cell) for cell in cells(self.text)[0]]
        names = [_plain(cell) for cell in cells(self.header)[0]] + [""] * len(values)
        named = (
            f"{name}: {value}" if name else value for name, value in zip(names, values, strict=False) if value
        )
        return "; ".join(named).rstrip(".") + "."


@lru_cache(maxsize=8)
def sentences(text: str) -> tuple[Sentence, ...]:
    return tuple(_read(text))


def _read(text: str) -> Iterator[Sentence]:
    """Yields the sentences of a text, while it keeps track of the headings that are open."""
    blocks = list(spans_by_block(text))
    layout = parse(text).layout
    open_titles: list[_Title] = []
    count = 0
    for number, (block, spans) in enumerate(blocks):
        kind = _KINDS.get(block.kind, "text")
        opens_list = any(
            _KINDS.get(following.kind) == "item" for following, _ in blocks[number + 1 : number + 2]
        )
        level = _level(block, opens_list=opens_list)
        if kind in ("heading", "text"):
            open_titles = [title for title in open_titles if title.level < (level or _LIST_LEVEL)]
        titles = tuple(title.text for title in open_titles)
        above = tuple(title.sentence for title in open_titles)
        for span in spans:
            header = text[slice(*spans[0])] if kind == "row" and span != spans[0] else ""
            words = layout.words(text, span) if layout else ""
            yield Sentence(text[slice(*span)], kind, number, titles, span, above, header, words)
        if spans and level:
            open_titles.append(_Title(block.text, level, count))
        count += len(spans)


def _level(block: TextBlock, *, opens_list: bool) -> int:
    """Returns the level of a heading, or of a short line that serves as one. It is 0 for any other block."""
    if block.kind != "text":
        return block.level
    if len(block.text) > _LONGEST_TITLE or "\n" in block.text or block.text.endswith((".", "!", "?", "。")):
        return 0
    if _OPENS_A_RELEASE.match(block.text):
        return _RELEASE_LEVEL
    return _LIST_LEVEL if opens_list else 0


def _plain(text: str) -> str:
    """Returns a text on one line, without Markdown's marks."""
    lines = (line.lstrip("> \t") for line in words_only(text).splitlines())
    words = " ".join(lines).replace("`", "").replace("**", "").split()
    return " ".join(word.strip("*") or word for word in words)
