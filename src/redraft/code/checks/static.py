"""Checks what is required of Python and can be told without a run: it parses, and keeps its names."""

import ast
import builtins
import re

from redraft.brief.request.intent import intent_of
from redraft.code.checks.required import names
from redraft.code.checks.required.signatures import check_signature
from redraft.core import bundle
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding, Fix
from redraft.core.gains import listed
from redraft.core.task import Task
from redraft.files.editing.edits import is_small
from redraft.files.names import is_pytest_file
from redraft.text.python.imports import missing_imports
from redraft.text.python.outline import outline
from redraft.text.python.public import missing_from
from redraft.text.python.source import defined_names, names_bound, parse, syntax_error

_Changed = dict[str, tuple[str, str]]


class OneFile:
    """Holds a lone draft to the requirements that need no run."""

    def __init__(self, task: Task) -> None:
        for workload in task.bench:
            _vet(workload, task)
        self._task, self._intent = task, intent_of(task).code
        offered = names.public_names(task.draft.text, self._intent.may_drop) if task.draft else []
        self.helpers = frozenset(names.helpers(task))
        self._names = [name for name in offered if name not in self.helpers]

    @property
    def requirements(self) -> list[str]:
        draft = self._task.draft
        is_at_risk = self._names and not self._task.function and draft and is_small(draft.text)
        return [f"Keep these public names: {names.listing(self._names)}."] if is_at_risk else []

    def findings(self, code: str) -> list[Finding]:
        error = syntax_error(code)
        found = [check_signature(each, outline(code)) for each in self._intent.signatures]
        if self._names:
            found.append(names.check_names(self._names, code))
        if error:
            found = [
                Finding(check=f.check, status="fail", detail="not run: it does not parse") for f in found
            ]
        return [_parses(error), *found]

    def fix(self, code: str) -> Fix | None:
        return missing_imports(code, self._intent.imports)


class SeveralFiles:
    """Holds several drafts to the requirements that need no run."""

    helpers = frozenset[str]()

    def __init__(self, task: Task) -> None:
        assert task.draft
        self._task, self._intent, self._first = task, intent_of(task).code, task.draft.text
        self._broken = {d.name for d in task.drafts if d.name.endswith(".py") and syntax_error(d.text)}
        self.requirements = ["Keep each file's public names."]

    def findings(self, code: str) -> list[Finding]:
        files, changed = bundle.files(self._task, code), self._changed(code)
        found = [self._parses(files, changed), self._names(changed)]
        for signature in self._intent.signatures:
            homes = (text for name, text in files.items() if name.endswith(".py") and signature.name in text)
            tried = [check_signature(signature, outline(text)) for text in (*homes, "")]
            found.append(next((each for each in tried if each.status == "pass"), tried[0]))
        return found

    def fix(self, code: str) -> Fix | None:
        files, changed = bundle.files(self._task, code), self._changed(code)
        fixes = {name: fix for name in changed if (fix := missing_imports(files[name], self._intent.imports))}
        notes = tuple(f"{note} in {name}" for name, fix in fixes.items() for note in fix.notes)
        fixed = files | {name: fix.text for name, fix in fixes.items()}
        return Fix(text=bundle.pack(fixed), notes=notes) if fixes else None

    def _changed(self, code: str) -> _Changed:
        changed = bundle.changed(self._task, self._first, code)
        return {name: texts for name, texts in changed.items() if name.endswith(".py")}

    def _parses(self, files: dict[str, str], changed: _Changed) -> Finding:
        doubtful = sorted(self._broken.union(changed))
        errors = {name: error for name in doubtful if (error := syntax_error(files[name]))}
        if not errors:
            return _parses(None)
        name, error = next(iter(errors.items()))
        first = _parses(error)
        return first._with(detail=f"{name}, {first.detail}", shortfall=len(errors) / len(files))

    def _names(self, changed: _Changed) -> Finding:
        """Checks that the files have kept their public names.

        A name that the request mentions may move to another of the files.
        """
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


def _parses(error: SyntaxError | None) -> Finding:
    if error is None:
        return Finding(check="parses", status="pass")
    line = (error.text or "").strip().partition("\n")[0][:120]
    detail = (f"line {error.lineno}: " if error.lineno else "") + error.msg + (f": {line}" if line else "")
    return Finding(check="parses", status="fail", detail=detail, quotes=(line,) if line else ())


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
