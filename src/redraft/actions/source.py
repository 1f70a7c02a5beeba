"""The user's sources as prompts need them: whether they fit, and which passages bear on a text."""

import re
import unicodedata
from collections import Counter

from redraft.core import window
from redraft.core.record import Run
from redraft.document import passages
from redraft.document.sentences import cut_at_stops


def source_text(run: Run) -> str:
    return "\n\n".join(source.text for source in run.task.sources)


def needs_digest(run: Run) -> bool:
    notes = run.progress.digest
    texts = [source.text for source in run.task.sources] if notes is None else [notes]
    return sum(map(window.tokens, texts)) > window.size(run) * window.SOURCE_SHARE


def excerpts(run: Run, text: str) -> str:
    """The pieces of a long source that share most rare words with each sentence of the text."""
    source = source_text(run)
    pieces = [source[start:end] for start, end in passages.pack(source, 400)]
    wanted = _terms(text)
    shared = [_terms(piece) & wanted for piece in pieces]
    spread = Counter(term for terms in shared for term in terms)
    chosen: set[int] = set()
    room = window.size(run) * window.EXCERPT_SHARE
    sentences = [piece for line in text.split("\n") for piece in cut_at_stops(line) if piece]
    for sentence in sentences[:60]:
        terms = _terms(sentence)
        weights = [sum(1 / spread[term] for term in found & terms) for found in shared]
        index = max(range(len(pieces)), key=weights.__getitem__)
        if weights[index] and index not in chosen and window.tokens(pieces[index]) <= room:
            chosen.add(index)
            room -= window.tokens(pieces[index])
    return "\n[…]\n".join(pieces[index] for index in sorted(chosen))


def comparable(text: str) -> str:
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text).casefold())


def cites(passage: str, source: str) -> bool:
    """Whether the passage stands in a `comparable` source, in order where an ellipsis skips some of it."""
    pieces = [piece for part in re.split(r"\.{3}|…", passage) if (piece := comparable(part)).strip()]
    if max(map(len, pieces), default=0) < 12:
        return False
    at = 0
    for piece in pieces:
        at = source.find(piece.strip(), at)
        if at < 0:
            return False
    return True


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.lower()))
