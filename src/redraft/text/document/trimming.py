"""Shortens a text by leaving whole sentences out, so that every word which stays is its author's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from redraft.core.effects import Edit, undone
from redraft.text.document import counting
from redraft.text.document.parse import TextBlock, parse
from redraft.text.document.protected import protected_parts
from redraft.text.document.vocabulary import bare_words, vocabulary

_QUALIFYING = vocabulary("but however yet although though unless except otherwise nevertheless only instead")
_FOLLOWING_ON = vocabulary(
    "it its this these those that such both each neither another other others here there and also so then "
    "thus therefore hence consequently similarly likewise second secondly third thirdly next"
)
_PRONOUNS = vocabulary("he him his she her they them their")
_NAME = re.compile(r"[A-Z][\w-]+(?: [A-Z][\w-]+)*")
_QUOTE = re.compile(r'(?P<opening>“|(?<![^\s(\[])")|[”"]')
_SHORTEST = 4
# How much more than was needed may go, as a share of the text.
_OVERSHOOT = 0.2


@dataclass(frozen=True, slots=True)
class Segment:
    """These sentences go or stay together: a quotation, say, or a claim with its "However"."""

    start: int
    end: int
    words: int
    block: TextBlock
    fixed: bool
    needs: frozenset[int] = frozenset()
    """Without these earlier segments it would not be understood, or would seem to be about someone else."""


class _Cut(NamedTuple):
    loss: float
    gone: frozenset[int]


def segments(text: str) -> list[Segment]:
    """Returns the stretches that can each be left out whole, with the earlier ones that each relies on."""
    found = _with_needs(text, _joined_sentences(text))
    # What a segment that must stay relies on must stay too.
    for index in reversed(range(len(found))):
        if found[index].fixed:
            for needed in found[index].needs:
                found[needed] = replace(found[needed], fixed=True)
    return found


def _joined_sentences(text: str) -> list[Segment]:
    """Returns the sentences, with any that run on into each other as one."""
    found: list[Segment] = []
    for segment in _sentences(text):
        last = found[-1] if found else None
        if (
            last
            and last.block is segment.block
            and _runs_on(text[last.start : last.end], _text_of(text, segment))
        ):
            found[-1] = replace(
                last, end=segment.end, words=last.words + segment.words, fixed=last.fixed or segment.fixed
            )
        else:
            found.append(segment)
    return found


def _with_needs(text: str, sentences: list[Segment]) -> list[Segment]:
    """Returns each segment with the earlier ones that it follows on from, or that introduce its names."""
    found = list(sentences)
    introduced: dict[str, tuple[int, str]] = {}
    opening = 0
    for index, segment in enumerate(found):
        needs = (
            {index - 1}
            if index and segment.block.kind != "heading" and _follows_on(_text_of(text, segment))
            else set()
        )
        # The rest of a paragraph is about what its first sentence brings up.
        opening = opening if index and found[opening].block is segment.block else index
        needs.add(opening)
        for name in _NAME.findall(_text_of(text, segment)):
            # "Ms Khan" or "Khan" relies on "Resham Khan".
            known = [introduced[part] for part in (name.split()[-1], name) if part in introduced]
            needs.update(at for at, full in known if full != name and " " in full)
            for part in name.split():
                introduced.setdefault(part, (index, name))
        found[index] = replace(segment, needs=frozenset(needs - {index}))
    return found


def trimmed(text: str, excess: int, worth: Mapping[int, float] | None = None) -> str | None:
    """Leaves out `excess` words or a few more, at the least loss. Returns None if so many cannot go.

    `worth` gives that of a word in each segment, by its index. Otherwise it is 1, with more near the start.
    """
    parts = segments(text)
    most = excess + _OVERSHOOT * sum(segment.words for segment in parts)
    # This holds the cheapest cut for each number of words saved, with the last segment gone and with it kept.
    cuts = {(0, False): _Cut(0.0, frozenset())}
    for index, segment in enumerate(parts):
        price = segment.words * ((worth or {}).get(index, 1) + (1 - index / len(parts)) / 2)
        earlier, cuts = cuts, {}
        for (saved, _), cut in earlier.items():
            if not segment.needs & cut.gone:
                _keep_cheaper(cuts, (saved, False), cut)
            if not segment.fixed and saved + segment.words <= most:
                _keep_cheaper(cuts, (saved + segment.words, True), _Cut(cut.loss + price, cut.gone | {index}))
    enough = [cut for (saved, _), cut in cuts.items() if saved >= excess]
    if not enough:
        return None
    return _without(text, parts, min(enough, key=lambda cut: cut.loss).gone)


def _keep_cheaper(cuts: dict[tuple[int, bool], _Cut], state: tuple[int, bool], cut: _Cut) -> None:
    if state not in cuts or cut.loss < cuts[state].loss:
        cuts[state] = cut


def _text_of(text: str, segment: Segment) -> str:
    return text[segment.start : segment.end]


def _sentences(text: str) -> Iterator[Segment]:
    """Yields each sentence as a segment of its own.

    What frames the text is fixed: its opening, the start of each section and item, and short lines.
    """
    protected = [part.span for part in protected_parts(text) if part.inline]
    blocks, block, opens = iter(parse(text).blocks), None, True
    for start, end in counting.sentence_spans(text):
        leads = False
        while block is None or block.span[1] <= start:
            block, leads = next(blocks), True
        sentence = text[start:end]
        words = len(counting.split_words(sentence))
        leads_on = sentence.rstrip("*_").endswith((":", ","))
        frames = words < _SHORTEST or leads_on or set(sentence).isdisjoint(".!?…。！？")
        is_structure = block.kind in ("table", "heading") or (leads and block.kind != "text")
        holds = any(low < end and start < high for low, high in protected)
        yield Segment(start, end, words, block, opens or frames or is_structure or holds)
        opens = block.kind == "heading" or leads_on or (opens and frames)


def _runs_on(before: str, sentence: str) -> bool:
    """Tells whether a sentence must stay with the one before, which leaves a quotation open or is qualified
    by it.
    """
    quotes = list(_QUOTE.finditer(before))
    unclosed = (
        (quotes and quotes[-1]["opening"])
        or any(before.count(left) > before.count(right) for left, right in ("()", "[]"))
        or len(re.findall(r"\*+|(?<!\w)_+|_+(?!\w)", before)) % 2
    )
    # "P.S." or "Note!" only leads in.
    return bool(unclosed) or len(before.split()) == 1 or bare_words(sentence)[0].lower() in _QUALIFYING


def _follows_on(sentence: str) -> bool:
    """Tells whether a sentence points back to the one before, by a word such as "this" or by a pronoun."""
    first, *rest = bare_words(sentence)
    if (
        first.lower() in _FOLLOWING_ON | _QUALIFYING | _PRONOUNS
        or "also" in rest[:3]
        or _QUOTE.match(sentence)
    ):
        return True
    # A pronoun points back, unless the sentence has named someone first.
    return next((word in _PRONOUNS for word in rest if word in _PRONOUNS or word.istitle()), False)


def _without(text: str, parts: list[Segment], gone: frozenset[int]) -> str:
    """Returns the text without these segments and the gap before each. One that opens a paragraph takes all
    of it.
    """
    cuts = []
    for index in gone:
        segment, before = parts[index], parts[index - 1]
        start, end = segment.block.span
        span = (
            (before.end, segment.end) if before.block is segment.block else (len(text[:start].rstrip()), end)
        )
        cuts.append(Edit(start=span[0], end=span[1], text=""))
    return undone(text, cuts)
