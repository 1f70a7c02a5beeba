"""Examines a tree that has no base: it must import, and pass its examples and tests, and is then measured."""

import asyncio
import re

from redraft.code.engine.runner import CallResult
from redraft.code.examine.examples import Expectations
from redraft.code.examine.import_check import check_imports
from redraft.code.examine.lab import ChangeIntent, Lab
from redraft.code.examine.results import Examined
from redraft.core.evidence import Finding, Status
from redraft.core.protocols import Report
from redraft.files.trees.imports import Imports
from redraft.files.trees.tree import Tree
from redraft.sandbox import NO_SANDBOX
from redraft.text.python.outline import outline
from redraft.text.python.source import is_script, parse, syntax_error
from redraft.text.python.tree import PythonTree

_NEEDS_ITS_SURROUNDINGS = {"EOFError", "OSError", "SystemExit"}


async def examine_alone(tree: Tree, intent: ChangeIntent, lab: Lab) -> Examined:
    alone = _Alone(tree, intent, lab)
    tests, run = await asyncio.gather(alone.tests(), alone.run())
    required = [finding for finding in run.findings if finding.tier == "required"]
    measured = [finding for finding in run.findings if finding.tier != "required"]
    return Examined([*required, *tests, *measured], run.wants_inputs, remarks=list(run.remarks))


def without_tests(tree: Tree, intent: ChangeIntent) -> PythonTree:
    """Gives what the code needs in order to run. It must not be able to read its tests."""
    assert intent.drafts
    drafts, paths = intent.drafts, list(tree.files)
    if intent.task.test_commands:
        imports = Imports(tree, intent.paths)
        callers = imports.importers(intent.paths) if drafts.modules else []
        paths = imports.needed([drafts.main, *intent.paths, *callers])
    hidden = drafts.tests.paths if drafts.tests else set()
    return PythonTree(tree.read(path for path in paths if path not in hidden), drafts.roots)


class _Alone:
    """Runs the tests, the examples and the measurements of one tree."""

    def __init__(self, tree: Tree, intent: ChangeIntent, lab: Lab) -> None:
        assert intent.drafts
        self._tree, self._intent, self._lab, self._drafts = tree, intent, lab, intent.drafts
        self._python = without_tests(tree, intent)
        self._timer = lab.timers.of(intent.task, self._python, intent.drafts.main, intent.drafts.module)
        self._code = self._timer.code_of(self._python)
        self._examples = Expectations(intent.asked)

    async def tests(self) -> list[Finding]:
        return await self._drafts.tests.check(self._tree) if self._drafts.tests else []

    async def run(self) -> Report:
        code, is_one = self._code, not self._intent.task.drafts
        if is_one and syntax_error(code):
            return self._nothing_ran("fail", "it does not parse")
        if await self._lab.sandbox.unavailable():
            return self._nothing_ran("unknown", NO_SANDBOX)
        if not is_one:
            imports = await check_imports(self._python, self._drafts.modules, self._lab)
            return Report((*imports, *await self._try_examples()))
        if problem := _import_problem(code, await self._timer.runner.imported(code)):
            return self._nothing_ran("fail", "it does not import", problem)
        examples = await self._try_examples()
        wrong = any(f.status == "fail" and f.failure != "timeout" for f in examples)
        measured = await self._timer.measure.check(code, self._intent.inputs, timed=not wrong)
        findings = (Finding(check="imports", status="pass"), *examples, *measured.findings)
        return Report(findings, None, measured.remarks, measured.wants_inputs)

    async def _try_examples(self) -> list[Finding]:
        if not self._examples.examples:
            return []
        code, timer = self._code, self._timer
        return await self._examples.check(code, outline(code), timer.measure.main(code), timer.runner)

    def _nothing_ran(self, status: Status, reason: str, problem: str = "") -> Report:
        imports = Finding(check="imports", status=status, detail=problem or f"not run: {reason}")
        examples = [
            Finding(
                check=name,
                status=status,
                detail=f"not run: {reason.rstrip('.')}; the request says: {example.origin}",
                origin=example.origin,
            )
            for name, example in self._examples.examples.items()
        ]
        skipped = [] if self._intent.task.drafts else self._timer.measure.skipped(f"not run: {reason}")
        return Report((imports, *examples, *skipped))


def _import_problem(code: str, result: CallResult) -> str | None:
    """Says what went wrong in importing the code, or returns None.

    A script that stops for want of its input, its files or its arguments has nothing wrong with it.
    """
    tree = parse(code)
    if result.returned:
        return None
    excused = _NEEDS_ITS_SURROUNDINGS | (
        {"IndexError", "ValueError"} if re.search("argv|stdin", code) else set()
    )
    if tree and is_script(tree) and excused & set(result.kinds):
        return None
    if "KeyError" in result.kinds and "environ" in code and result.message.isupper():
        return f"importing it {result.told()}; the sandbox passes no environment variables, so give a default"
    remedy = "; use what is installed, or choose the interpreter with --python"
    return f"importing it {result.told()}{remedy if 'ModuleNotFoundError' in result.kinds else ''}"
