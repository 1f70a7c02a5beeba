"""The words that changed in one paragraph or cell, tracked in the formatting of their neighbours."""

import itertools
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from redraft.files.documents.word.markup import EQUATIONS, Element, W
from redraft.files.documents.word.reading import TextStretch
from redraft.files.documents.word.tracker import Tracker, run_of
from redraft.files.documents.word.units import Allows, Unit, Units, paragraph_of

# Raised marks stand alone, and so does each character of the scripts that are written without spaces.
_LETTER = r"[^\W²³¹\u2070-\u209f\u3040-\u30ff\u3400-\u9fff]"
_TOKEN = rf"{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|[\s\S]"
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})([^\s*](?:[^*\n]*[^\s*])?)\1(?![\w*])")
_LONG = 2000


class _Insertion(NamedTuple):
    """This is where new words go. With no character to stand beside, they go at the end of the paragraph."""

    model: TextStretch | None = None
    """This is the character whose look they take."""
    beside: TextStretch | None = None
    after: bool = True


class WordingEditor:
    """This tracks changes to the words of a paragraph, and notes those that a field or control forbids."""

    def __init__(self, tracker: Tracker, units: Units) -> None:
        self._tracker, self._units = tracker, units
        self.left: list[Unit] = []
        """These are the units that the text has changed, and that were left alone. One may be listed twice.
        """
        self.retyped: list[Unit] = []
        """These are the units in whose place other words were typed."""

    def reword(self, paragraph: Element, pieces: Sequence[TextStretch], text: str) -> None:
        """Tracks the changes of words that turn these pieces into `text`. `paragraph` takes what is added
        last.
        """
        chars = [char for piece in pieces for char in _chars(piece)]
        # Asterisks that the writer typed are text; those that a model added are Markdown.
        stress = [0] * len(text)
        if not _EMPHASIS.search("".join(piece.text for piece in pieces)):
            text, stress = _without_emphasis(text)
        old, new = _old_tokens(chars), _new_tokens(text, pieces)
        starts = [0, *itertools.accumulate(map(len, new))]
        stressed = ["*" * stress[start] + token for start, token in zip(starts, new, strict=False)]
        usual = usual_look(pieces)
        words = ["".join(char.text for char in token) for token in old]
        for i, i_end, j, j_end in _changes(words, stressed, [self._closed(token) for token in old]):
            gone = [char for token in old[i:i_end] for char in token]
            before = old[i - 1][-1] if i else None
            following = old[i_end][0] if i_end < len(old) else None
            place = self._place(gone, before, following, new[j]) if j < j_end else None
            if obstacles := self._obstacles(paragraph, gone, place):
                self.left += obstacles
                continue
            for char in gone:
                self._tracker.delete(char)
            if place:
                self.retyped += self._closed(gone)
                look = _look(place.model) if place.model and place.model.is_plain else usual
                span = slice(starts[j], starts[j_end])
                self._insert(paragraph, list(_runs(text[span], stress[span], look)), place)

    def _closed(self, chars: Sequence[TextStretch]) -> list[Unit]:
        """Lists the units, of those that these characters lie in, whose words cannot be edited in place."""
        return list(dict.fromkeys(unit for char in chars if (unit := self._units.closed(char.node))))

    def _obstacles(self, paragraph: Element, gone: list[TextStretch], place: _Insertion | None) -> list[Unit]:
        """Lists the units that do not allow these characters to go, or new words to be put in this place."""
        needed = Allows.REPLACING if place else Allows.DELETING
        found = [unit for unit in self._closed(gone) if unit.allows > needed]
        if place and not found:
            around = self._units.closed(place.beside.node if place.beside else paragraph)
            # New words can step out of a unit within their paragraph, but not out of one around it.
            if around and around.paragraphs:
                return [around]
        return found

    def _place(
        self, gone: list[TextStretch], before: TextStretch | None, following: TextStretch | None, first: str
    ) -> _Insertion:
        """Chooses where new words go and whose formatting they take, given what they replace and stand
        between.
        """
        if replaced := list(filter(_is_text, gone)):
            free = [char for char in replaced if not self._units.closed(char.node)] or replaced
            model = next((char for char in free if not char.text.isspace()), free[0])
            return _Insertion(model, [char for char in free if self._home(char) == self._home(model)][-1])
        if following is None and not first.isalnum() and not _ends_in_space(before):
            # At the very end, so as to stay out of a link and to follow a footnote's mark.
            return _Insertion()
        sides = (
            [(following, False), (before, True)] if first.isspace() else [(before, True), (following, False)]
        )
        usable = [(char, after) for char, after in sides if char and _is_text(char)]
        if not usable:
            return _Insertion()
        char, after = min(usable, key=lambda side: (bool(self._units.of(side[0].node)), *_oddness(side[0])))
        return _Insertion(char, char, after)

    def _home(self, char: TextStretch) -> tuple[Element, Unit | None]:
        return _holder(char), self._units.of(char.node)

    def _insert(self, paragraph: Element, runs: list[Element], place: _Insertion) -> None:
        """Inserts runs as a tracked change, outside any unit whose words cannot be edited."""
        tracker = self._tracker
        if place.beside is None:
            paragraph.append(tracker.mark("ins", *runs))
        elif not (unit := self._units.closed(place.beside.node)):
            tracker.insert(runs, place.beside, after=place.after)
        elif unit.frame is None:
            tracker.insert(runs, TextStretch("", unit.nodes[-1 if place.after else 0]), after=place.after)
        elif unit.frame.getparent().tag == f"{W}r":
            tracker.insert(runs, TextStretch("", unit.frame), after=place.after)
        elif place.after:
            unit.frame.addnext(tracker.mark("ins", *runs))
        else:
            unit.frame.addprevious(tracker.mark("ins", *runs))


def new_runs(text: str, look: Element) -> list[Element]:
    return list(_runs(*_without_emphasis(text), look))


def usual_look(pieces: Sequence[TextStretch]) -> Element:
    """Returns the run properties of the longest stretch of ordinary text."""
    plain = [piece for piece in pieces if piece.is_plain and _holder(piece).tag != f"{W}hyperlink"]
    return _look(max(plain, key=lambda piece: len(piece.text))) if plain else None


def unstressed(text: str) -> str:
    """Removes Markdown's asterisks of emphasis from a text."""
    return _EMPHASIS.sub(r"\2", text)


def _chars(piece: TextStretch) -> list[TextStretch]:
    """Cuts a piece into single characters. An equation stays whole."""
    if _is_equation(piece):
        return [piece]
    return [piece._replace(text=char, start=at) for at, char in enumerate(piece.text, piece.start)]


def _is_equation(piece: TextStretch) -> bool:
    return piece.node is not None and piece.node.tag in EQUATIONS


def _old_tokens(chars: list[TextStretch]) -> list[list[TextStretch]]:
    """Groups a paragraph's characters into words and marks."""
    outline = "".join("\0" if _is_equation(char) else char.text for char in chars)
    return [chars[slice(*found.span())] for found in re.finditer(_TOKEN, outline)]


def _new_tokens(text: str, pieces: Sequence[TextStretch]) -> list[str]:
    """Cuts a new text into words and marks. An equation is one word, since it is kept or replaced whole."""
    equations = sorted((piece.text for piece in pieces if _is_equation(piece)), key=len, reverse=True)
    return re.findall("".join(rf"{re.escape(whole)}(?!\w)|" for whole in equations) + _TOKEN, text)


def _changes(old: list[str], new: list[str], units: list[list[Unit]]) -> list[tuple[int, int, int, int]]:
    """Finds the ranges of old and new words that differ. `units` are those that each old word lies in.

    Changes with only a space between them are one, which is easier to review.
    """
    blocks = SequenceMatcher(None, old, new, len(new) > _LONG).get_matching_blocks()
    kept = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    while broken := _in_broken_units(kept, units):
        kept = {i: j for i, j in kept.items() if i not in broken}
    changes: list[tuple[int, int, int, int]] = []
    for (i, j), (i_end, j_end) in itertools.pairwise([(-1, -1), *kept.items(), (len(old), len(new))]):
        i, j = i + 1, j + 1
        if (i, j) == (i_end, j_end):
            continue
        if changes and old[changes[-1][1] : i] == [" "]:
            earlier = changes[-1]
            # A change to a unit may be refused, and must not take its neighbour with it.
            if not any(unit.allows > Allows.REPLACING for own in units[earlier[0] : i_end] for unit in own):
                i, _, j, _ = changes.pop()
        changes.append((i, i_end, j, j_end))
    return changes


def _in_broken_units(kept: dict[int, int], units: list[list[Unit]]) -> set[int]:
    """Finds the words that would be kept of a unit which loses other words, or gets new ones in its midst."""
    broken: set[Unit] = set()
    for i, own in enumerate(units):
        if i not in kept:
            broken.update(own)
        elif i - 1 in kept and kept[i - 1] + 1 != kept[i]:
            broken.update(unit for unit in own if unit in units[i - 1])
    return {i for i in kept if not broken.isdisjoint(units[i])}


def _ends_in_space(char: TextStretch | None) -> bool:
    """Says whether the character's paragraph ends in a space, which was not read."""
    paragraph = paragraph_of(char.node) if char and _is_text(char) else None
    if paragraph is None:
        return False
    last = paragraph.xpath("(w:r/w:t | */w:r/w:t)[last()]")
    return bool(last) and (last[0].text or "")[-1:].isspace()


def _is_text(char: TextStretch) -> bool:
    return char.node is not None and char.node.tag != f"{W}p"


def _oddness(char: TextStretch) -> tuple[bool, bool, int]:
    """Ranks how far a character is from ordinary text, by its holder, its font and its formatting."""
    look = _look(char) if char.is_plain else None
    return _holder(char).tag != f"{W}p", not char.is_plain, 0 if look is None else len(look)


def _holder(char: TextStretch) -> Element:
    """Returns the paragraph, link or field that a character's run is in."""
    return char.node.getparent() if _is_equation(char) else char.node.getparent().getparent()


def _look(char: TextStretch) -> Element:
    return char.node.getparent().find(f"{W}rPr")


def _without_emphasis(text: str) -> tuple[str, list[int]]:
    """Returns the bare text, and for each character the number of asterisks that it stood between."""
    parts = _EMPHASIS.split(text)
    stress = [0] * len(parts[0])
    for marks, inside, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        stress += [len(marks)] * len(inside) + [0] * len(rest)
    return unstressed(text), stress


def _runs(text: str, stress: list[int], look: Element) -> Iterator[Element]:
    """Makes runs of a text, in bold or italic where `stress` gives it two asterisks or one."""
    for marks, group in itertools.groupby(zip(text, stress, strict=True), key=lambda char: char[1]):
        run = run_of("".join(char for char, _ in group), look)
        if marks >= 2:
            run.get_or_add_rPr().get_or_add_b().val = True
        if marks % 2:
            run.get_or_add_rPr().get_or_add_i().val = True
        yield run
