"""Gives every expected test a fault, or none, from whatever an attempt reported. Silence fails."""

from redraft.code.tests.records import SKIPS, CaseFault, CaseResult, SuiteRun, function_of
from redraft.code.tests.suite import Suite

_SKIPPED = CaseFault(error="Skipped")
_NOT_RUN = CaseFault(message="kept this test from being run")


def faults(suite: Suite, tests: list[str], attempt: SuiteRun) -> dict[str, CaseFault | None]:
    return _of_asserts(suite, attempt) if suite.asserts else _of_pytest(tests, attempt)


def _fault(result: CaseResult | None, attempt: SuiteRun) -> CaseFault | None:
    if result is None:
        return attempt.stopped or _NOT_RUN
    if result.status == "skip":
        return result.fault if result.fault and result.fault.error in SKIPS else _SKIPPED
    return None if result.status == "pass" else result.fault or _NOT_RUN


def _of_asserts(suite: Suite, attempt: SuiteRun) -> dict[str, CaseFault | None]:
    """Gives the faults of a file of bare asserts.

    A statement that fails between asserts counts against the next, and those that then miss a name.
    """
    found: dict[str, CaseFault | None] = {}
    pending = latest = None
    for index, step in enumerate(suite.steps):
        key = suite.key(index)
        fault = _fault(attempt.results.get(key), attempt)
        if fault and not fault.line_in(suite.place):
            fault = fault.model_copy(update={"stack": (*fault.stack, (suite.place, step.lineno))})
        if key in suite.asserts:
            found[key] = pending or (latest if latest and fault and fault.error == "NameError" else fault)
            pending = None
        elif fault and not (fault.error == "SystemExit" and len(fault.stack) == 1):
            pending, latest = pending or fault, fault
    last = next(reversed(found))
    found[last] = found[last] or pending
    return found


def _of_pytest(tests: list[str], attempt: SuiteRun) -> dict[str, CaseFault | None]:
    expected, collected = _by_function(tests), _by_function(list(attempt.collected or ()))
    found = {}
    for function, keys in expected.items():
        cases = collected.get(function, [])
        # Ids can be made from the code's own values, and then the cases are told by their order.
        gone, new = _without(keys, cases), _without(cases, keys)
        renamed = dict(zip(gone, new, strict=True)) if len(gone) == len(new) else {}
        for key in keys:
            parts = cases if key == function and cases else [renamed.get(key, key)]
            found[key] = next(filter(None, (_fault(attempt.results.get(p), attempt) for p in parts)), None)
    return found


def _without(keys: list[str], others: list[str]) -> list[str]:
    unwanted = set(others)
    return [key for key in keys if key not in unwanted]


def _by_function(keys: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault(function_of(key), []).append(key)
    return groups
