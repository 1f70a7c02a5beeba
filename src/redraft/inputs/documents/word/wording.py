"""The words that changed in one paragraph or cell, tracked in the formatting of their neighbours."""

import itertools
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from redraft.inputs.documents.word.markup import Element, W
from redraft.inputs.documents.word.reading import EQUATIONS, Piece
from redraft.inputs.documents.word.tracking import Tracker, run_of

# Raised marks stand alone, and so does each character of the scripts that are written without spaces.
_LETTER = r"[^\W²³¹\u2070-\u209f\u3040-\u30ff\u3400-\u9fff]"
_TOKEN = rf"{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|[\s\S]"
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})([^\s*](?:[^*\n]*[^\s*])?)\1(?![\w*])")
_LONG = 2000


def reword(tracker: Tracker, paragraph: Element, pieces: Sequence[Piece], text: str) -> None:
    """`paragraph` takes what is added at the end."""
    chars = [char for piece in pieces for char in _chars(piece)]
    # Asterisks that the writer typed are text; those that a model added are Markdown.
    stress = [0] * len(text)
    if not _EMPHASIS.search("".join(piece.text for piece in pieces)):
        text, stress = _without_emphasis(text)
    old, new = _old_tokens(chars), _new_tokens(text, pieces)
    starts = [0, *itertools.accumulate(map(len, new))]
    stressed = ["*" * stress[start] + token for start, token in zip(starts, new, strict=False)]
    usual = usual_look(pieces)
    for i, i_end, j, j_end in _changes(["".join(char.text for char in token) for token in old], stressed):
        gone = [char for token in old[i:i_end] for char in token]
        for char in gone:
            tracker.delete(char)
        if j == j_end:
            continue
        before, following = old[i - 1][-1] if i else None, old[i_end][0] if i_end < len(old) else None
        model, beside, after = _place(gone, before, following, new[j])
        look = _look(model) if model and model.is_plain else usual
        span = slice(starts[j], starts[j_end])
        runs = list(_runs(text[span], stress[span], look))
        if beside:
            tracker.insert(runs, beside, after=after)
        else:
            paragraph.append(tracker.mark("ins", *runs))


def new_runs(text: str, look: Element) -> list[Element]:
    return list(_runs(*_without_emphasis(text), look))


def usual_look(pieces: Sequence[Piece]) -> Element:
    """The run properties of the longest stretch of ordinary text."""
    plain = [piece for piece in pieces if piece.is_plain and _holder(piece).tag != f"{W}hyperlink"]
    return _look(max(plain, key=lambda piece: len(piece.text))) if plain else None


def unstressed(text: str) -> str:
    return _EMPHASIS.sub(r"\2", text)


def _chars(piece: Piece) -> list[Piece]:
    if _is_equation(piece):
        return [piece]
    return [piece._replace(text=char, start=at) for at, char in enumerate(piece.text, piece.start)]


def _is_equation(piece: Piece) -> bool:
    return piece.node is not None and piece.node.tag in EQUATIONS


def _old_tokens(chars: list[Piece]) -> list[list[Piece]]:
    outline = "".join("\0" if _is_equation(char) else char.text for char in chars)
    return [chars[slice(*found.span())] for found in re.finditer(_TOKEN, outline)]


def _new_tokens(text: str, pieces: Sequence[Piece]) -> list[str]:
    """An equation is one word, since it is kept or replaced whole."""
    equations = sorted((piece.text for piece in pieces if _is_equation(piece)), key=len, reverse=True)
    return re.findall("".join(rf"{re.escape(whole)}(?!\w)|" for whole in equations) + _TOKEN, text)


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Changes with only a space between them are one, which is easier to review."""
    changes: list[tuple[int, int, int, int]] = []
    for kind, i, i_end, j, j_end in SequenceMatcher(None, old, new, len(new) > _LONG).get_opcodes():
        if kind != "equal":
            if changes and old[changes[-1][1] : i] == [" "]:
                i, _, j, _ = changes.pop()
            changes.append((i, i_end, j, j_end))
    return changes


def _place(
    gone: list[Piece], before: Piece | None, following: Piece | None, first: str
) -> tuple[Piece | None, Piece | None, bool]:
    """The character whose look new words take, the one that they stand beside, and whether after it."""
    if replaced := list(filter(_is_text, gone)):
        model = next((char for char in replaced if not char.text.isspace()), replaced[0])
        return model, [char for char in replaced if _holder(char) is _holder(model)][-1], True
    if following is None and not first.isalnum():
        # At the very end, so as to stay out of a link and to follow a footnote's mark.
        return None, None, True
    sides = [(before, True), (following, False)][:: -1 if first.isspace() else 1]
    usable = [(char, char, after) for char, after in sides if char and _is_text(char)]
    return min(usable, key=lambda side: _oddness(side[0]), default=(None, None, True))


def _is_text(char: Piece) -> bool:
    return char.node is not None and char.node.tag != f"{W}p"


def _oddness(char: Piece) -> tuple[bool, bool, int]:
    look = _look(char) if char.is_plain else None
    return _holder(char).tag != f"{W}p", not char.is_plain, 0 if look is None else len(look)


def _holder(char: Piece) -> Element:
    """The paragraph, link or field that its run is in."""
    return char.node.getparent() if _is_equation(char) else char.node.getparent().getparent()


def _look(char: Piece) -> Element:
    return char.node.getparent().find(f"{W}rPr")


def _without_emphasis(text: str) -> tuple[str, list[int]]:
    """The bare text, and for each character the number of asterisks that it stood between."""
    parts = _EMPHASIS.split(text)
    stress = [0] * len(parts[0])
    for marks, inside, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        stress += [len(marks)] * len(inside) + [0] * len(rest)
    return unstressed(text), stress


def _runs(text: str, stress: list[int], look: Element) -> Iterator[Element]:
    for marks, group in itertools.groupby(zip(text, stress, strict=True), key=lambda char: char[1]):
        run = run_of("".join(char for char, _ in group), look)
        if marks >= 2:
            run.get_or_add_rPr().get_or_add_b().val = True
        if marks % 2:
            run.get_or_add_rPr().get_or_add_i().val = True
        yield run
