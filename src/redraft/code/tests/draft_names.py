"""Works out how a test file gets at the code: by which module names, and which names without an import."""

import sys
from dataclasses import dataclass
from pathlib import PurePath

from redraft.brief.request.intent import intent_of
from redraft.code.tests.suite import Suite
from redraft.core.task import Task
from redraft.files.editing.new_files import is_to_be_written
from redraft.files.trees.task_trees import SOLUTION, TaskTrees
from redraft.sandbox import Job, Sandbox
from redraft.text.python.mentions import Import
from redraft.text.python.source import defined_names

_FIND_MISSING = """
from importlib.util import find_spec
for name in payload:
    if not find_spec(name):
        send(name)
"""


@dataclass(frozen=True, slots=True)
class DraftNames:
    """Holds the names by which a file of tests knows the draft."""

    aliases: tuple[str, ...]
    borrowed: tuple[str, ...]
    expected: tuple[str, ...]
    """The names that the code must define for the tests to run."""


async def find_missing(suite: Suite, project: TaskTrees, sandbox: Sandbox) -> set[str]:
    """Finds the top-level modules that the file imports and the interpreter lacks."""
    unknown = sorted({_top(each) for each in _third_party(suite, project)})
    return set((await sandbox.run(Job(_FIND_MISSING, payload=unknown))).records) if unknown else set()


def name_code(suite: Suite, task: Task, project: TaskTrees, missing: set[str] | None = None) -> DraftNames:
    """Works out how a test file names the draft. Until the `missing` modules are known, it is a guess."""
    aliases, direct = _imports_of_the_draft(suite, task, project, missing)
    taken = [name for each in direct for name in each.names if not name.startswith("__")]
    starred = any("*" in each.names for each in suite.mentions.imports)
    # In a pytest file that imports the code, an undefined name is a mistake and not a request.
    borrows = bool(suite.asserts) or not (direct or project.reached)
    shadowed = _shadowed_builtins(suite, task) if borrows and not direct else []
    free = _free_names(suite) if "*" in taken or (borrows and not starred) else []
    return DraftNames(
        aliases=tuple(aliases),
        borrowed=(*suite.own_names, *suite.stdlib_names, *shadowed) if borrows else (),
        expected=tuple(name for name in dict.fromkeys([*taken, *free, *shadowed]) if name != "*"),
    )


def _imports_of_the_draft(
    suite: Suite, task: Task, project: TaskTrees, missing: set[str] | None
) -> tuple[list[str], list[Import]]:
    """Returns the module names that stand for the draft, and the test file's imports of it."""
    imports = suite.mentions.imports
    own_name = PurePath(task.draft.name or task.draft.path or "").stem if task.draft else ""
    aliases = [SOLUTION]
    if any(each.module == own_name and _is_meant(each, project) for each in imports):
        aliases.append(own_name)
    direct = [each for each in imports if each.module in (*aliases, project.module)]
    alias = None if direct or project.reached else _missing_module(suite, project, missing)
    if alias and not is_to_be_written(task, alias.partition(".")[0], suite.place, intent_of(task).code.words):
        return [*aliases, alias], [each for each in imports if each.module == alias]
    return aliases, direct


def _free_names(suite: Suite) -> list[str]:
    """Lists the names that the tests use and never define. `solution.f` stands for `f`."""
    names = []
    for name in suite.own_names:
        attributes = suite.taken_from(name) if name == SOLUTION else []
        names += attributes or [name]
    return names


def _is_meant(wanted: Import, project: TaskTrees) -> bool:
    """Tells whether an import of the draft's own name means the draft.

    A draft called random.py is not what `import random` means, unless the names are the draft's.
    """
    return wanted.module not in sys.stdlib_module_names or project.likeness(Import("", 0, wanted.names)) > 0


def _third_party(suite: Suite, project: TaskTrees) -> list[Import]:
    own = set(suite.mentions.imports)
    usual = {*sys.stdlib_module_names, "pytest", SOLUTION}
    return [each for each in project.foreign_imports() if each in own and _top(each) not in usual]


def _missing_module(suite: Suite, project: TaskTrees, tops: set[str] | None) -> str | None:
    missing = [each for each in _third_party(suite, project) if tops is None or _top(each) in tops]
    if missing and project.likeness(missing[0]):
        return missing[0].module
    # With names that come from nowhere, the code is reached already, and the module is simply missing.
    used = [each for each in missing if "*" in each.names or not suite.own_names]
    return used[-1].module if used and (used[-1].names or "." in used[-1].module) else None


def _top(wanted: Import) -> str:
    return wanted.module.partition(".")[0]


def _shadowed_builtins(suite: Suite, task: Task) -> list[str]:
    """Lists the built-in names that the tests call and the code is meant to define.

    Code may define its own `sum` when that is the task, but not its own `abs` to get past a tolerance.
    """
    called = suite.builtins_called()
    intent = intent_of(task).code
    names = set(intent.may_define)
    if not suite.own_names:
        defined = defined_names(task.draft.text) if task.draft else []
        names.update(defined or (called if len(called) == 1 else ()))
    elif not intent.shows_a_definition:
        return []
    return [name for name in called if name in names]
