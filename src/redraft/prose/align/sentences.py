"""The sentences of a text, each with its place, its kind and the headings that it stands under."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from redraft.core.record import Span
from redraft.document.counting import spans_by_block
from redraft.document.inline import words_only
from redraft.document.parse import Block, parse
from redraft.document.protected import cells
from redraft.prose.align.passage import Passage

_KINDS = {"heading": "heading", "table": "row", "bullet": "item", "numbered": "item", "subitem": "item"}


@dataclass(frozen=True, eq=False)
class Sentence(Passage):
    """Its kind is "text", "heading", "item" or "row"."""

    span: Span = (0, 0)
    above: tuple[int, ...] = ()
    """The numbers of the sentences that are its headings."""
    lead: str = ""
    """The sentence, ending in a colon, that leads into its list or table."""
    header: str = ""
    """The first row of its table, unless it is that row."""
    words: str = ""
    """In subtitles, a catalogue or LaTeX, its text without that format's markup."""

    @property
    def is_header(self) -> bool:
        return self.kind == "row" and not self.header

    @cached_property
    def statement(self) -> str:
        """Its words on one line, without markup. A row names the column of each cell."""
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
    open_headings: list[tuple[Block, int]] = []
    count, lead, layout = 0, "", parse(text).layout
    for number, (block, spans) in enumerate(spans_by_block(text)):
        kind = _KINDS.get(block.kind, "text")
        if kind == "heading":
            open_headings = [heading for heading in open_headings if heading[0].level < block.level]
        if kind in ("heading", "text"):
            lead = ""
        titles = tuple(heading.text for heading, _ in open_headings)
        above = tuple(place for _, place in open_headings)
        for span in spans:
            header = text[slice(*spans[0])] if kind == "row" and span != spans[0] else ""
            words = layout.words(text, span) if layout else ""
            yield Sentence(text[slice(*span)], kind, number, titles, span, above, lead, header, words)
        if spans and kind == "heading":
            open_headings.append((block, count))
        if spans and kind == "text" and block.text.endswith((":", "：")):
            lead = _plain(text[slice(*spans[-1])])
        count += len(spans)


def _plain(text: str) -> str:
    lines = (line.lstrip("> \t") for line in words_only(text).splitlines())
    words = " ".join(lines).replace("`", "").replace("**", "").split()
    return " ".join(word.strip("*") or word for word in words)
