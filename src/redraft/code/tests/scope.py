"""Finds the tests that fail for a reason which no rewriting of the `--function` can touch."""

import re

from redraft.code.tests import expected_tests
from redraft.code.tests.given_file import GivenFile
from redraft.code.tests.records import CaseFault, SuiteRun
from redraft.text.python.function import find
from redraft.text.python.outline import outline


async def beyond_reach(
    given: GivenFile, tests: list[str], draft: str, attempt: SuiteRun, name: str
) -> set[str]:
    """Finds the tests that fail in the same way when the function refuses to run, and do not name it.

    Running finds calls through tables, fixtures and other modules. Names find a test that fails short of
    the body, on the signature or the docstring.
    """
    suite = given.suite
    failing = {key: fault for key, fault in expected_tests.faults(suite, tests, attempt).items() if fault}
    if attempt.stopped or not failing:
        return set()
    disabled = expected_tests.faults(suite, tests, await given.run(_disabled(draft, name)))

    def names_it(fault: CaseFault) -> bool:
        words = re.findall(r"\w+", f"{suite.test_source(fault)} {fault.message}")
        return name.rpartition(".")[2] in outline(draft).used_by(words)

    return {
        key
        for key, fault in failing.items()
        if fault == disabled[key] and fault.phase != "import" and not names_it(fault)
    }


def _disabled(code: str, name: str) -> str:
    """Returns the code with the function made to refuse every call.

    Every other line keeps its number, so that faults can be compared.
    """
    body = find(code, name).body
    lines = code.encode(errors="replace").split(b"\n")
    first = (getattr(body[0], "decorator_list", None) or body)[0].lineno - 1
    last = (body[-1].end_lineno or 0) - 1
    lines[first : last + 1] = [
        lines[first][: body[0].col_offset] + b"raise SystemExit",
        *[b""] * (last - first),
    ]
    return b"\n".join(lines).decode()
