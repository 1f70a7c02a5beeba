"""The main points of a source: the sentences that hold most of what it keeps coming back to."""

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
    sources = tuple(sources)
    words = Counter(word for source in sources for chunk in chunks(source) for word in tokens(chunk))
    stems = {word: stem(word) for word in words if _is_content(word)}
    counts: Counter[str] = Counter()
    for word, root in stems.items():
        counts[root] += words[word]
    weights = {root: math.log(1 + count) for root, count in counts.items()}

    def scored() -> Iterator[tuple[float, MainPoint]]:
        for position, sentence in _sentences(sources):
            if not _is_statement(sentence):
                continue
            terms = {stems[word]: weights[stems[word]] for word in tokens(sentence) if word in stems}
            if len(terms) >= 4:
                # Writers put what matters first, and the small print last.
                bonus = 1 + 0.5 / (1 + position / _OPENING)
                yield bonus * sum(terms.values()) / (len(terms) + 6), MainPoint(sentence, terms)

    ranked = heapq.nlargest(_CANDIDATES, scored(), key=lambda entry: entry[0])
    points: list[MainPoint] = []
    said: set[str] = set()
    for _, point in ranked:
        if len(points) < min(_MOST_POINTS, 2 + len(ranked) // 4) and _share(point, said) < 0.5:
            points.append(point)
            said.update(point.terms)
    return points


def left_out(points: list[MainPoint], summary: str) -> tuple[str, ...]:
    said = {stem(word) for word in set(tokens(summary))}
    missed = [point for point in points if _share(point, said) < _COVERED]
    return tuple(
        f"May leave out a main point of the source: {excerpt(point.sentence, 160)}" for point in missed
    )


def _sentences(sources: Iterable[str]) -> Iterator[tuple[int, str]]:
    for source in sources:
        yield from enumerate(sentence for chunk in chunks(source) for sentence in split_sentences(chunk))


def _is_statement(sentence: str) -> bool:
    """Not a title page, a table or a listing, whose words recur without saying anything."""
    if len(sentence) > 400 or re.search(r"[<>{}=_|©]|https?:|Copyright", sentence):
        return False
    return all(len(line) > 40 for line in sentence.split("\n")[1:-1])


def _is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and (len(word) > 2 or not word.isascii())


def _share(point: MainPoint, said: set[str]) -> float:
    return sum(weight for term, weight in point.terms.items() if term in said) / sum(point.terms.values())
