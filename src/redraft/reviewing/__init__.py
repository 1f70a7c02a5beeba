"""`review`: the checks and the gate, on a change to a git repository."""

import time
from typing import Unpack

from redraft.blocking import wait_for
from redraft.core.review import Review
from redraft.reviewing.diff import Diff
from redraft.reviewing.options import ReviewOptions

__all__ = ["Diff", "review", "weigh"]


def review(revision: str | None = None, **options: Unpack[ReviewOptions]) -> Review:
    """Weigh the working tree against HEAD or `revision`, or B against A for "A..B". No model is needed."""
    return wait_for(weigh(Diff(revision, options)))


async def weigh(diff: Diff) -> Review:
    if not diff.paths:
        return Review(verdict="same", reason="Nothing has changed.", base=diff.old.label, head=diff.new.label)
    # Imported late, so that no change takes no time.
    from redraft.reviewing.inquiry import Inquiry

    found = await Inquiry(diff).run()
    return found._with(seconds=round(time.monotonic() - diff.started, 2))
