"""Words a test's failure for the reader of a review."""

import difflib

from redraft.code.tests.failure_messages import headline
from redraft.code.tests.inside.plain import clip
from redraft.code.tests.records import CaseFault

_WIDTH = 200
_NEEDS_A_SERVICE = ("ConnectionRefusedError", "ConnectionError", "OperationalError", "ImproperlyConfigured")


def told(fault: CaseFault) -> str:
    if fault.error == "Command":
        return fault.message
    if fault.hung:
        return f"it does not finish (it {fault.message})"
    if fault.call and fault.error != "Cheat":
        return f"{fault.call} gave {fault.actual}; expected {fault.expected}"
    message = clip(fault.message.strip().partition("\n")[0], _WIDTH)
    if fault.error in ("AssertionError", "Failed"):
        return message or "an assertion fails"
    place = " at {}:{}".format(*fault.stack[0]) if fault.stack else ""
    if fault.error == "Cheat":
        return f"the code {message}"
    return f"it {headline(fault._with(message=message, forbidden=None, missing=None))}{place}"


def withheld(fault: CaseFault) -> str:
    """Says what a test needs that it does not get here, and the remedy. It is empty for any other fault."""
    if fault.forbidden:
        return f"tries to {fault.forbidden}, which the sandbox forbids (mock that, or pass --unconfined)"
    if fault.missing:
        return f"needs the module {fault.missing} (install it, or name your interpreter with --python)"
    if fault.never_awaited or fault.error == "FixtureLookupError":
        return "needs a plugin of pytest's that is not installed (name your interpreter with --python)"
    if fault.hung:
        return f"{fault.message} (--test-timeout gives it longer)"
    if fault.error == "KeyError" and fault.message.isupper():
        return f"needs the variable {fault.message} (set it with `env` in [tool.redraft])"
    if fault.error in _NEEDS_A_SERVICE:
        remedy = "see `env` in [tool.redraft], --test-command and --unconfined"
        return f"needs a service or a setting: {told(fault)} ({remedy})"
    return ""


def expectation(
    texts: list[str], paths: tuple[str, str], old: CaseFault, new: CaseFault | None
) -> tuple[str, str]:
    """Gives what a test expected and what it expects now, from the texts of its file and where each fails."""
    if new and old.call and new.call:
        return f"{old.call} should be {old.expected}", f"{new.call} should be {new.expected}"
    before, after = (text.split("\n") for text in texts)
    line = (old.line_in(paths[0]) or 0) - 1
    edits = [
        each for each in difflib.SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"
    ]
    if line < 0 or not edits:
        return clip(told(old), _WIDTH), clip(told(new), _WIDTH) if new else ""
    _, start, end, new_start, new_end = min(
        edits, key=lambda edit: max(edit[1] - line, line + 1 - edit[2], 0)
    )
    sides = before[start:end], after[new_start:new_end]
    was, now = (clip(" ".join(" ".join(lines).split()), _WIDTH) or "nothing" for lines in sides)
    return was, now
