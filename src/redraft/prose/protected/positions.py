"""Where a block of the original belongs in the new version, and which of its sections are gone."""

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
    def versions(self) -> Alignment:
        return align(self.old.text, self.new.text)

    def insertion(self, span: Span) -> Edit:
        """Puts whole blocks of the original back, after what became of the nearest thing before them."""
        old, (start, end) = self.old.text, span
        at = bisect_left(self._anchors, (start, 0))
        if not at:
            place = self.new.blocks[0].span[0] if self.new.blocks else len(self.new.text)
            return Edit(start=place, end=place, text=old[start:end].rstrip() + "\n\n")
        place = _block_at(self.new.blocks, self._anchors[at - 1][1]).span[1]
        gap = old[len(old[:start].rstrip()) : start]
        return Edit(start=place, end=place, text=gap + old[start:end].rstrip())

    def lost_sections(self) -> Iterator[tuple[Section, Span]]:
        """Each with what is gone of it: all, or all but its heading."""
        titles = Counter(section.title for section in self.new.sections)
        deficit = len(self.old.sections) - len(self.new.sections)
        empty = Counter(section.title for section in self.new.sections if not _body(self.new, section))
        empty -= Counter(section.title for section in self.old.sections if not _body(self.old, section))
        had = Counter(section.title for section in self.old.sections)
        untraced = []
        for section in self.old.sections:
            body = _body(self.old, section)
            if body and empty[section.title] and not self._surviving(body):
                empty[section.title] -= 1
                yield section, (body[0].span[0], body[-1].span[1])
            elif body and deficit > 0 and had[section.title] > titles[section.title]:
                untraced.append((self._surviving(body), section))
        untraced = [entry for entry in untraced if entry[0] < _REMNANT]
        # When all was reworded, no more sections are gone than headings are.
        untraced.sort(key=lambda entry: (entry[0], -entry[1].span[0]))
        yield from (
            (section, section.span) for _, section in sorted(untraced[:deficit], key=lambda e: e[1].span)
        )

    def _surviving(self, body: list[TextBlock]) -> float:
        """The share of these blocks that has a counterpart."""
        first, last = (bisect_left(self._traced, (edge, 0)) for edge in (body[0].span[0], body[-1].span[1]))
        return sum(end - start for start, end in self._traced[first:last]) / max(
            sum(len(b.text) for b in body), 1
        )

    @cached_property
    def _traced(self) -> list[Span]:
        links = (link for link in self.versions.links if link.new)
        firm = (link for link in links if not link.loose or len(link.old) <= len(link.new))
        sentences = (self.versions.old[number].span for link in firm for number in link.old)
        return sorted([*sentences, *(old.span for old, _ in self._same_blocks)])

    @cached_property
    def _same_blocks(self) -> list[tuple[TextBlock, TextBlock]]:
        """Those that are not prose, and that stand once in each version."""
        old, new = ([b for b in each.blocks if b.kind in NOT_PROSE] for each in (self.old, self.new))
        counts, places = Counter(block.text for block in old), {block.text: block for block in new}
        return [(b, places[b.text]) for b in old if counts[b.text] == 1 and b.text in places]

    @cached_property
    def _anchors(self) -> list[tuple[int, int]]:
        """Places in the original, each with its place in the new version."""
        old, new = self.versions.old, self.versions.new
        links = (link for link in self.versions.links if link.new)
        sentences = (
            (old[number].span[0], new[link.new[-1]].span[0]) for link in links for number in link.old
        )
        return sorted([*sentences, *((was.start, now.start) for was, now in self._same_blocks)])


def _block_at(blocks: tuple[TextBlock, ...], place: int) -> TextBlock:
    return blocks[max(bisect_right(blocks, place, key=lambda block: block.span[0]) - 1, 0)]


def _body(document: ParsedText, section: Section) -> list[TextBlock]:
    first, last = (bisect_left(document.blocks, edge, key=lambda b: b.span[0]) for edge in section.span)
    return [block for block in document.blocks[first + 1 : last] if block.kind != "definition"]
