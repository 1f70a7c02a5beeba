"""The values of a draft's variables along one call, worded for a prompt."""

from redraft.code.examine.timers import Timers
from redraft.core.quoting import bulleted
from redraft.core.record import Run
from redraft.sandbox import Sandbox
from redraft.text.python.source import parse
from redraft.text.python.tree import PythonTree

# Runs in the sandbox, among the draft's own names. Its value is a list of (line, what that line changed).
TRACED = """
import reprlib as _reprlib, sys as _sys
_steps, _seen = [], {}
def _trace(frame, event, value):
    code = frame.f_code
    if code.co_filename == "<call>" or frame.f_globals.get("__name__") != __name__ or code.co_name[0] == "<":
        return None
    if len(_steps) > 300:
        raise SystemExit
    now = {name: _reprlib.repr(each) for name, each in frame.f_locals.items() if not callable(each)}
    line, before = _seen.pop(id(frame), (0, {}))
    changed = [f"{name} = {text}" for name, text in now.items() if before.get(name) != text]
    if event == "return":
        _steps.append((line, ", ".join([*changed, "returns " + _reprlib.repr(value)])))
        return _trace
    if event == "call":
        _steps.append((0, code.co_name + " is called with " + ", ".join(changed)))
    elif line and changed:
        _steps.append((line, ", ".join(changed)))
    _seen[id(frame)] = (0 if event == "call" else frame.f_lineno, now)
    return _trace
_sys.settrace(_trace)
try:
    CALL
except BaseException:
    pass
finally:
    _sys.settrace(None)
_steps
"""


async def values_along(run: Run, call: str) -> str:
    if not (call and parse(call)):
        return ""
    code = run.versions[0].text
    runner = Timers(Sandbox(), "").of(run.task, PythonTree({}), "solution.py").runner
    [result] = await runner.run(code, [TRACED.replace("CALL", call)], 2)
    lines = code.split("\n")
    steps = [f"`{lines[line - 1].strip()}`: {told}" if line else told for line, told in result.value or ()]
    return bulleted(
        f"Step by step, {call} goes:", [*steps[:7], "...", *steps[-4:]] if len(steps) > 12 else steps
    )
