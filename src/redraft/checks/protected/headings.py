"""Entries that an edit has put under another heading, where the heading is a part of what they say."""

import re
from collections.abc import Iterator

from redraft.checks.grounding.listing import excerpt
from redraft.core.effects import Effect
from redraft.prose.align import Alignment
from redraft.prose.undoing import move_back
from redraft.request import Goal, Intent

# The headings of a changelog.
_RELEASE = re.compile(r"(?i)\d+(?:\.\d+)+|\d{4}-\d\d-\d\d|\bv\d+\b|\bunreleased\b")


def moved_entries(alignment: Alignment, intent: Intent) -> Iterator[Effect]:
    """Proofreading moves nothing. Other edits may, but not from one release to another."""
    if Goal.RECAST in intent.goals:
        return
    only_proofreads = intent.goals == {Goal.PROOFREAD} and "section" not in intent.edits
    moves = {link: titles for link in alignment.links if (titles := alignment.other_heading(link))}
    for link, (left, entered) in moves.items():
        if link.loose or alignment.old[link.old[0]].is_heading:
            continue
        releases = [found[0].lower() for title in (left, entered) if (found := _RELEASE.search(title))]
        if not (only_proofreads or releases) or not set(releases).isdisjoint(intent.words):
            continue
        before, after = alignment.texts(link)
        where = f"the place of {excerpt(before, 60)}"
        detail = f"{excerpt(before, 60)} has moved from under {_title(left)} to under {_title(entered)}"
        neighbours = (n for n in alignment.surviving_neighbours(link.old[0]) if n is not None)
        is_alone = len(link.old) == len(link.new) == 1 and not any(
            alignment.of_old[n] in moves for n in neighbours
        )
        undo = move_back(alignment, link) if is_alone else ()
        yield Effect(kind="lost", where=where, detail=detail, before=before, after=after, undo=undo)


def _title(title: str) -> str:
    return excerpt(title, 40) if title else "no heading"
