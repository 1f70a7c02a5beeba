"""The changes between two texts, cut so that each can be taken or left alone: by sentence, or by hunk."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from redraft.core.effects import Effect
from redraft.core.errors import UsageError
from redraft.core.versions import Span
from redraft.report import diff
from redraft.report.effects import listed
from redraft.text.align import Alignment, align, in_order
from redraft.text.document import counting

_CONTEXT_LINES = 2


@dataclass(frozen=True)
class OfferedChange:
    number: int
    """The changes are numbered from 1."""
    old: Span
    new: Span
    rows: Sequence[diff.DiffRow]
    effects: tuple[Effect, ...] = ()
    """The checks trace these effects to it."""

    @property
    def harms(self) -> bool:
        return any(effect.is_harm for effect in self.effects)


class Offer:
    """An offer holds the changes from one text to another, of which a user may take any."""

    def __init__(self, before: str, after: str, language: str | None, effects: Sequence[Effect] = ()) -> None:
        self.before, self.after, self.language = before, after, language
        self._effects = listed(effects)
        # How a text ends is no change to choose.
        self._after = after.rstrip() + before[len(before.rstrip()) :]

    @cached_property
    def changes(self) -> list[OfferedChange]:
        """Cuts the difference into changes, and gives each the effects that it caused."""
        old, new = self._units(self.before), self._units(self._after)
        starts, new_starts = ([0, *accumulate(map(len, units))] for units in (old, new))
        if self.language:
            hunks = [hunk for hunk in diff.align(old, new) if not hunk.same]
        else:
            cuts = _cuts(align(self.before, self._after), starts, new_starts)
            hunks = list(_changed_between(cuts, old, new))
        found = []
        for index, hunk in enumerate(hunks):
            was = starts[hunk.old.start], starts[hunk.old.stop]
            now = new_starts[hunk.new.start], new_starts[hunk.new.stop]
            texts = self.before[slice(*was)], self._after[slice(*now)]
            rows = _lines(hunks, index, old, new) if self.language else diff.compare(*texts, None)
            found.append(OfferedChange(index + 1, was, now, rows))
        for effect in self._effects:
            for change in self._behind(effect, found):
                found[change.number - 1] = replace(change, effects=(*change.effects, effect))
        return found

    def _behind(self, effect: Effect, changes: list[OfferedChange]) -> list[OfferedChange]:
        """Finds the changes behind an effect: on its lines or sentences, or else where its undoing falls."""
        if self.language:
            near = [change for change in changes if _is_on_lines(effect, change)]
        else:
            near = [change for change in changes if _is_in_sentences(effect, *self.texts(change))]
        undone = (c for c in changes if any(e.start <= c.new[1] and c.new[0] <= e.end for e in effect.undo))
        return near or list(undone)

    def texts(self, change: OfferedChange) -> tuple[str, str]:
        return self.before[slice(*change.old)], self._after[slice(*change.new)]

    def with_only(self, taken: Collection[int]) -> str:
        """Returns the earlier text with only the changes of these numbers made."""
        count, wanted = len(self.changes), set(taken)
        if unknown := sorted(wanted - set(range(1, count + 1))):
            remedy = f"They are numbered from 1 to {count}." if count else "The two texts are the same."
            raise UsageError(f"There is no change {unknown[0]}. {remedy}")
        if count and len(wanted) == count:
            return self.after
        pieces, at = [], 0
        for change in (change for change in self.changes if change.number in wanted):
            pieces += [self.before[at : change.old[0]], self._after[slice(*change.new)]]
            at = change.old[1]
        return "".join(pieces) + self.before[at:]

    def _units(self, text: str) -> list[str]:
        """Cuts code into lines and prose into sentences, each with the space after it."""
        if self.language:
            cuts = {found.end() for found in re.finditer("\n", text)}
        else:
            ends = {end for _, end in counting.sentence_spans(text)}
            gaps = re.finditer(r"\s+", text)
            cuts = {gap.end() for gap in gaps if gap.start() in ends or gap[0].count("\n") > 1}
            cuts |= {end for end in ends if not text[end : end + 1].isspace() and not text[end - 1].isascii()}
        return [text[start:end] for start, end in pairwise(sorted({0, *cuts, len(text)}))]


def _cuts(alignment: Alignment, starts: list[int], new_starts: list[int]) -> Iterator[tuple[int, int]]:
    """Yields the units, in both texts, at which each group of sentences in order starts and ends."""
    for link in in_order(alignment.links):
        yield (
            bisect_right(starts, alignment.old[link.old[0]].span[0]) - 1,
            bisect_right(new_starts, alignment.new[link.new[0]].span[0]) - 1,
        )
        yield (
            bisect_left(starts, alignment.old[link.old[-1]].span[1]),
            bisect_left(new_starts, alignment.new[link.new[-1]].span[1]),
        )


def _changed_between(
    cuts: Iterator[tuple[int, int]], old: list[str], new: list[str]
) -> Iterator[diff.Opcode]:
    """Yields what differs from one cut to the next, without unchanged units such as code blocks."""
    sound = [(0, 0)]
    for i, j in cuts:
        if not (sound[-1][0] <= i < len(old) and sound[-1][1] <= j < len(new)):
            continue
        # Where the two sides are spaced differently, taking one part alone would join or split a paragraph.
        if not (i and j) or _space(old[i - 1]) == _space(new[j - 1]):
            sound.append((i, j))
    for (i, j), (k, m) in pairwise([*sound, (len(old), len(new))]):
        for same, was, now in diff.align(old[i:k], new[j:m]):
            if not same:
                yield diff.Opcode(
                    False, range(i + was.start, i + was.stop), range(j + now.start, j + now.stop)
                )


def _space(unit: str) -> int:
    """Returns 2 if a paragraph ends after this unit, 1 if a line does, and otherwise 0."""
    return min(unit[len(unit.rstrip()) :].count("\n"), 2)


def _lines(hunks: list[diff.Opcode], index: int, old: list[str], new: list[str]) -> list[diff.DiffRow]:
    """Returns the rows of one hunk of code, with a few of the unchanged lines around it."""
    hunk = hunks[index]
    above = min(_CONTEXT_LINES, hunk.old.start - (hunks[index - 1].old.stop if index else 0))
    following = hunks[index + 1].old.start if index + 1 < len(hunks) else len(old)
    below = min(_CONTEXT_LINES, following - hunk.old.stop)
    i, j = hunk.old.start - above, hunk.new.start - above
    texts = "".join(old[i : hunk.old.stop + below]), "".join(new[j : hunk.new.stop + below])
    return [
        replace(
            row,
            old_number=row.old_number and row.old_number + i,
            new_number=row.new_number and row.new_number + j,
        )
        for row in diff.compare(*texts, "code")
    ]


def _is_on_lines(effect: Effect, change: OfferedChange) -> bool:
    """Says whether a change touches an effect's lines, which for something removed are the old text's."""
    rows = [row for row in change.rows if row.changed]
    removed = effect.kind == "lost" or not any(row.new_number for row in rows)
    return any((row.old_number if removed else row.new_number) in effect.lines for row in rows)


def _is_in_sentences(effect: Effect, old: str, new: str) -> bool:
    """Says whether the sentences that an effect quotes overlap the old and new text of a change."""
    pairs = [(effect.before, old), (effect.after, new)]
    flat = [(" ".join(quoted.split()), " ".join(text.split())) for quoted, text in pairs if quoted.strip()]
    return bool(flat) and all(text and (quoted in text or text in quoted) for quoted, text in flat)
