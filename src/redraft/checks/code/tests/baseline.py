"""Settles, before any model call, which tests a file holds and whether it can be run at all."""

import sys

from redraft.checks.code.tests.results import SKIPS, Attempt, Fault
from redraft.checks.code.tests.runner import Runner
from redraft.checks.code.tests.suite import Suite
from redraft.checks.code.tests.wording import headline
from redraft.core.errors import UsageError

_NO_CASES = "[NOTSET]"


async def settle(runner: Runner, draft: Attempt | None) -> list[str]:
    """The tests that count. What the draft leaves in doubt is tried again on a stand-in for the code."""
    suite = runner.suite
    if suite.is_simple:
        return list(suite.asserts)
    sound = draft and draft.results and not draft.stopped and all(map(draft.passed, draft.results))
    trial = draft if draft and sound else await runner.run(None)
    _refuse_faults(suite, trial, draft)
    _refuse_unrelated(runner, trial, draft)
    tests = list(suite.asserts) or _collected(runner, trial, draft)
    if tests:
        return tests
    if trial.collected:
        raise suite.broken("every test in it is marked to be skipped or to fail", "Remove a mark.")
    raise suite.broken("it holds no tests", "Write functions named test_..., or bare asserts.")


def _collected(runner: Runner, trial: Attempt, draft: Attempt | None) -> list[str]:
    attempts = [each for each in (draft, trial) if each and each.collected and not each.stopped]
    if not attempts:
        return runner.suite.declared() if trial.stopped else []
    # Cases that the code itself supplies are not known yet, so they count as one test.
    return [
        key.removesuffix(_NO_CASES)
        for key in attempts[0].collected or ()
        if (key.endswith(_NO_CASES) and attempts[0] is trial)
        or not all(_skipped(each, key, runner.project.file) for each in attempts if key in each.results)
        or not any(key in each.results for each in attempts)
    ]


def _skipped(attempt: Attempt, key: str, version: str) -> bool:
    result = attempt.results[key]
    caused = result.fault and result.fault.error in SKIPS and result.fault.line_in(version)
    return result.status == "skip" and not caused


def _refuse_faults(suite: Suite, trial: Attempt, draft: Attempt | None) -> None:
    if trial.stopped and not (draft and draft.results) and (error := _refusal(suite, trial.stopped, True)):
        raise error
    for key, result in trial.results.items():
        if result.status == "fail" and result.fault and not (draft and draft.passed(key)):
            preparing = result.fault.phase == "setup" or (bool(suite.asserts) and key not in suite.asserts)
            if error := _refusal(suite, result.fault, preparing):
                raise error


def _refusal(suite: Suite, fault: Fault, preparing: bool) -> UsageError | None:
    """The error for a fault that no version could avoid; None if the stand-in may have caused it."""
    place = f"line {fault.stack[0][1]} of {fault.stack[0][0]}" if fault.stack else "it"
    if fault.stack and fault.stack[0][0] == suite.place:
        place = f"line {fault.stack[0][1]}"
    if fault.forbidden:
        remedy = "Mock that, pass --unconfined, or run the tests with --check-command."
        return suite.broken(f"{place} tries to {fault.forbidden}, which the sandbox forbids", remedy)
    if fault.missing and "is not a package" not in fault.message:
        remedy = (
            "Install it, or name your project's interpreter with --python. The code imports as `solution`."
        )
        return suite.broken(f"{place} needs the module {fault.missing}, which is missing", remedy)
    if fault.error == "FixtureLookupError":
        return suite.broken(fault.message, "Define it in a conftest.py, or install the plugin that has it.")
    if "async def functions are not natively supported" in fault.message:
        remedy = "Install pytest-asyncio, and mark them @pytest.mark.asyncio or set asyncio_mode = auto."
        return suite.broken("nothing runs its async tests", remedy)
    if fault.error == "Skipped" and fault.phase == "load":
        return suite.broken(f"it skips itself ({fault.message})", "Give tests that can run here.")
    if fault.error == "FileNotFoundError" and fault.untouched:
        remedy = "Name the file by a path inside the project. Hidden files and secrets are never copied."
        return suite.broken(f"{place} {headline(fault)}", remedy)
    lost_while_loading = fault.phase == "load" and not fault.error
    certain = fault.error in ("SyntaxError", "IndentationError", "NameError", "CollectError")
    if certain or (preparing and (fault.untouched or lost_while_loading)):
        return suite.broken(f"{place} {headline(fault)}, whatever the code does", "Fix the tests.")
    return None


def _refuse_unrelated(runner: Runner, trial: Attempt, draft: Attempt | None) -> None:
    """Tests of some other module would pass every version."""
    modules = {each.module.partition(".")[0] for each in runner.suite.mentions.imports}
    others = modules - {*sys.stdlib_module_names, "pytest"}
    ran = any(result.status != "skip" for result in trial.results.values())
    if others and ran and not (trial.loaded or runner.project.reached or (draft and draft.loaded)):
        remedy = "Import it as `solution`, or pass the module that the tests import as --draft."
        raise runner.suite.broken("it never imports the code", remedy)
