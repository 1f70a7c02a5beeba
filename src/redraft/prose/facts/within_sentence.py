"""Finds a date or a name that has taken the place of another one from its own sentence.

Both still stand in the sentence or did so, which hides the change from every look-up. Figures are left to
`draft_comparison`.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from redraft.prose.facts.calendars import calendar_names
from redraft.prose.facts.entities import Entity
from redraft.text.align import Alignment, Link, Sentence
from redraft.text.document.spelling import stem, tokens
from redraft.text.document.words import FUNCTION_WORDS

# An entity's anchor is looked for within so many characters of it.
_REACH = 80


class _Mention(NamedTuple):
    entity: Entity
    anchor: tuple[str, str]
    """This is the nearest word of content, with the side on which it stands. It says what is
    dated or named.
    """


def swaps_within_sentences(
    alignment: Alignment, old_entities: list[Entity], new_entities: list[Entity], language: str
) -> Iterator[tuple[Entity, Entity]]:
    """Yields each date or name of the new text that stands where another of its sentence did,
    with that one.
    """
    before = _mentions(alignment, old_entities, language, in_old=True)
    after = _mentions(alignment, new_entities, language, in_old=False)
    for link in alignment.changed:
        was, now = before.get(link, []), after.get(link, [])
        if link.loose or len(was) < 2 or len(now) < 2:
            continue
        yield from _repeated_over_another(was, now)
        yield from _exchanged_dates(alignment, link, was, now)


def _repeated_over_another(was: list[_Mention], now: list[_Mention]) -> Iterator[tuple[Entity, Entity]]:
    """Yields an entity that stands more often than it did, by the word that one which is now rarer had."""
    had = Counter(mention.entity.key for mention in was)
    has = Counter(mention.entity.key for mention in now)
    known = {(mention.entity.key, mention.anchor) for mention in was}
    vacated = {(entity.kind, anchor): entity for entity, anchor in was if has[entity.key] < had[entity.key]}
    for entity, anchor in now:
        is_repeated = 0 < had[entity.key] < has[entity.key]
        if is_repeated and (entity.key, anchor) not in known and (entity.kind, anchor) in vacated:
            yield entity, vacated[entity.kind, anchor]


def _exchanged_dates(
    alignment: Alignment, link: Link, was: list[_Mention], now: list[_Mention]
) -> Iterator[tuple[Entity, Entity]]:
    """Yields the first of two dates that have changed places, while every other word stayed in its own.

    Dates with no word of content between them are a list, which may be in any order.
    """
    old = [entity for entity, _ in was if entity.kind == "date"]
    new = [entity for entity, _ in now if entity.kind == "date"]
    if sorted(entity.key for entity in old) != sorted(entity.key for entity in new):
        return
    moved = [at for at in range(len(old)) if old[at].key != new[at].key]
    if not moved or len(link.old) != 1 or len(link.new) != 1:
        return
    old_words = _words_around(old, alignment.old_text, alignment.old[link.old[0]])
    new_words = _words_around(new, alignment.new_text, alignment.new[link.new[0]])
    between = [word for words in old_words[moved[0] + 1 : moved[-1] + 1] for word in words]
    if old_words == new_words and any(map(_has_content, between)):
        yield new[moved[0]], old[moved[0]]


def _words_around(entities: list[Entity], text: str, sentence: Sentence) -> list[list[str]]:
    """Returns the words of a sentence that stand before, between and after these entities."""
    start, end = sentence.span
    spans = [(start, start), *((entity.start, entity.end) for entity in entities), (end, end)]
    return [tokens(text[first[1] : second[0]]) for first, second in pairwise(spans)]


def _mentions(
    alignment: Alignment, entities: list[Entity], language: str, *, in_old: bool
) -> dict[Link, list[_Mention]]:
    """Returns the dates and names of one of the texts by their link, with months and weekdays
    in any language.
    """
    text = alignment.old_text if in_old else alignment.new_text
    found = [entity for entity in entities if entity.kind in ("date", "name")]
    covered = {at for entity in found for at in range(entity.start, entity.end)}
    for name in calendar_names(text, language):
        if name.start not in covered:
            found.append(Entity(name.start, "date", name.written))
    mentions = []
    for entity in sorted(found):
        start, end = alignment.sentence_at(entity.start, in_old=in_old).span
        if start <= entity.start < end:
            before = text[max(start, entity.start - _REACH) : entity.start]
            after = text[entity.end : min(end, entity.end + _REACH)]
            mentions.append(_Mention(entity, _anchor(before, after)))
    return dict(alignment.holding(mentions, key=lambda mention: mention.entity.start, in_old=in_old))


def _anchor(before: str, after: str) -> tuple[str, str]:
    """Returns the stem of the last word of content before an entity or, if there is none, the first after."""
    if words := list(filter(_has_content, tokens(before))):
        return "before", stem(words[-1])
    return "after", stem(next(filter(_has_content, tokens(after)), ""))


def _has_content(word: str) -> bool:
    """Tells whether a word is no function word. In any language, the shortest words are such."""
    return len(word) > 2 and word not in FUNCTION_WORDS
