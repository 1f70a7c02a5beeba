"""Holds prose to its sources, and an edit to the user's draft, with no model."""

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
    """Checks the numbers, dates, names and quotations of a version.

    Its parts are imported late, since one text with no source has no use for them.
    """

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
        """Returns the grounding finding for a version, with remarks on the main points that it leaves out."""
        if not self._applies:
            return Report(remarks=self._coverage_remarks(subject.text))
        if not self.task.sources:
            return Report(
                (against_draft([]) if subject.text == self._draft else self._checker.find(subject),)
            )
        foreign = self._checker.is_in_another_language(subject.text)
        remarks = (_OTHER_LANGUAGE,) if foreign else self._coverage_remarks(subject.text)
        return Report((self._checker.find(subject),), remarks=remarks)

    async def contrast(self, pair: Pair) -> Contrast:
        return self._checker.contrast(pair) if self._applies else Contrast()

    def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Tells whether a reader's evidence really clears a flagged fact on this ground."""
        return self._checker.grounds.bear_out(fact, ground, evidence)

    def recount(self, subject: Subject) -> tuple[Finding, ...]:
        """Returns the finding again, after a reader has cleared some of its flags."""
        return (self._checker.find(subject),) if self._applies else ()

    def _coverage_remarks(self, text: str) -> tuple[str, ...]:
        """Returns a remark for each main point of the sources that the text seems to lack."""
        if not (self.task.sources and "coverage" in self.task.recipe.measure):
            return ()
        from redraft.prose.facts.coverage import omission_remarks

        return omission_remarks(self._points, text)

    @cached_property
    def _checker(self) -> "FactChecker":
        from redraft.prose.facts.checker import FactChecker

        return FactChecker(self.task)

    @cached_property
    def _points(self) -> "list[MainPoint]":
        from redraft.prose.facts.coverage import main_points

        return main_points(source.text for source in self.task.sources)


def _holds_only_the_users_facts(task: Task) -> bool:
    """Tells whether the task edits the user's text, and may bring in no fact that would need a source."""
    if task.first.draft is None:
        return False
    return intent_of(task).may_change.isdisjoint(("number", "date", "name", "quotation"))
