"""Checks that each module of a project imports, with a version of several files in place."""

from collections.abc import Collection

from redraft.code.engine.jobs import THIRD_PARTY_IMPORT_SECONDS
from redraft.code.examine.lab import Lab
from redraft.core.evidence import Finding
from redraft.core.gains import listed
from redraft.sandbox import Job, Sandbox
from redraft.text.python.tree import PythonTree

_SCRIPT = """
import importlib, os, traceback
folder = os.path.join(os.getcwd(), "")
for name in payload:
    try:
        importlib.import_module(name)
        send(None)
    except BaseException as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(folder)]
        place = f" at {own[-1].filename[len(folder):]}:{own[-1].lineno}" if own else ""
        send([type(error).__name__, f"({str(error).replace(folder, '')[:200]}){place}"])
"""
# Any other way of failing is taken for a want of packages, files or settings, which no edit supplies.
_OWN_FAULTS = ("ImportError", "NameError", "AttributeError", "SyntaxError", "IndentationError", "TypeError")
_MOST_RESTARTS = 5


Faults = dict[str, tuple[str, str]]


async def beyond_repair(tree: PythonTree, modules: Collection[str], lab: Lab) -> tuple[set[str], list[str]]:
    """Finds the modules that no edit could make import, and gives a remark on them."""
    faults = await _remembered(tree, modules, lab)
    aside = {name: told for name, (kind, told) in faults.items() if kind not in _OWN_FAULTS}
    if not aside:
        return set(), []
    name, told = next(iter(aside.items()))
    remedy = "--python names your project's interpreter."
    return set(aside), [
        f"Left out, as not importing in the sandbox: {listed(aside)}. {name} {told}. {remedy}"
    ]


async def check_imports(tree: PythonTree, modules: Collection[str], lab: Lab) -> list[Finding]:
    if not modules:
        return []
    faults = {
        name: fault for name, fault in (await _remembered(tree, modules, lab)).items() if name in modules
    }
    if not faults:
        return [Finding(check="imports", status="pass")]
    detail = listed((f"importing {name} {told}" for name, (_, told) in faults.items()), "\n")
    return [Finding(check="imports", status="fail", shortfall=len(faults) / len(modules), detail=detail)]


async def _remembered(tree: PythonTree, modules: Collection[str], lab: Lab) -> Faults:
    key = hash(frozenset(tree.files.items()))
    if key not in lab.import_faults:
        lab.import_faults[key] = await _faults(tree, list(modules), lab.sandbox)
    return lab.import_faults[key]


async def _faults(tree: PythonTree, pending: list[str], sandbox: Sandbox) -> Faults:
    """Gives each module that fails, with the kind of error and what happened."""
    faults = {}
    for _ in range(_MOST_RESTARTS):
        if not pending:
            break
        job = Job(_SCRIPT, tree.files, pending, 120, step_seconds=THIRD_PARTY_IMPORT_SECONDS, path=tree.roots)
        outcome = await sandbox.run(job)
        for name, record in zip(pending, outcome.records, strict=False):
            if record:
                faults[name] = str(record[0]), f"raises {record[0]} {record[1]}"
        pending = pending[len(outcome.records) :]
        if pending:
            faults[pending.pop(0)] = "", f"ends the process: it {outcome.detail}"
    return faults | dict.fromkeys(pending, ("", "was not reached"))
