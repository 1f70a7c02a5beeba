"""Checks a version that is a file of tests, by running it against the module among the sources."""

import ast
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from redraft.brief.request.intent import intent_of
from redraft.code.checks.required import names
from redraft.core.check import Check
from redraft.core.effects import Effect
from redraft.core.errors import UsageError
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Document, Task
from redraft.files.names import is_pytest_file
from redraft.files.trees.task_trees import TaskTrees
from redraft.text.python.mentions import mentions
from redraft.text.python.source import FunctionNode, parse

NOTHING_TO_GO_BY = "Its results were not verified: give --tests, or an example such as f(2) == 4."
CHECK = "its tests pass"
_REMARK = "The tests were run against the source as it is, so they hold it to what it does, right or wrong."
_MOST_NAMED = 5
_IF_RIGHT = "If a test is right and the source is wrong, keep it, and mark it xfail with the reason."


class WrittenTests:
    """Requires that written tests pass on their module, and that none of the user's was dropped."""

    def __init__(self, task: Task, checks_of: Callable[[Task], Check]) -> None:
        """Takes `checks_of` to make the checks of a task, which here has the module as its draft."""
        self._task, self._checks_of = task, checks_of
        self._modules = modules_among(task)
        self._unverified = False
        self._names = [TaskTrees(self._task_for(module)).module for module in self._modules]

    @property
    def requirement(self) -> str:
        imports = " or ".join(f"`{name}`" for name in self._names)
        return f"If you write tests, import the source as {imports} and do not copy it. pytest will run them."

    def briefed(self, brief: Brief) -> Brief:
        """Adds the requirement. Whether anything verifies a version is now for each one to say."""
        self._unverified = NOTHING_TO_GO_BY in brief.remarks
        remarks = tuple(remark for remark in brief.remarks if remark != NOTHING_TO_GO_BY)
        return brief._with(requirements=(*brief.requirements, self.requirement), remarks=remarks)

    def beside(self, report: Report) -> Report:
        """Completes the report on a version that is no file of tests."""
        if not self._unverified:
            return report
        return replace(report, remarks=(*report.remarks, NOTHING_TO_GO_BY))

    def are_tests(self, code: str) -> bool:
        """Says whether a version is tests of a source, and not new code that has some tests beside it."""
        definitions = _definitions(code)
        if not any(map(_is_test, definitions)):
            return False
        copied = {ast.dump(node) for module in self._modules for node in _definitions(module.text)}
        has_own_code = any(not _is_test(node) and ast.dump(node) not in copied for node in definitions)
        return not has_own_code or self._tested_by(code) is not None

    async def check(self, code: str) -> Report:
        """Gives one finding for all of the tests, since each version has other ones."""
        findings = [await self._run(code)]
        draft = self._task.draft
        if draft and (kept := names.public_names(draft.text, intent_of(self._task).code.may_drop)):
            findings.append(names.check_names(kept, code))
        return Report(tuple(findings), remarks=(_REMARK,))

    def contrast(self, pair: Pair) -> Contrast:
        """Names each of the user's tests that was edited, since a test that passes may have been weakened."""
        now = {ast.dump(test) for test in _tests_in(pair.candidate)}
        edited = [test.name for test in _tests_in(pair.original or "") if ast.dump(test) not in now]
        effects = (
            Effect(kind="untested", where=name, detail=f"{name} was edited, and may now catch less")
            for name in edited
        )
        return Contrast(equivalent=pair.candidate == pair.incumbent, effects=tuple(effects))

    async def _run(self, code: str) -> Finding:
        module = self._tested_by(code)
        if module is None:
            detail = f"It never imports the source. {self.requirement}"
            return Finding(check=CHECK, status="fail", detail=detail, shortfall=1)
        try:
            checks = self._checks_of(self._task_for(module, code))
            await checks.open()
            report = await checks.check(Subject(module.text, own=True))
        except UsageError as error:
            return Finding(check=CHECK, status="fail", detail=str(error), shortfall=1)
        return _summed([finding for finding in report.findings if finding.tier == "required"])

    def _tested_by(self, code: str) -> Document | None:
        """Finds the source that the tests import. Tests of a pasted copy would pass, and prove nothing."""
        words = {word for each in mentions(code).imports for word in (*each.module.split("."), *each.names)}
        named = list(zip(self._modules, self._names, strict=True))
        by_name = [module for module, name in named if name.rpartition(".")[2] in words]
        by_package = [module for module, name in named if name.partition(".")[0] in words]
        return next(iter(by_name + by_package), None)

    def _task_for(self, module: Document, code: str = "") -> Task:
        """Turns the task around: the module is the draft, and the version is its tests."""
        task = self._task
        tests = Document(text=code, name=f"test_{PurePath(module.name).stem}.py")
        if task.draft and task.draft.path:
            tests = Document(text=code, name=task.draft.name, path=task.draft.path)
        return Task(
            recipe=task.recipe._with(measure=()),
            language="python",
            draft=module,
            tests=(tests,) if code else (),
            python=task.python,
            unconfined=task.unconfined,
            as_is=True,
        )


def modules_among(task: Task) -> list[Document]:
    """Lists the sources that a version could be the tests of. There are none if it has tests of its own."""
    if task.tests or task.function or task.language != "python":
        return []
    own = task.draft and task.draft.path
    python = [each for each in task.sources if each.name.endswith(".py") and each.path != own]
    return [each for each in python if not is_pytest_file(each.name)]


def _definitions(code: str) -> list[FunctionNode | ast.ClassDef]:
    tree = parse(code)
    return [node for node in tree.body if isinstance(node, FunctionNode | ast.ClassDef)] if tree else []


def _tests_in(code: str) -> list[FunctionNode]:
    tree = parse(code)
    functions = [node for node in ast.walk(tree) if isinstance(node, FunctionNode)] if tree else []
    return list(filter(_is_test, functions))


def _is_test(node: FunctionNode | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(isinstance(each, FunctionNode) and _is_test(each) for each in node.body)
    return node.name.startswith("test")


def _summed(findings: list[Finding]) -> Finding:
    failed = [finding for finding in findings if finding.status == "fail"]
    if failed:
        named = [f"{each.check}: {each.detail}" for each in failed[:_MOST_NAMED]]
        if len(failed) > _MOST_NAMED:
            named.append(f"and {len(failed) - _MOST_NAMED} more")
        detail = "\n".join([*named, _IF_RIGHT])
        return Finding(check=CHECK, status="fail", detail=detail, shortfall=len(failed) / len(findings))
    if unknown := [finding for finding in findings if finding.status == "unknown"]:
        return Finding(check=CHECK, status="unknown", detail=unknown[0].detail)
    return Finding(check=CHECK, status="pass")
