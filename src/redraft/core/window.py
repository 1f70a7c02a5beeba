"""The model's context window, and how much of it a text takes."""

import math

from redraft.core.record import Run

ASSUMED_WINDOW = 128_000
BYTES_PER_TOKEN = 3.5

# Shares of the window. A judge's prompt holds the source and two passages, and leaves room to answer.
SOURCE_SHARE, PART_SHARE, EXCERPT_SHARE, DRAFT_SHARE = 0.35, 0.55, 0.1, 0.2


def tokens(text: str) -> int:
    """Estimates the tokens in a text, erring on the high side for English."""
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return math.ceil(size / BYTES_PER_TOKEN)


def size(run: Run) -> int:
    """Returns the run's context window in tokens, or an assumed one if no model has told its own."""
    return run.progress.window or ASSUMED_WINDOW


def characters(text: str, limit: float) -> int:
    """Returns how many characters of this text make `limit` tokens."""
    return max(int(limit * len(text) / max(tokens(text), 1)), 200)
