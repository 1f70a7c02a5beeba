"""Offers `review`, which applies the checks and the gate to a change in a git repository."""

import time
from typing import Unpack

from redraft.api.reviewing.diff import Diff
from redraft.api.reviewing.options import ReviewOptions
from redraft.core.blocking import wait_for
from redraft.core.review import Review
from redraft.files.secrets.masking import mask, masked_errors

__all__ = ["Diff", "review", "weigh"]


def review(revision: str | None = None, **options: Unpack[ReviewOptions]) -> Review:
    """Weighs the working tree against HEAD or `revision`, or B against A for "A..B". No model is needed."""
    return wait_for(weigh(Diff(revision, options)))


async def weigh(diff: Diff) -> Review:
    """Reviews a diff, and masks any secret in what was found."""
    if not diff.paths:
        return Review(verdict="same", reason="Nothing has changed.", base=diff.old.label, head=diff.new.label)
    # Imported late, so that no change takes no time.
    from redraft.api.reviewing.reviewer import review_of

    with masked_errors():
        found = _masked(await review_of(diff))
    return found._with(seconds=round(time.monotonic() - diff.started, 2))


def _masked(found: Review) -> Review:
    """Masks every secret. A test to paste is dropped if it holds one, since it could then no longer pass."""
    changes = (
        change._with(test="") if mask(change.test) != change.test else change for change in found.changes
    )
    return mask(found._with(changes=tuple(changes)))
