"""Finds the main points of a source, which are the sentences that hold most of what it keeps
coming back to.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redraft.prose.facts.findings import excerpt
from redraft.text.document.counting import split_sentences
from redraft.text.document.spelling import chunks, stem, tokens
from redraft.text.document.words import FUNCTION_WORDS

_MOST_POINTS = 5
_CANDIDATES = 200
_COVERED = 0.3
_OPENING = 10


class MainPoint(NamedTuple):
    sentence: str
    terms: dict[str, float]


def main_points(sources: Iterable[str]) -> list[MainPoint]:
    """Returns the few best-scoring sentences of the sources that do not repeat one another."""
    ranked = heapq.nlargest(_CANDIDATES, _scored_sentences(tuple(sources)), key=lambda entry: entry[0])
    most = min(_MOST_POINTS, 2 + len(ranked) // 4)
    points: list[MainPoint] = []
    said: set[str] = set()
    for _, point in ranked:
        if len(points) < most and _share_covered(point, said) < 0.5:
            points.append(point)
            said.update(point.terms)
    return points


def _scored_sentences(sources: tuple[str, ...]) -> Iterator[tuple[float, MainPoint]]:
    """Yields each statement of the sources with a score, which is high if its terms often recur."""
    words = Counter(word for source in sources for chunk in chunks(source) for word in tokens(chunk))
    stems = {word: stem(word) for word in words if _is_content_word(word)}
    counts: Counter[str] = Counter()
    for word, root in stems.items():
        counts[root] += words[word]
    weights = {root: math.log(1 + count) for root, count in counts.items()}
    for position, sentence in _sentences(sources):
        if not _is_statement(sentence):
            continue
        terms = {stems[word]: weights[stems[word]] for word in tokens(sentence) if word in stems}
        if len(terms) >= 4:
            # Writers put what matters first, and the small print last.
            bonus = 1 + 0.5 / (1 + position / _OPENING)
            yield bonus * sum(terms.values()) / (len(terms) + 6), MainPoint(sentence, terms)


def omission_remarks(points: list[MainPoint], summary: str) -> tuple[str, ...]:
    """Returns a remark for each main point whose terms the summary mostly lacks."""
    said = {stem(word) for word in set(tokens(summary))}
    missed = [point for point in points if _share_covered(point, said) < _COVERED]
    return tuple(
        f"May leave out a main point of the source: {excerpt(point.sentence, 160)}" for point in missed
    )


def _sentences(sources: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yields each sentence of the sources, with its position in its own source."""
    for source in sources:
        yield from enumerate(sentence for chunk in chunks(source) for sentence in split_sentences(chunk))


def _is_statement(sentence: str) -> bool:
    """Tells a sentence from a title page, a table or a listing, whose words recur without saying anything."""
    if len(sentence) > 400 or re.search(r"[<>{}=_|©]|https?:|Copyright", sentence):
        return False
    return all(len(line) > 40 for line in sentence.split("\n")[1:-1])


def _is_content_word(word: str) -> bool:
    return word not in FUNCTION_WORDS and (len(word) > 2 or not word.isascii())


def _share_covered(point: MainPoint, said: set[str]) -> float:
    """Returns the share of a point's terms, by weight, that are among those already said."""
    return sum(weight for term, weight in point.terms.items() if term in said) / sum(point.terms.values())
