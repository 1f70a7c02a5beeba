"""The parts of the user's draft that an edit must keep: code, links, placeholders, tables, sections."""

from functools import cached_property
from typing import TYPE_CHECKING

from redraft.checks.base import Check
from redraft.checks.grounding.listing import listed
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Task
from redraft.document.parse import parse
from redraft.document.protected import protected_parts

if TYPE_CHECKING:
    from redraft.checks.protected.permission import Permission


class ProtectedParts(Check):
    """The required finding `kept` and the effects are two views of the same losses."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._draft = task.draft.text if task.draft else ""
        self._known: dict[tuple[str, str], list[Effect]] = {}

    async def check(self, subject: Subject) -> Report:
        if not self._kinds:
            return Report()
        pieces = subject.pieces or ((self._draft, subject.text),)
        lost = [effect for piece in pieces for effect in self._losses(*piece) if effect.counts]
        if not lost:
            detail = f"as in the draft: {', '.join(dict.fromkeys(self._kinds))}"
            return Report((Finding(check="kept", kind="edit", status="pass", detail=detail),))
        order = "; restore each as in the draft"
        detail = f"changed or dropped: {listed([effect.where for effect in lost])}{order}"
        shortfall = min(len(lost) / len(self._kinds), 1)
        return Report(
            (
                Finding(
                    check="kept", kind="edit", status="fail", shortfall=shortfall, detail=detail, order=order
                ),
            )
        )

    async def contrast(self, pair: Pair) -> Contrast:
        if pair.original is None or not self._kinds:
            return Contrast()
        old, _, new, offset = pair.regions()
        return Contrast(effects=tuple(effect.shifted(offset) for effect in self._losses(old, new)))

    def _losses(self, old: str, new: str) -> list[Effect]:
        if old == new:
            return []
        if (old, new) not in self._known:
            from redraft.checks.protected.losses import losses

            self._known[old, new] = [loss.effect for loss in losses(old, new, self._permission)]
        return self._known[old, new]

    @cached_property
    def _kinds(self) -> list[str]:
        """One for each part of the draft."""
        plurals = {"front matter": "front matter", "code": "inline code", "link": "link targets"}
        kinds = [plurals.get(part.kind, f"{part.kind}s") for part in protected_parts(self._draft)]
        sections = parse(self._draft).sections
        return kinds + ["sections"] * (len(sections) if len(sections) > 1 or _has_lead(self._draft) else 0)

    @cached_property
    def _permission(self) -> "Permission":
        from redraft.checks.protected.permission import Permission

        return Permission(self.task)


def _has_lead(text: str) -> bool:
    """A text under one title is not in sections, but one with a heading further down is."""
    return any(block.kind != "heading" for block in parse(text).blocks[:1])
