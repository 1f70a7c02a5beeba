"""Checks the parts of the user's draft that an edit must keep: code, links, placeholders,
tables, sections.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from redraft.core.check import Check
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Task
from redraft.prose.facts.findings import listed
from redraft.text.document.formats import format_of_draft
from redraft.text.document.parse import parse
from redraft.text.document.protected import protected_parts

if TYPE_CHECKING:
    from redraft.prose.protected.permission import Permission

_PLURALS = {"front matter": "front matter", "code": "inline code", "link": "link targets", "maths": "maths"}
_FRAMES = {
    "subtitles": "every cue with its number, times and tags",
    "gettext": "the header, comments, every msgid and the placeholders",
    "latex": "valid LaTeX",
}


class ProtectedParts(Check):
    """The required finding `kept` and the effects are two views of the same losses."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._draft = task.draft.text if task.draft else ""
        self._format = format_of_draft(task)
        self._known: dict[tuple[str, str], list[Effect]] = {}

    async def check(self, subject: Subject) -> Report:
        return Report(self.recount(subject))

    def recount(self, subject: Subject) -> tuple[Finding, ...]:
        """Returns the finding `kept`, which fails if a protected part is lost and no reader has
        cleared that.
        """
        if not self._kinds:
            return ()
        pieces = subject.pieces or ((self._draft, subject.text),)
        flagged = [effect for piece in pieces for effect in self._losses(*piece) if effect.counts]
        lost = [effect for effect in flagged if effect.firm or effect.where not in subject.cleared]
        if not lost:
            how = "as in the draft, or changed as a judge allows" if flagged else "as in the draft"
            detail = f"{how}: {', '.join(dict.fromkeys(self._kinds))}"
            return (Finding(check="kept", kind="edit", status="pass", detail=detail),)
        order = "; restore each as in the draft"
        detail = f"changed or dropped: {listed([effect.where for effect in lost])}{order}"
        shortfall = min(len(lost) / len(self._kinds), 1)
        return (
            Finding(
                check="kept", kind="edit", status="fail", shortfall=shortfall, detail=detail, order=order
            ),
        )

    async def contrast(self, pair: Pair) -> Contrast:
        """Returns an effect for each protected part of the user's original that the candidate lost."""
        if pair.original is None or not self._kinds:
            return Contrast()
        old, _, new, offset = pair.regions()
        return Contrast(effects=tuple(effect.shifted(offset) for effect in self._losses(old, new)))

    def _losses(self, old: str, new: str) -> list[Effect]:
        """Returns an effect for each protected part that the new text lost, and remembers the answer."""
        if old == new:
            return []
        if (old, new) not in self._known:
            self._known[old, new] = list(self._find_losses(old, new))
        return self._known[old, new]

    def _find_losses(self, old: str, new: str) -> Iterator[Effect]:
        """Yields an effect for each broken format, altered part and entry under another heading."""
        from redraft.brief.request import intent_of
        from redraft.prose.protected.entries import altered_entries, broken_format
        from redraft.prose.protected.headings import moved_entries
        from redraft.prose.protected.losses import losses
        from redraft.text.align import align

        if self._format:
            yield from broken_format(old, new, self._format)
        if self._format in ("subtitles", "gettext"):
            yield from altered_entries(old, new, self._format)
            return
        yield from (loss.effect for loss in losses(old, new, self._permission))
        if parse(old).sections or _has_lists(old):
            yield from moved_entries(align(old, new), intent_of(self.task))

    @cached_property
    def _kinds(self) -> list[str]:
        """Returns the name of its kind for each protected part of the draft."""
        kinds = [_FRAMES[self._format]] if self._format else []
        for part in protected_parts(self._draft, self._format):
            kinds.append(_PLURALS.get(part.kind, f"{part.kind}s"))
        if _has_lists(self._draft):
            kinds.append("each item in its list")
        sections = parse(self._draft).sections
        if len(sections) > 1 or _has_lead(self._draft):
            kinds += ["sections" for _ in sections]
        return kinds

    @cached_property
    def _permission(self) -> "Permission":
        from redraft.prose.protected.permission import Permission

        return Permission(self.task)


def _has_lists(text: str) -> bool:
    """Tells whether a text has several lists, each under a line of its own, as a plain changelog has."""
    kinds = [block.kind for block in parse(text).blocks]
    return sum(pair == ("text", "bullet") for pair in pairwise(kinds)) > 1


def _has_lead(text: str) -> bool:
    """Tells whether a text opens with something other than a heading.

    A text under one title is not in sections, but one with a heading further down is.
    """
    return any(block.kind != "heading" for block in parse(text).blocks[:1])
