"""Finds where a block of the original belongs in the new version, and which of its sections are gone."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from redraft.core.effects import Edit
from redraft.core.versions import Span
from redraft.text.align import Alignment, align
from redraft.text.document.parse import NOT_PROSE, ParsedText, Section, TextBlock, parse

_REMNANT = 1 / 3


class BlockPositions:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = parse(old), parse(new)

    @cached_property
    def alignment(self) -> Alignment:
        return align(self.old.text, self.new.text)

    def insertion(self, span: Span) -> Edit:
        """Returns the edit that puts whole blocks of the original back, after what became of the text before
        them.
        """
        old, (start, end) = self.old.text, span
        at = bisect_left(self._anchors, (start, 0))
        if not at:
            place = self.new.blocks[0].span[0] if self.new.blocks else len(self.new.text)
            return Edit(start=place, end=place, text=old[start:end].rstrip() + "\n\n")
        place = _block_at(self.new.blocks, self._anchors[at - 1][1]).span[1]
        gap = old[len(old[:start].rstrip()) : start]
        return Edit(start=place, end=place, text=gap + old[start:end].rstrip())

    def lost_sections(self) -> Iterator[tuple[Section, Span]]:
        """Yields each lost section with the span that is gone: all of it, or all but its heading."""
        had = Counter(section.title for section in self.old.sections)
        has = Counter(section.title for section in self.new.sections)
        emptied = _empty_sections(self.new) - _empty_sections(self.old)
        fewer = len(self.old.sections) - len(self.new.sections)
        suspects: dict[Section, float] = {}
        for section in self.old.sections:
            body = _body(self.old, section)
            if not body:
                continue
            if emptied[section.title] and not self._surviving(body):
                emptied[section.title] -= 1
                yield section, (body[0].span[0], body[-1].span[1])
            elif fewer > 0 and had[section.title] > has[section.title]:
                suspects[section] = self._surviving(body)
        # When all was reworded, no more sections are gone than headings are.
        likeliest = sorted(suspects, key=lambda section: (suspects[section], -section.span[0]))[:fewer]
        for section in suspects:
            if section in likeliest and suspects[section] < _REMNANT:
                yield section, section.span

    def _surviving(self, body: list[TextBlock]) -> float:
        """Returns the share of these old blocks, by length, that has a counterpart in the new text."""
        first = bisect_left(self._traced, (body[0].span[0], 0))
        last = bisect_left(self._traced, (body[-1].span[1], 0))
        traced = sum(end - start for start, end in self._traced[first:last])
        return traced / max(sum(len(block.text) for block in body), 1)

    @cached_property
    def _traced(self) -> list[Span]:
        """Returns the spans of the old sentences and blocks that have a counterpart, in order."""
        links = (link for link in self.alignment.links if link.new)
        firm = (link for link in links if not link.loose or len(link.old) <= len(link.new))
        sentences = (self.alignment.old[number].span for link in firm for number in link.old)
        return sorted([*sentences, *(old.span for old, _ in self._same_blocks)])

    @cached_property
    def _same_blocks(self) -> list[tuple[TextBlock, TextBlock]]:
        """Returns each block that is not prose and stands unchanged in both versions, with its new place."""
        old, new = ([b for b in each.blocks if b.kind in NOT_PROSE] for each in (self.old, self.new))
        counts, places = Counter(block.text for block in old), {block.text: block for block in new}
        return [(b, places[b.text]) for b in old if counts[b.text] == 1 and b.text in places]

    @cached_property
    def _anchors(self) -> list[tuple[int, int]]:
        """Returns offsets in the original in order, each with its offset in the new version."""
        old, new = self.alignment.old, self.alignment.new
        links = (link for link in self.alignment.links if link.new)
        sentences = (
            (old[number].span[0], new[link.new[-1]].span[0]) for link in links for number in link.old
        )
        return sorted([*sentences, *((was.start, now.start) for was, now in self._same_blocks)])


def _block_at(blocks: tuple[TextBlock, ...], place: int) -> TextBlock:
    """Returns the last block that starts at or before an offset, or else the first."""
    return blocks[max(bisect_right(blocks, place, key=lambda block: block.span[0]) - 1, 0)]


def _body(document: ParsedText, section: Section) -> list[TextBlock]:
    """Returns the blocks of a section, without its heading and any definitions of links."""
    first, last = (bisect_left(document.blocks, edge, key=lambda b: b.span[0]) for edge in section.span)
    return [block for block in document.blocks[first + 1 : last] if block.kind != "definition"]


def _empty_sections(document: ParsedText) -> Counter[str]:
    """Counts the sections that have nothing under their heading, by title."""
    return Counter(section.title for section in document.sections if not _body(document, section))
