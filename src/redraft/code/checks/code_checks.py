"""Gathers the checks for code, of one file or several. Whatever needs a run is left to `examine`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from redraft.brief.request.intent import intent_of
from redraft.code.checks import textual
from redraft.code.checks.examiner import Examiner
from redraft.code.checks.lint import lint, lint_several, no_lint
from redraft.code.checks.static import OneFile, SeveralFiles
from redraft.code.checks.unusable import unusable_code
from redraft.code.checks.written_tests import NOTHING_TO_GO_BY, WrittenTests, modules_among
from redraft.core import bundle
from redraft.core.check import Check
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.files.names import is_test
from redraft.text.python.source import syntax_error

_ONLY_PYTHON = "Only Python is run and measured. For other code, --test-command supplies the evidence."


class CodeChecks(Check):
    """Checks each version of a task's code, and contrasts it with the one before."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._is_python = task.language == "python"
        self._static = (SeveralFiles if task.drafts else OneFile)(task) if self._is_python else None
        self._examining = Examiner(task, self._static.helpers if self._static else frozenset())
        self._written = WrittenTests(task, CodeChecks) if modules_among(task) else None
        self.brief = self._brief()

    async def open(self) -> None:
        await self._examining.open()
        self.brief = self._brief()

    async def check(self, subject: Subject) -> Report:
        report, unusable = Report(), self._unusable(subject)
        if self._written and self._written.are_tests(subject.text):
            report = await self._written.check(subject.text)
        elif self._static:
            code = subject.text
            found, linted = await asyncio.gather(
                self._examining.alone(code, subject.inputs), self._lint(code)
            )
            parses, *static = self._static.findings(code)
            findings = (parses, *found.findings[:1], *static, *found.findings[1:], *linted)
            report = Report(findings, None, tuple(found.remarks), found.wants_inputs, self._static.fix(code))
            report = self._written.beside(report) if self._written else report
        return replace(report, unusable=unusable, wants_inputs=report.wants_inputs and not unusable)

    async def contrast(self, pair: Pair) -> Contrast:
        task = self.task
        if self._written and self._written.are_tests(pair.candidate):
            return self._written.contrast(pair)
        is_one_module = self._is_python and not task.drafts
        if is_one_module and syntax_error(pair.candidate):
            return Contrast()
        found = await self._examining.contrast(pair)
        changed = bundle.changed(task, pair.incumbent, pair.candidate)
        alike = (textual.differs_only_in_layout(*texts, python=is_one_module) for texts in changed.values())
        found = found._with(equivalent=all(alike), effects=(*found.effects, *self._textual_effects(pair)))
        modules = {name: texts for name, texts in changed.items() if name.endswith(".py")}
        if not (task.drafts and modules and "lint" in task.recipe.measure):
            return found
        before, after = [
            await lint_several({name: texts[side] for name, texts in modules.items()}) for side in (0, 1)
        ]
        return found._with(before=(*found.before, before), after=(*found.after, after))

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        are_tests = self._written and self._written.are_tests(text)
        return await self._examining.probe(text, probes) if self._is_python and not are_tests else ()

    def _brief(self) -> Brief:
        """Says what the checks will require of the code.

        Only after `open` does it name the functions that the tests use.
        """
        task, examining = self.task, self._examining
        if not self._static:
            return Brief(remarks=() if task.check_commands or task.test_commands else (_ONLY_PYTHON,))
        given = task.draft or task.tests or task.test_commands or task.check_commands or task.check_functions
        unjudged = "" if given or intent_of(task).code.examples else NOTHING_TO_GO_BY
        brief = Brief(
            requirements=(*self._static.requirements, *examining.tests.requirements),
            remarks=tuple(filter(None, (examining.cannot_run or unjudged, *examining.remarks))),
            cannot_run=examining.cannot_run,
        )
        return self._written.briefed(brief) if self._written else brief

    def _unusable(self, subject: Subject) -> str | None:
        task, intent = self.task, intent_of(self.task).code
        if not (task.drafts and task.draft):
            return unusable_code(subject, intent, python=self._is_python)
        for name, (old, new) in bundle.changed(task, task.draft.text, subject.text).items():
            # A file that has been emptied may have moved to another.
            if new.strip() and not name.endswith((".md", ".txt", ".rst")) and not subject.flaw:
                own = Subject(new, incumbent=old, advice=subject.advice)
                if flaw := unusable_code(own, intent, python=name.endswith(".py")):
                    return f"in {name}, {flaw}"
        return subject.flaw

    async def _lint(self, code: str) -> list[Finding]:
        if "lint" not in self.task.recipe.measure or self.task.drafts:
            return []
        return [no_lint("not run: it does not parse") if syntax_error(code) else await lint(code, self.task)]

    def _textual_effects(self, pair: Pair) -> list[Effect]:
        task, effects = self.task, []
        if pair.original is None:
            return []
        if not task.drafts:
            return [] if self._is_python else textual.lost_licence(pair.original, pair.candidate, task)
        spans = bundle.spans(pair.candidate, bundle.names(task, pair.candidate))
        for name, (old, new) in bundle.changed(task, pair.original, pair.candidate).items():
            if old and is_test(self._examining.places[name]):
                effects.append(
                    Effect(
                        kind="changed", counts=False, where=name, detail=f"{name} is a test, and was edited"
                    )
                )
            if not name.endswith(".py"):
                effects += [effect.shifted(spans[name][0]) for effect in textual.lost_licence(old, new, task)]
        return effects
