"""Words a failure for the reviser: the call, the two values, and the lines."""

from redraft.code.tests.inside.plain import clip
from redraft.code.tests.records import SKIPS, CaseFault
from redraft.code.tests.suite import Suite


def headline(fault: CaseFault) -> str:
    """Says what happened, in words that follow the name of whoever did it."""
    if fault.error in ("", "Cheat"):
        return fault.message
    if fault.error in SKIPS:
        return "caused the test to be skipped" + (f" ({fault.message})" if fault.message else "")
    if fault.error == "SystemExit":
        return f"called exit({fault.message})"
    if fault.error == "MemoryError":
        return "ran out of memory"
    raised = f"raised {fault.error}" + (f": {fault.message}" if fault.message else "")
    if fault.forbidden:
        return f"tried to {fault.forbidden}, which the sandbox forbids without --unconfined: it {raised}"
    if fault.missing and "." not in fault.missing:
        return f"{raised} (--python names the interpreter whose packages count)"
    return raised


def explain(fault: CaseFault, suite: Suite, code_line: tuple[int, str] | None) -> str:
    lines = [_summary(fault, code_line is not None)]
    if code_line:
        lines.append(f"line {code_line[0]} of the code: {clip(code_line[1], 200)}")
    if number := fault.line_in(suite.place):
        where = f"  (where {', '.join(fault.where)})" if fault.where else ""
        lines.append(f"line {number} of {suite.title}: {clip(_statement(suite, number), 300)}{where}")
    return "\n".join(lines)


def case(fault: CaseFault, test: str, code_line: str) -> str:
    """Words a test's failure in one line."""
    summary = _summary(fault, bool(code_line))
    if fault.call:
        return summary
    place = f" at `{clip(code_line, 200)}`" if code_line else ""
    return f"{test}: {summary}{place}"


def _summary(fault: CaseFault, in_code: bool) -> str:
    if fault.call and fault.error != "Cheat":
        # unittest's own message only repeats the two values.
        note = f" ({fault.message})" if fault.message and " != " not in fault.message else ""
        return f"{fault.call} gave {fault.actual}; expected {fault.expected}{note}"
    if fault.phase == "import":
        return f"When imported, the code {headline(fault)}"
    if in_code or fault.error in ("", "Cheat", *SKIPS):
        return f"The code {headline(fault)}"
    if fault.error in ("AssertionError", "Failed"):
        return (
            "The test failed"
            + (f" on {fault.inside}" if fault.inside else "")
            + (f": {fault.message}" if fault.message else "")
        )
    return f"The test {headline(fault)}"


def _statement(suite: Suite, number: int) -> str:
    """Quotes a line of the tests, with the rest of its statement if its brackets are left open."""
    text = ""
    for line in suite.lines[number - 1 : number + 9]:
        text = f"{text} {line.strip()}".strip()
        if sum(map(text.count, "([{")) <= sum(map(text.count, ")]}")):
            break
    return text
