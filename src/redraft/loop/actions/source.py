"""Prepares the user's sources for prompts, and finds whether a model's quotation stands in a text."""

import re
import unicodedata
from collections import Counter

from redraft.core import window
from redraft.core.record import Run
from redraft.text.document import passages
from redraft.text.document.counting import spaced_out
from redraft.text.document.sentences import cut_at_stops

# A judge gets no more of a source than this, however large its window.
JUDGE_TOKENS = 2_000


def source_text(run: Run) -> str:
    return "\n\n".join(source.text for source in run.task.sources)


def needs_digest(run: Run) -> bool:
    """Tells whether the sources, or the notes on them, are too long for their share of the window."""
    notes = run.progress.digest
    texts = [source.text for source in run.task.sources] if notes is None else [notes]
    return sum(map(window.tokens, texts)) > window.size(run) * window.SOURCE_SHARE


def for_a_judge(run: Run, text: str) -> str:
    """Returns a short source whole, and of a longer one the passages that bear on the text, if
    any are found.
    """
    source, room = source_text(run), min(JUDGE_TOKENS, window.size(run) * window.EXCERPT_SHARE)
    return source if window.tokens(source) <= room else excerpts(run, text, room)


def excerpts(run: Run, text: str, room: float | None = None) -> str:
    """Returns the pieces of a long source that share most rare words with each sentence of the text."""
    source = source_text(run)
    pieces = [source[start:end] for start, end in passages.pack(source, 400)]
    wanted = _long_words_and_figures(text)
    shared = [_long_words_and_figures(piece) & wanted for piece in pieces]
    spread = Counter(term for terms in shared for term in terms)
    chosen: set[int] = set()
    room = room or window.size(run) * window.EXCERPT_SHARE
    sentences = [piece for line in text.split("\n") for piece in cut_at_stops(line, text) if piece]
    for sentence in list(dict.fromkeys(map(str.strip, sentences)))[:60]:
        terms = _long_words_and_figures(sentence)
        weights = [sum(1 / spread[term] for term in found & terms) for found in shared]
        index = max(range(len(pieces)), key=weights.__getitem__)
        if weights[index] and index not in chosen and window.tokens(pieces[index]) <= room:
            chosen.add(index)
            room -= window.tokens(pieces[index])
    return "\n[…]\n".join(pieces[index] for index in sorted(chosen))


def comparable(text: str) -> str:
    """Returns the text in lower case with a space for any punctuation, so that a quotation can
    be looked for.
    """
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text).casefold())


def cites(passage: str, source: str) -> bool:
    """Tells whether the passage stands in a `comparable` source, in order where an ellipsis
    skips some of it.
    """
    pieces = [piece for part in _between_ellipses(passage) if (piece := comparable(part)).strip()]
    if max(map(len, pieces), default=0) < 12:
        return False
    at = 0
    for piece in pieces:
        at = source.find(piece.strip(), at)
        if at < 0:
            return False
    return True


def quotes(words: str, text: str) -> bool:
    """Tells whether a few words stand in a text, whole and in order, whatever their case and punctuation."""
    rest, pieces = _spaced(text), [_spaced(piece) for piece in _between_ellipses(words)]
    pieces = [piece for piece in pieces if piece.strip()]
    for piece in pieces:
        if piece not in rest:
            return False
        rest = " " + rest.partition(piece)[2]
    return bool(pieces)


def _between_ellipses(quotation: str) -> list[str]:
    return quotation.replace("...", "…").split("…")


def _spaced(text: str) -> str:
    """Returns a text's comparable words with a space on both sides of each, so that only whole
    words match.
    """
    return " ".join(["", *spaced_out(comparable(text)).split(), ""])


def _long_words_and_figures(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.lower()))
