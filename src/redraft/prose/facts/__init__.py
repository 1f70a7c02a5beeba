"""Holding prose to its sources, and an edit to the user's draft, with no model."""

from functools import cached_property
from typing import TYPE_CHECKING

from redraft.brief.request import intent_of
from redraft.core.check import Check
from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.prose.facts.findings import against_draft

if TYPE_CHECKING:
    from redraft.prose.facts.checker import FactChecker
    from redraft.prose.facts.coverage import MainPoint

_OTHER_LANGUAGE = "Only figures were checked against the source, which is in another language."


class Grounding(Check):
    """Its parts are imported late, since one text with no source has no use for them."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._draft = task.draft.text if task.draft else ""
        self._applies = "grounding" in task.recipe.measure and bool(task.sources or self._draft)
        if not task.sources:
            if task.as_is or not _holds_only_the_users_facts(task):
                self.brief = Brief(remarks=("Facts were not verified: no --source was given.",))
        elif "grounding" not in task.recipe.measure:
            remark = f"Facts were not verified: the {task.recipe.name} recipe has no grounding."
            self.brief = Brief(remarks=(remark,))

    async def check(self, subject: Subject) -> Report:
        return self.report(subject)

    def report(self, subject: Subject) -> Report:
        if not self._applies:
            return Report(remarks=self._left_out(subject.text))
        if not self.task.sources:
            return Report((against_draft([]) if subject.text == self._draft else self._items.find(subject),))
        foreign = self._items.is_in_another_language(subject.text)
        remarks = (_OTHER_LANGUAGE,) if foreign else self._left_out(subject.text)
        return Report((self._items.find(subject),), remarks=remarks)

    async def contrast(self, pair: Pair) -> Contrast:
        return self._items.contrast(pair) if self._applies else Contrast()

    def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        return self._items.grounds.bear_out(fact, ground, evidence)

    def recount(self, subject: Subject) -> tuple[Finding, ...]:
        return (self._items.find(subject),) if self._applies else ()

    def _left_out(self, text: str) -> tuple[str, ...]:
        if not (self.task.sources and "coverage" in self.task.recipe.measure):
            return ()
        from redraft.prose.facts.coverage import left_out

        return left_out(self._points, text)

    @cached_property
    def _items(self) -> "FactChecker":
        from redraft.prose.facts.checker import FactChecker

        return FactChecker(self.task)

    @cached_property
    def _points(self) -> "list[MainPoint]":
        from redraft.prose.facts.coverage import main_points

        return main_points(source.text for source in self.task.sources)


def _holds_only_the_users_facts(task: Task) -> bool:
    """Whether it edits the user's own text, and has no leave to bring in facts that would need a source."""
    if task.first.draft is None:
        return False
    return intent_of(task).may_change.isdisjoint(("number", "date", "name", "quotation"))
