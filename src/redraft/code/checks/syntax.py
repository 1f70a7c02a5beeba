"""Refuses a version in which a file no longer parses. Python has a required check of its own."""

from redraft.brief.request.code.language import names_another_language
from redraft.core import bundle
from redraft.core.check import Check
from redraft.core.protocols import Report, Subject
from redraft.files.syntax import broken_syntax
from redraft.text.suffixes import language_of_file, suffix_of


class Syntax(Check):
    """Checks that an edit leaves each file as well-formed as it was, in any language."""

    async def check(self, subject: Subject) -> Report:
        for name, (before, after) in self._edits(subject.text).items():
            if not name.endswith(".py") and (fault := broken_syntax(name, before, after)):
                return Report(unusable=f"{name} no longer parses ({fault})")
        return Report()

    def _edits(self, text: str) -> dict[str, tuple[str, str]]:
        task = self.task
        if task.draft is None:
            return {}
        if task.drafts:
            return bundle.changed(task, task.draft.text, text)
        if task.language == "python" and language_of_file(task.draft.name) == "python":
            return {}
        if names_another_language(task):
            # It may be a translation. The writer still refuses to put that in the draft's place.
            return {}
        return {task.draft.name or f"draft{suffix_of(task.language)}": (task.draft.text, text)}
