"""The checks for Python: what is required of a version first, and then what can be measured."""

import ast
import asyncio
import builtins
import re

from redraft.checks.code.contrasting import Contrasting
from redraft.checks.code.lint import lint, no_lint
from redraft.checks.code.project import Project
from redraft.checks.code.required import names
from redraft.checks.code.required.examples import Expectations
from redraft.checks.code.required.signatures import check_signature
from redraft.checks.code.tests import UserTests
from redraft.code.measure import Measurements
from redraft.code.runner import Result, Runner
from redraft.core.errors import UsageError
from redraft.core.evidence import Contrast, Finding, Status
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.languages.python.imports import missing_imports
from redraft.languages.python.outline import outline
from redraft.languages.python.source import fingerprint, is_script, names_bound, parse, syntax_error
from redraft.project.edits import is_small
from redraft.request.intent import intent_of
from redraft.sandbox import NO_SANDBOX, Sandbox

_NEEDS_ITS_SURROUNDINGS = {"EOFError", "OSError", "SystemExit"}

NOTHING_TO_GO_BY = "Its results were not verified: give --tests, or an example such as f(2) == 4."


class PythonChecks:
    def __init__(self, task: Task) -> None:
        for workload in task.bench:
            _vet(workload, task)
        self._task = task
        self._sandbox = Sandbox(task.python, task.unconfined)
        project = Project(task)
        self._runner = Runner(project, self._sandbox, task.python)
        self._tests = UserTests(task, project, self._sandbox)
        self._intent = intent_of(task).code
        self._examples = Expectations(self._intent)
        offered = names.public_names(task.draft.text, self._intent.may_drop) if task.draft else []
        helpers = names.helpers(task)
        self._names = [name for name in offered if name not in helpers]
        self._measure = Measurements(task, self._runner)
        self._contrasting = Contrasting(task, project, self._sandbox, self._measure)
        self._cannot_run = ""

    @property
    def brief(self) -> Brief:
        """Only after `open` does it name the functions that the tests use."""
        draft = self._task.draft
        at_risk = self._names and not self._task.function and draft and is_small(draft.text)
        keep = [f"Keep these public names: {names.listing(self._names)}."] if at_risk else []
        task = self._task
        given = draft or task.tests or task.test_commands or task.check_commands or task.check_functions
        unjudged = "" if given or self._intent.examples else NOTHING_TO_GO_BY
        remarks = tuple(filter(None, (self._cannot_run or unjudged, *self._tests.remarks)))
        requirements = (*keep, *self._tests.requirements)
        return Brief(requirements=requirements, remarks=remarks, cannot_run=self._cannot_run)

    async def open(self) -> None:
        self._cannot_run = await self._sandbox.unavailable() or ""
        await self._tests.open()

    async def check(self, subject: Subject) -> Report:
        code = subject.text
        error = syntax_error(code)
        static = [parses(error), *(check_signature(s, outline(code)) for s in self._intent.signatures)]
        static += [names.check_names(self._names, code)] * bool(self._names)
        if error:
            static[1:] = [_not_run(finding.check, "fail", "it does not parse") for finding in static[1:]]
        tests, run, linted = await asyncio.gather(
            self._tests.check(code), self._run(subject, error), self._lint(code, error)
        )
        required = [finding for finding in run.findings if finding.tier == "required"]
        measured = [finding for finding in run.findings if finding.tier != "required"]
        findings = (static[0], required[0], *static[1:], *required[1:], *tests, *measured, *linted)
        return Report(
            findings, None, run.remarks, run.wants_inputs, missing_imports(code, self._intent.imports)
        )

    async def _run(self, subject: Subject, error: SyntaxError | None) -> Report:
        code = subject.text
        if error:
            return self._nothing_ran("fail", "it does not parse")
        if await self._sandbox.unavailable():
            return self._nothing_ran("unknown", NO_SANDBOX)
        if problem := _import_problem(code, (await self._runner.run(code)).imported):
            return self._nothing_ran("fail", "it does not import", problem)
        examples = await self._examples.check(code, outline(code), self._measure.main(code), self._runner)
        wrong = any(f.status == "fail" and f.failure != "timeout" for f in examples)
        measured = await self._measure.check(code, subject.inputs, timed=not wrong)
        findings = (Finding(check="imports", status="pass"), *examples, *measured.findings)
        return Report(findings, None, measured.remarks, measured.wants_inputs)

    def _nothing_ran(self, status: Status, reason: str, problem: str = "") -> Report:
        imports = _not_run("imports", status, reason)
        examples = [
            _not_run(name, status, f"{reason.rstrip('.')}; the request says: {e.origin}")._with(
                origin=e.origin
            )
            for name, e in self._examples.examples.items()
        ]
        imports = imports._with(detail=problem or imports.detail)
        return Report((imports, *examples, *self._measure.skipped(f"not run: {reason}")))

    async def _lint(self, code: str, error: SyntaxError | None) -> list[Finding]:
        if "lint" not in self._task.recipe.measure:
            return []
        return [no_lint("not run: it does not parse") if error else await lint(code, self._task)]

    async def contrast(self, pair: Pair) -> Contrast:
        if syntax_error(pair.candidate):
            return Contrast()
        found = await self._contrasting.contrast(pair)
        before, after = parse(pair.incumbent), parse(pair.candidate)
        alike = before and after and _comments(pair.incumbent) == _comments(pair.candidate)
        return found._with(
            equivalent=bool(before and after and alike and fingerprint(before) == fingerprint(after))
        )


def _not_run(check: str, status: Status, reason: str) -> Finding:
    return Finding(check=check, status=status, detail=f"not run: {reason}")


def parses(error: SyntaxError | None) -> Finding:
    if error is None:
        return Finding(check="parses", status="pass")
    line = (error.text or "").strip().partition("\n")[0][:120]
    detail = (f"line {error.lineno}: " if error.lineno else "") + error.msg + (f": {line}" if line else "")
    return Finding(check="parses", status="fail", detail=detail, quotes=(line,) if line else ())


def _import_problem(code: str, result: Result) -> str | None:
    """A script that stops for want of its input, its files or its arguments has nothing wrong with it."""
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
    return f"importing it {result.told()}" + remedy * ("ModuleNotFoundError" in result.kinds)


def _comments(code: str) -> list[str]:
    """The words of its comments, which are more than formatting."""
    return re.findall(r"\w+", " ".join(re.findall(r"#.*", code)))


def _vet(workload: str, task: Task) -> None:
    tree = parse(workload)
    if not tree or not tree.body:
        raise UsageError(f"--bench {workload[:60]!r} is not Python. Give a call, such as --bench 'fib(25)'.")
    if task.draft is None:
        return
    known = {
        *re.findall(r"\w+", f"{task.draft.text} {task.draft.name}"),
        *intent_of(task).code.words,
        *vars(builtins),
    }
    known |= {"math", "random", "string", "solution"}.union(*map(names_bound, tree.body))
    for node in ast.walk(tree):
        name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None
        if name and name not in known:
            raise UsageError(f"--bench calls {name}, which the code does not define. Check the spelling.")
