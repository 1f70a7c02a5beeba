"""Recognises prose that is no answer at all, whatever checks it would pass.

A false alarm throws a good version away, so each test wants plain evidence and otherwise stays silent.
"""

from functools import cached_property

from redraft.brief.required import Requirements
from redraft.core.check import Check
from redraft.core.protocols import Report, Subject
from redraft.core.task import Task
from redraft.prose.unusable.lost_content import cut_off, gutted, off_the_subject
from redraft.prose.unusable.non_answers import (
    echoed_critique,
    placeholder,
    refusal,
    remark_on_the_edit,
    stuck_repeating,
)
from redraft.prose.unusable.submission import Submission

_TESTS = (
    refusal,
    placeholder,
    echoed_critique,
    remark_on_the_edit,
    stuck_repeating,
    cut_off,
    gutted,
    off_the_subject,
)


class UsableProse(Check):
    @cached_property
    def _required(self) -> Requirements:
        return Requirements(self.task)

    async def check(self, subject: Subject) -> Report:
        """Reports why the version is no answer, if it is none."""
        return Report(
            unusable=unusable_prose(self.task, self._required.with_readings(subject.readings), subject)
        )


def unusable_prose(task: Task, required: Requirements, subject: Subject) -> str | None:
    """Returns why a version is unusable, as words to follow "it is unusable:", or None if it is usable."""
    if _holds_only(subject.text, "\ufeff\u200b"):
        return subject.flaw or "it is empty"
    if subject.own or (task.draft and subject.text == task.draft.text):
        return None
    submission = Submission(task, required, subject)
    if subject.flaw:
        # An engine stops a reply that is stuck in a loop; the loop is then the truer reason.
        return stuck_repeating(submission)
    if _holds_only(submission.text, "\u200b#*_>`~.…\"'-"):
        return "the rewritten passage is empty" if subject.passage else "it is empty"
    return next(filter(None, (test(submission) for test in _TESTS)), None)


def _holds_only(text: str, marks: str) -> bool:
    """Tells whether a text has nothing but white space and these marks."""
    return all(char.isspace() or char in marks for char in text)
