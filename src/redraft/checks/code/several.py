"""The checks for several drafts. Their Python runs as one tree, with the project's modules that import it."""

import os
from dataclasses import replace

from redraft.checks.base import Check
from redraft.checks.code import plain
from redraft.checks.code.contrasting import Contrasting
from redraft.checks.code.lint import lint
from redraft.checks.code.project.several import SeveralProject
from redraft.checks.code.python import parses
from redraft.checks.code.required import names
from redraft.checks.code.required.examples import Expectations
from redraft.checks.code.required.importing import Importing
from redraft.checks.code.required.signatures import check_signature
from redraft.checks.code.tests import UserTests
from redraft.checks.code.unusable import unusable_code
from redraft.code.measure import Measurements
from redraft.code.runner import Runner
from redraft.core import bundle
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding, Fix
from redraft.core.gains import listed
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.files.names import is_pytest_file, is_test
from redraft.languages.python.imports import missing_imports
from redraft.languages.python.outline import outline
from redraft.languages.python.public import missing_from
from redraft.languages.python.source import defined_names, syntax_error
from redraft.request.intent import intent_of
from redraft.sandbox import NO_SANDBOX, Sandbox

_Changed = dict[str, tuple[str, str]]


class SeveralFiles(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        assert task.draft and task.workspace
        self._first = task.draft.text
        places = zip(task.drafts, task.workspace.places, strict=True)
        self._tests = {draft.name for draft, place in places if is_test(place)}
        run = {os.path.realpath(test.path) for test in task.tests if test.path}
        self._run_as_tests = {d.name for d in task.drafts if os.path.realpath(d.path or "") in run}
        self._python = _Python(task) if any(_is_python(draft.name) for draft in task.drafts) else None
        self.brief = self._python.brief if self._python else plain.brief(task)

    async def open(self) -> None:
        if self._python:
            await self._python.open(self._first)
            self.brief = self._python.brief

    async def check(self, subject: Subject) -> Report:
        changed = bundle.changed(self.task, self._first, subject.text)
        report = await self._python.check(subject.text, changed) if self._python else Report()
        intent, flaws = intent_of(self.task).code, []
        # A file that has been emptied may have moved to another.
        for name, (old, new) in ((name, texts) for name, texts in changed.items() if texts[1].strip()):
            own = Subject(new, incumbent=old, advice=subject.advice)
            if (_is_python(name) or not name.endswith((".md", ".txt", ".rst"))) and (
                flaw := unusable_code(own, intent, python=_is_python(name))
            ):
                flaws.append(f"in {name}, {flaw}")
        return replace(report, unusable=subject.flaw or next(iter(flaws), None))

    async def contrast(self, pair: Pair) -> Contrast:
        since = bundle.changed(self.task, pair.incumbent, pair.candidate)
        found = await self._python.contrast(pair, since) if self._python else Contrast()
        spans, effects = bundle.spans(pair.candidate, bundle.names(self.task, pair.candidate)), []
        for name, (old, new) in bundle.changed(self.task, self._first, pair.candidate).items():
            if name in self._tests:
                detail = f"{name} is a test, and was edited"
                effects.append(Effect(kind="changed", counts=False, where=name, detail=detail))
            if not _is_python(name) or (is_pytest_file(name) and name not in self._run_as_tests):
                own = plain.contrast(Pair(old, new, old, findings=pair.findings), self.task, name)
                effects += [effect.moved(spans[name][0]) for effect in own.effects]
        equivalent = all(plain.contrast(Pair(*texts), self.task).equivalent for texts in since.values())
        return found._with(effects=(*found.effects, *effects), equivalent=equivalent)


class _Python:
    def __init__(self, task: Task) -> None:
        self._task, self._intent = task, intent_of(task).code
        self._sandbox, self._project = Sandbox(task.python, task.unconfined), SeveralProject(task)
        self._runner = Runner(self._project, self._sandbox, task.python)
        self._measure = Measurements(task, self._runner)
        self._contrasting = Contrasting(task, self._project, self._sandbox, self._measure)
        self._importing = Importing(self._project, self._sandbox)
        self._tests = UserTests(task, self._project, self._sandbox)
        self._examples = Expectations(self._intent)
        self._cannot_run: str | None = None
        self._broken = {d.name for d in task.drafts if _is_python(d.name) and syntax_error(d.text)}

    @property
    def brief(self) -> Brief:
        remarks = (self._cannot_run, *self._importing.remarks, *self._tests.remarks)
        return Brief(
            requirements=("Keep each file's public names.", *self._tests.requirements),
            remarks=tuple(filter(None, remarks)),
            cannot_run=self._cannot_run or "",
        )

    async def open(self, draft: str) -> None:
        if self._cannot_run is None:
            self._cannot_run = await self._sandbox.unavailable() or ""
            if not self._cannot_run:
                await self._importing.open(draft)
        await self._tests.open()

    async def check(self, code: str, changed: _Changed) -> Report:
        files = bundle.files(self._task, code)
        changed = {name: texts for name, texts in changed.items() if _is_python(name)}
        findings = [self._parses(files, changed), self._names(changed)]
        for signature in self._intent.signatures:
            homes = (text for name, text in files.items() if _is_python(name) and signature.name in text)
            tried = [check_signature(signature, outline(text)) for text in (*homes, "")]
            findings.append(next((each for each in tried if each.status == "pass"), tried[0]))
        if self._cannot_run:
            unrun = ("imports", *self._examples.examples)
            findings += [
                Finding(check=name, status="unknown", detail=f"not run: {NO_SANDBOX}") for name in unrun
            ]
        else:
            findings += await self._importing.check(code)
            main = files[self._project.main.name]
            if self._examples.examples:
                findings += await self._examples.check(
                    code, outline(main), self._measure.main(main), self._runner
                )
        return Report((*findings, *await self._tests.check(code)), fix=self._fix(files, changed))

    async def contrast(self, pair: Pair, changed: _Changed) -> Contrast:
        found = await self._contrasting.contrast(pair)
        changed = {name: texts for name, texts in changed.items() if _is_python(name)}
        if "lint" not in self._task.recipe.measure or not changed:
            return found
        before, after = [
            await _lint({name: texts[side] for name, texts in changed.items()}) for side in (0, 1)
        ]
        return found._with(before=(*found.before, before), after=(*found.after, after))

    def _parses(self, files: dict[str, str], changed: _Changed) -> Finding:
        doubtful = sorted(self._broken.union(changed))
        errors = {name: error for name in doubtful if (error := syntax_error(files[name]))}
        if not errors:
            return parses(None)
        name, error = next(iter(errors.items()))
        first = parses(error)
        return first._with(detail=f"{name}, {first.detail}", shortfall=len(errors) / len(files))

    def _names(self, changed: _Changed) -> Finding:
        """A name that the request mentions may move to another of the files."""
        arrived = {n for old, new in changed.values() for n in {*defined_names(new)} - {*defined_names(old)}}
        may_go = self._intent.may_drop | (arrived & self._intent.words)
        missing = [
            f"{each} in {name}"
            for name, (old, new) in changed.items()
            if not is_pytest_file(name) and not syntax_error(new)
            for each in missing_from(new, names.public_names(old, may_go))
        ]
        detail = f"no longer defined: {listed(missing)}; callers may need them" if missing else ""
        return Finding(check=names.CHECK, status="fail" if missing else "pass", detail=detail)

    def _fix(self, files: dict[str, str], changed: _Changed) -> Fix | None:
        fixes = {name: fix for name in changed if (fix := missing_imports(files[name], self._intent.imports))}
        notes = tuple(f"{note} in {name}" for name, fix in fixes.items() for note in fix.notes)
        fixed = files | {name: fix.text for name, fix in fixes.items()}
        return Fix(text=bundle.pack(fixed), notes=notes) if fixes else None


async def _lint(files: dict[str, str]) -> Finding:
    found = {name: await lint(text) for name, text in files.items()}
    name = max(found, key=lambda each: (found[each].value is None, found[each].value))
    if not found[name].value:
        return found[name]
    return found[name]._with(
        value=sum(f.value or 0 for f in found.values()), detail=f"{name}: {found[name].detail}"
    )


def _is_python(name: str) -> bool:
    return name.endswith(".py")
