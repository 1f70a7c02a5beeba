"""Decides when the user's text is shortened by leaving sentences out, and by how many words."""

import math

from redraft.brief.request import intent_of
from redraft.core import history
from redraft.core.record import Run
from redraft.loop import regions
from redraft.loop.regions import Region

# Less than this is a summary, which the author's own sentences do not make.
LEAST_KEPT = 0.45
# In a shorter text each sentence is there for a reason, and it is the wording that has to give.
FEWEST_UNITS = 4


def words_to_cut(run: Run, region: Region) -> int:
    """Returns how many words to leave out of this region.

    That is 0 unless length is all that was asked about, and whole sentences of the region can do its part.
    """
    from redraft.text.document import trimming

    best, limit = history.incumbent(run), run.brief.max_words or 0
    only_too_long = [(f.kind, f.failure) for f in history.unmet(best)] == [("words", "excess")]
    if not (only_too_long and limit >= LEAST_KEPT * run.versions[0].words and asks_only_to_cut(run)):
        return 0
    ahead = sum(len(other.text(best)) for other in regions.of(run)[region.index or 0 :])
    text = region.text(best)
    if len(trimming.segments(text)) < FEWEST_UNITS:
        return 0
    excess = math.ceil((best.words - limit) * len(text) / ahead)
    return excess if trimming.trimmed(text, excess) else 0


def asks_only_to_cut(run: Run) -> bool:
    """Tells whether the task lets sentences of prose go, and asks nothing else that no check covers."""
    task = run.task
    may_drop = not task.request or intent_of(task).rewording.drops != "nothing"
    return may_drop and not (history.is_code(run) or run.brief.unchecked or run.brief.checklist)
