"""Finds what an edit did to subtitles, a catalogue or LaTeX besides changing the words."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from redraft.core.effects import Edit, Effect
from redraft.core.versions import Span
from redraft.text.align import align
from redraft.text.document.formats import Format, layout_of
from redraft.text.document.formats.layout import FormatEntry, FormatLayout

# A lost line of times upsets all that follows, and a few of the consequences are enough.
_MOST_TOLD = 10


def broken_format(old: str, new: str, form: Format) -> Iterator[Effect]:
    """Yields an effect for each fault of syntax that the original does not have. No reader can clear one."""
    before, after = (layout_of(text, form).faults for text in (old, new))
    if len(after) > len(before):
        for fault in list(Counter(after) - Counter(before))[:_MOST_TOLD]:
            yield Effect(kind="lost", where=f"the syntax ({fault})", detail=fault, firm=True)


def altered_entries(old: str, new: str, form: Format) -> Iterator[Effect]:
    """Yields an effect for each cue or message that came, went, or lost its own words or marks."""
    entries = _Entries(old, new, form)
    yield from entries.frames()
    for was, now in entries.pairs:
        yield from entries.slots(was, now)
    yield from entries.moved_words()


class _Entries:
    """Pairs the cues or messages of two versions by all that they have besides their words."""

    def __init__(self, old: str, new: str, form: Format) -> None:
        self._old, self._new = old, new
        self._before, self._after = layout_of(old, form), layout_of(new, form)
        self.pairs: list[tuple[FormatEntry, FormatEntry]] = []
        self._unpaired: list[tuple[FormatEntry | None, FormatEntry | None]] = []
        before, after = self._before.entries, self._after.entries
        # The hint makes rapidfuzz search near the diagonal first, which is close to linear.
        for step in Levenshtein.opcodes([e.frame for e in before], [e.frame for e in after], score_hint=8):
            went, came = before[step.src_start : step.src_end], after[step.dest_start : step.dest_end]
            if step.tag in ("equal", "replace"):
                self.pairs += zip(went, came, strict=True)
            else:
                self._unpaired += [*((entry, None) for entry in went), *((None, entry) for entry in came)]

    def frames(self) -> Iterator[Effect]:
        """Yields an effect for each entry that was dropped, added, or changed outside its words."""
        for went, came in self._unpaired:
            if went:
                yield _lost(went, "was dropped", self._old[slice(*went.head)], "")
            elif came:
                yield _lost(came, "was added", "", self._new[slice(*came.head)])
        for was, now in self.pairs:
            if was.frame == now.frame:
                continue
            before, after = self._old[slice(*was.head)], self._new[slice(*now.head)]
            effect = _lost(was, "was changed outside its words", before, after)
            # Where entries came or went, this one may not be what became of the other.
            if not self._unpaired and len(was.slots) == len(now.slots):
                effect = effect._with(undo=(Edit(start=now.head[0], end=now.head[1], text=before),))
            yield effect

    def slots(self, was: FormatEntry, now: FormatEntry) -> Iterator[Effect]:
        """Yields an effect for each stretch of an entry's words that was emptied or has other marks."""
        for old_span, new_span in zip(was.slots, now.slots, strict=False):
            before, after = self._old[slice(*old_span)], self._new[slice(*new_span)]
            if before == after:
                continue
            how = self._altered_marks(was, old_span, new_span) if after else "has lost its words"
            if how:
                undo = Edit(start=new_span[0], end=new_span[1], text=before)
                yield _lost(was, how, before, after)._with(undo=(undo,))

    def moved_words(self) -> Iterator[Effect]:
        """Yields an effect for each sentence that now stands, recognisably, in another entry alone."""
        if self._unpaired:
            return
        alignment = align(self._old, self._new)
        for link in alignment.links:
            if link.loose or not (link.old and link.new):
                continue
            homes = {_entry_at(self._before, alignment.old[number].span) for number in link.old}
            places = {_entry_at(self._after, alignment.new[number].span) for number in link.new}
            if homes.isdisjoint(places) and all(map(self._has_changed, homes | places)):
                home, place = self._before.entries[min(homes)], self._after.entries[min(places)]
                before, after = alignment.texts(link)
                if before == after or self._was_translated(place):
                    yield _lost(home, f"has given its words to {place.name}", before, after)

    def _was_translated(self, entry: FormatEntry) -> bool:
        """Tells whether a new entry already had words in the old text.

        A translation that is new may well resemble another.
        """
        was = self.pairs[_entry_at(self._after, entry.head)][0]
        return any(start < end for start, end in was.slots)

    def _has_changed(self, number: int) -> bool:
        """Tells whether the words of the entry with this number differ between the two versions."""
        was, now = self.pairs[number]
        return [self._old[slice(*span)] for span in was.slots] != [self._new[slice(*s)] for s in now.slots]

    def _altered_marks(self, entry: FormatEntry, old_span: Span, new_span: Span) -> str:
        """Says how the tags and placeholders among an entry's words changed, or nothing if they did not.

        A translation has the marks that it had, or else those of what it translates.
        """
        spans = (old_span, *entry.originals) if old_span[0] < old_span[1] else entry.originals
        allowed = [_marks(self._old, self._before, span) for span in spans]
        found = _marks(self._new, self._after, new_span)
        if not allowed or found in allowed:
            return ""
        went, came = (" ".join(marks.elements()) for marks in (allowed[0] - found, found - allowed[0]))
        if went and came:
            return f"has {came} in the place of {went}"
        return f"has lost {went}" if went else f"has gained {came}"


def _marks(text: str, layout: FormatLayout, span: Span) -> Counter[str]:
    """Counts the tags, placeholders and escapes within a span.

    An escaped quotation mark is punctuation, which an edit may change.
    """
    written = (text[mark.start : mark.end] for mark in layout.marks_in(span) if mark.kind != "joint")
    return Counter(mark for mark in written if mark not in ('\\"', "\\'"))


def _entry_at(layout: FormatLayout, span: Span) -> int:
    """Returns the number of the entry in which a span starts."""
    return max(bisect_right(layout.entries, span[0], key=lambda entry: entry.head[0]) - 1, 0)


def _lost(entry: FormatEntry, how: str, before: str, after: str) -> Effect:
    """Returns the effect for an entry that was harmed in the way that `how` words."""
    return Effect(kind="lost", where=entry.name, detail=f"{entry.name} {how}", before=before, after=after)
