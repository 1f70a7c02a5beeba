"""The user's sources as prompts need them: whether they fit, and which passages bear on a text."""

import re
import unicodedata
from collections import Counter

from redraft.core import window
from redraft.core.record import Run
from redraft.text.document import passages
from redraft.text.document.counting import UNSPACED
from redraft.text.document.sentences import cut_at_stops

# A judge gets no more of a source than this, however large its window.
JUDGE_TOKENS = 2_000


def source_text(run: Run) -> str:
    return "\n\n".join(source.text for source in run.task.sources)


def needs_digest(run: Run) -> bool:
    notes = run.progress.digest
    texts = [source.text for source in run.task.sources] if notes is None else [notes]
    return sum(map(window.tokens, texts)) > window.size(run) * window.SOURCE_SHARE


def for_a_judge(run: Run, text: str) -> str:
    """A short source whole, and of a longer one the passages that bear on the text, if any can be found."""
    source, room = source_text(run), min(JUDGE_TOKENS, window.size(run) * window.EXCERPT_SHARE)
    return source if window.tokens(source) <= room else excerpts(run, text, room)


def excerpts(run: Run, text: str, room: float | None = None) -> str:
    """The pieces of a long source that share most rare words with each sentence of the text."""
    source = source_text(run)
    pieces = [source[start:end] for start, end in passages.pack(source, 400)]
    wanted = _terms(text)
    shared = [_terms(piece) & wanted for piece in pieces]
    spread = Counter(term for terms in shared for term in terms)
    chosen: set[int] = set()
    room = room or window.size(run) * window.EXCERPT_SHARE
    sentences = [piece for line in text.split("\n") for piece in cut_at_stops(line, text) if piece]
    for sentence in list(dict.fromkeys(map(str.strip, sentences)))[:60]:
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


def quotes(words: str, text: str) -> bool:
    """Whether a few words stand in a text, whole and in order, whatever their case and punctuation."""
    rest, pieces = _spaced(text), [_spaced(piece) for piece in re.split(r"\.{3}|…", words)]
    pieces = [piece for piece in pieces if piece.strip()]
    for piece in pieces:
        if piece not in rest:
            return False
        rest = " " + rest.partition(piece)[2]
    return bool(pieces)


def _spaced(text: str) -> str:
    return " ".join(["", *re.sub(f"[{UNSPACED}]", r" \g<0> ", comparable(text)).split(), ""])


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.lower()))
