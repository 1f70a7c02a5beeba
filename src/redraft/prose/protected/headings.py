"""Finds entries that an edit has put under another heading, where the heading is a part of what they say."""

import re
from collections.abc import Iterator

from redraft.brief.request import Goal, Intent
from redraft.core.effects import Effect
from redraft.prose.facts.findings import excerpt
from redraft.prose.undo import move_back
from redraft.text.align import Alignment

# The headings of a changelog.
# A section's number, as in "2.1 Methods", is none.
_RELEASE = re.compile(r"(?i)\d+(?:\.\d+)++(?!\.? +[^\W\d])|\d{4}-\d\d-\d\d|\bv\d+\b|\bunreleased\b")


def moved_entries(alignment: Alignment, intent: Intent) -> Iterator[Effect]:
    """Yields an effect for each sentence that has moved under another heading against the request.

    Proofreading moves nothing. Other edits may, but not from one release to another.
    """
    if Goal.RECAST in intent.goals:
        return
    restructures = Goal.REORDER in intent.goals or "section" in intent.edits
    only_proofreads = intent.goals == {Goal.PROOFREAD} and not restructures
    moves = {link: titles for link in alignment.links if (titles := alignment.other_heading(link))}
    for link, (left, entered) in moves.items():
        sentence = alignment.old[link.old[0]]
        if link.loose or sentence.is_heading:
            continue
        # "Added" and "Removed" are a part of what an entry says too, until the request asks to sort them.
        releases = _releases([left, entered] if restructures else [*sentence.headings, entered])
        if not (only_proofreads or releases) or not _releases([left, entered]).isdisjoint(intent.words):
            continue
        before, after = alignment.texts(link)
        where = f"the place of {excerpt(before, 60)}"
        move = f"from under {_quoted_title(left)} to under {_quoted_title(entered)}"
        detail = f"{excerpt(before, 60)} has moved {move}"
        neighbours = (n for n in alignment.surviving_neighbours(link.old[0]) if n is not None)
        is_alone = len(link.old) == len(link.new) == 1 and not any(
            alignment.of_old[n] in moves for n in neighbours
        )
        undo = move_back(alignment, link) if is_alone else ()
        yield Effect(kind="lost", where=where, detail=detail, before=before, after=after, undo=undo)


def _releases(titles: list[str]) -> set[str]:
    """Returns the version numbers and dates that these changelog headings name."""
    return {found[0].lower() for title in titles if (found := _RELEASE.search(title))}


def _quoted_title(title: str) -> str:
    return excerpt(title, 40) if title else "no heading"
