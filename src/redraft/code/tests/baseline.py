"""Settles, before any model call, which tests a file holds and whether it can be run at all."""

import re
import sys

from redraft.brief.request.intent import intent_of
from redraft.code.tests.failure_messages import headline
from redraft.code.tests.given_file import GivenFile
from redraft.code.tests.records import SKIPS, CaseFault, SuiteRun
from redraft.code.tests.suite import Suite
from redraft.core.task import Task
from redraft.files.editing.new_files import is_to_be_written

_NO_CASES = "[NOTSET]"


async def settle(given: GivenFile, draft: SuiteRun | None, complete: bool) -> list[str]:
    """Lists the tests that count. What the draft leaves in doubt is tried on a stand-in for the code.

    A `complete` draft has every name that the tests take from it, so what they skip for it they mean to skip.
    """
    suite = given.suite
    if suite.is_simple:
        return list(suite.asserts)
    sound = draft and draft.results and not draft.stopped and all(map(draft.passed, draft.results))
    trial = draft if draft and sound else await given.run(None)
    _refuse_faults(suite, trial, draft)
    _refuse_unrelated(given, trial, draft)
    tests = list(suite.asserts) or _collected(given, trial, draft, complete)
    if tests:
        return tests
    if trial.collected:
        raise suite.broken("every test in it is marked to be skipped or to fail", "Remove a mark.")
    raise suite.broken("it holds no tests", "Write functions named test_..., or bare asserts.")


def as_they_stand(given: GivenFile, drafts: SuiteRun, task: Task) -> list[str]:
    """Lists the tests that count for several drafts, for which nothing can stand in."""
    suite = given.suite
    awaits_a_module = False
    for fault in filter(None, (drafts.stopped, *(result.fault for result in drafts.results.values()))):
        if fault.missing and is_to_be_written(task, fault.missing, suite.place, intent_of(task).code.words):
            awaits_a_module = True
        else:
            _refuse_needs(suite, fault._with(untouched=False))
    if not (awaits_a_module or suite.asserts or given.trees.reached or drafts.loaded):
        raise suite.broken("it never imports any of the drafts", "Give the tests of these files.")
    if tests := list(suite.asserts) or _collected(given, drafts, None, complete=True):
        return tests
    raise suite.broken("it holds no tests that run", "Write functions named test_..., or bare asserts.")


def _collected(given: GivenFile, trial: SuiteRun, draft: SuiteRun | None, complete: bool) -> list[str]:
    attempts = [each for each in (draft, trial) if each and each.collected and not each.stopped]
    if not attempts:
        return given.suite.declared() if trial.stopped else []
    attempts = attempts[:1] if complete else attempts
    # Cases that the code itself supplies are not known yet, so they count as one test.
    return [
        key.removesuffix(_NO_CASES)
        for key in attempts[0].collected or ()
        if (key.endswith(_NO_CASES) and attempts[0] is trial)
        or not all(_skipped(each, key, given.trees.file) for each in attempts if key in each.results)
        or not any(key in each.results for each in attempts)
    ]


def _skipped(attempt: SuiteRun, key: str, version: str) -> bool:
    result = attempt.results[key]
    caused = result.fault and result.fault.error in SKIPS and result.fault.line_in(version)
    return result.status == "skip" and not caused


def _refuse_faults(suite: Suite, trial: SuiteRun, draft: SuiteRun | None) -> None:
    if trial.stopped and not (draft and draft.results):
        _refuse_needs(suite, trial.stopped)
        _refuse_mistakes(suite, trial.stopped, preparing=True)
    for key, result in trial.results.items():
        fault, drafts = result.fault, draft.results.get(key) if draft else None
        if result.status != "fail" or not fault or (drafts and drafts.status != "fail"):
            continue
        _refuse_needs(suite, fault)
        # Real code that fails in some other way shows that this fault was the stand-in's.
        if not drafts or (drafts.fault and drafts.fault.error == fault.error):
            between_asserts = bool(suite.asserts) and key not in suite.asserts
            _refuse_mistakes(suite, fault, preparing=between_asserts or fault.phase == "setup")


def _refuse_needs(suite: Suite, fault: CaseFault) -> None:
    """Raises UsageError if the tests fail for want of a module, a plugin, a file or the network."""
    place = _place(suite, fault)
    if fault.forbidden:
        remedy = "Mock that, pass --unconfined, or run the tests with --check-command."
        raise suite.broken(f"{place} tries to {fault.forbidden}, which the sandbox forbids", remedy)
    if fault.missing:
        remedy = "Install it, or name your project's interpreter with --python."
        remedy += " The code itself imports as `solution`." if fault.stack else ""
        raise suite.broken(f"{place} needs the module {fault.missing}, which is missing", remedy)
    if fault.error == "FixtureLookupError":
        raise suite.broken(fault.message, "Define it in a conftest.py, or install the plugin that has it.")
    if fault.never_awaited:
        remedy = "Install pytest-asyncio, and mark them @pytest.mark.asyncio or set asyncio_mode = auto."
        raise suite.broken("nothing runs its async tests", remedy)
    if fault.error == "FileNotFoundError" and fault.untouched:
        remedy = "Name the file by a path inside the project. Hidden files and secrets are never copied."
        raise suite.broken(f"{place} {headline(fault)}", remedy)


def _refuse_mistakes(suite: Suite, fault: CaseFault, preparing: bool) -> None:
    """Raises UsageError for a mistake in the tests that the stand-in cannot have caused."""
    if fault.error in SKIPS:
        if fault.phase == "load" and fault.untouched:
            raise suite.broken(f"it skips itself ({fault.message})", "Give tests that can run here.")
        return
    misspelt = fault.error == "NameError" and bool(fault.stack) and fault.stack[0][0] == suite.place
    # Merely passing the stand-in to a library, or failing to get a name from it by `*`, is no use of it.
    doubtful = fault.error in ("TypeError", "NameError") or re.search("stand-in|Anything", fault.message)
    lost = fault.phase == "load" and not fault.error
    if misspelt or (preparing and (lost or (fault.untouched and not doubtful))):
        cause = f"{_place(suite, fault)} {headline(fault)}, whatever the code does"
        variable = fault.error == "KeyError" and fault.message.isupper()
        remedy = "Tests get none of your environment variables, so set it in a conftest.py."
        raise suite.broken(cause, remedy if variable else "Fix the tests.")


def _place(suite: Suite, fault: CaseFault) -> str:
    if not fault.stack:
        return "it"
    file, line = fault.stack[0]
    return f"line {line}" if file == suite.place else f"line {line} of {file}"


def _refuse_unrelated(given: GivenFile, trial: SuiteRun, draft: SuiteRun | None) -> None:
    """Raises UsageError for tests of some other module, which would pass every version."""
    modules = {each.module.partition(".")[0] for each in given.suite.mentions.imports}
    others = modules - {*sys.stdlib_module_names, "pytest"}
    ran = any(result.status != "skip" for result in trial.results.values())
    elsewhere = others or given.has_fixtures
    if elsewhere and ran and not (trial.loaded or given.trees.reached or (draft and draft.loaded)):
        remedy = "Import it as `solution`, or pass the module that the tests import as --draft."
        raise given.suite.broken("it never imports the code", remedy)
