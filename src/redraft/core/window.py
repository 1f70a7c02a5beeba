"""Fitting a source and a draft into the model's context window."""

import math
import re
from collections import Counter

from redraft.core import passages
from redraft.core.record import Run, Span

ASSUMED_WINDOW = 128_000
SMALL_WINDOW = 8_192
BYTES_PER_TOKEN = 3.5

# Shares of the window. A judge's prompt holds the source and two passages, and leaves room to answer.
SOURCE_SHARE, PART_SHARE, EXCERPT_SHARE, DRAFT_SHARE = 0.35, 0.55, 0.1, 0.2
# However large the window, a model rewrites a long text more faithfully in pieces.
WHOLE_DRAFT_TOKENS, PASSAGE_TOKENS = 2_500, 900


def tokens(text: str) -> int:
    """An estimate that errs on the high side for English."""
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return math.ceil(size / BYTES_PER_TOKEN)


def size(run: Run) -> int:
    return run.progress.window or ASSUMED_WINDOW


def is_small(run: Run) -> bool:
    """A model with a small window is taken to be a small model."""
    return size(run) <= SMALL_WINDOW


def source_text(run: Run) -> str:
    return "\n\n".join(source.text for source in run.task.sources)


def needs_digest(run: Run) -> bool:
    if run.progress.digest is not None:
        return tokens(run.progress.digest) > size(run) * SOURCE_SHARE
    return sum(tokens(source.text) for source in run.task.sources) > size(run) * SOURCE_SHARE


def parts(run: Run) -> list[str]:
    """What is still too long, the source or the notes on it, in pieces that fit."""
    text = run.progress.digest or source_text(run)
    return [text[start:end] for start, end in passages.pack(text, _characters(text, size(run) * PART_SHARE))]


def words_a_part(run: Run, count: int) -> int:
    """How long the notes on each of so many parts may be."""
    room = size(run) * SOURCE_SHARE / 2
    return int(min(max(room / count, 60), 600))


def draft_passages(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
    """The stretches of a prose draft to revise one at a time; none if it is revised whole."""
    room = size(run) * DRAFT_SHARE
    if not own:
        fits = tokens(text) <= room or run.settings.strategy == "best-of"
        return () if fits else passages.split(text, _characters(text, room * 0.75))
    # Small models drop the code blocks that they are shown.
    at_risk = is_small(run) and passages.has_code(text) and not passages.about_code(run.task.request)
    if tokens(text) > min(room, WHOLE_DRAFT_TOKENS) or at_risk:
        return passages.split(text, _characters(text, min(room * 0.75, PASSAGE_TOKENS)))
    return passages.body(text, run.task.request)


def excerpts(run: Run, text: str) -> str:
    """The pieces of a long source that share most rare words with each sentence of the text."""
    source = source_text(run)
    pieces = [source[start:end] for start, end in passages.pack(source, 400)]
    wanted = _terms(text)
    shared = [_terms(piece) & wanted for piece in pieces]
    spread = Counter(term for terms in shared for term in terms)
    chosen: set[int] = set()
    room = size(run) * EXCERPT_SHARE
    for sentence in re.split(r"(?<=[.!?。])\s+|\n+", text)[:60]:
        terms = _terms(sentence)
        weights = [sum(1 / spread[term] for term in found & terms) for found in shared]
        index = max(range(len(pieces)), key=weights.__getitem__)
        if weights[index] and index not in chosen and tokens(pieces[index]) <= room:
            chosen.add(index)
            room -= tokens(pieces[index])
    return "\n[…]\n".join(pieces[index] for index in sorted(chosen))


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.lower()))


def _characters(text: str, limit: float) -> int:
    """How many characters of this text make so many tokens."""
    return max(int(limit * len(text) / max(tokens(text), 1)), 200)
