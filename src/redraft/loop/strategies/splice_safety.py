"""Tells where a program may put a part of the original back into prose, which is only where the layout has
stayed.
"""

from functools import cached_property

from rapidfuzz import fuzz

from redraft.core.effects import Edit, Effect, undone
from redraft.core.versions import Version
from redraft.text.align import Alignment, Link, align
from redraft.text.document.parse import parse
from redraft.text.document.protected import cells

# A paragraph of one sentence pairs with any other, so in a restructured text the two must also be this alike.
_ALIKE = 70

_Shape = list[tuple[str, int]]


class SpliceChecker:
    def __init__(self, original: Version, candidate: Version) -> None:
        self._old, self._new, self._offset = original.text, candidate.text, 0
        if candidate.passage is not None:
            self._old = original.text[slice(*original.passages[candidate.passage])]
            self._new = candidate.text[slice(*candidate.passages[candidate.passage])]
            self._offset = candidate.passages[candidate.passage][0]

    def allows(self, effect: Effect) -> bool:
        """Tells whether undoing an effect would leave the revision's layout and its other
        sentences in order.
        """
        edits = effect.shifted(-self._offset).undo
        same_shape = _shape(undone(self._new, edits)) == _shape(self._new)
        # A whole block may come back only if the revision did no more to the layout than leave blocks out.
        may_reshape = self._keeps_layout and all(edit.start == edit.end for edit in edits)
        return (same_shape or may_reshape) and all(self._fits(edit) for edit in edits)

    def _fits(self, edit: Edit) -> bool:
        """Tells whether every sentence that an edit touches or brings back lies in a paragraph that pairs."""
        alignment = self._alignment
        if edit.start == edit.end:
            dropped = [link for link in alignment.links if not link.new]
            links = [link for link in dropped if alignment.texts(link)[0] in edit.text]
        else:
            spans = [sentence.span for sentence in alignment.new]
            touched = [at for at, (start, end) in enumerate(spans) if start < edit.end and edit.start < end]
            links = list(dict.fromkeys(alignment.of_new[at] for at in touched))
        return all(self._pairs(link) for link in links)

    def _pairs(self, link: Link) -> bool:
        """Tells whether the paragraph of this link pairs with one of the original, sentence for sentence."""
        alignment = self._alignment
        if len(link.old) > 1 or len(link.new) > 1 or not alignment.is_sentence_for_sentence(link):
            return False
        if link.old and link.new and alignment.old[link.old[0]].kind != alignment.new[link.new[0]].kind:
            return False
        if self._has_paired_neighbour(link):
            return True
        if not link.old:
            # It stands in a paragraph that is all new.
            return False
        return self._keeps_layout or (bool(link.new) and fuzz.ratio(*alignment.texts(link)) >= _ALIKE)

    def _has_paired_neighbour(self, link: Link) -> bool:
        """Tells whether another sentence of this link's paragraph surely pairs with one of the other text."""
        alignment = self._alignment
        side, links = (alignment.new, alignment.of_new) if link.new else (alignment.old, alignment.of_old)
        block = side[(link.new or link.old)[0]].block
        others = (links[at] for at, sentence in enumerate(side) if sentence.block == block)
        return any(other != link and other.old and other.new and not other.loose for other in others)

    @cached_property
    def _keeps_layout(self) -> bool:
        """Tells whether the revision's blocks are the original's, in order, though some may be left out."""
        original = iter(_shape(self._old))
        return all(block in original for block in _shape(self._new))

    @cached_property
    def _alignment(self) -> Alignment:
        return align(self._old, self._new)


def _shape(text: str) -> _Shape:
    """Returns the kind of each block, with the level of a heading or the width of a table."""
    return [
        (block.kind, len(cells(block.text)[0]) if block.kind == "table" else block.level)
        for block in parse(text).blocks
    ]
