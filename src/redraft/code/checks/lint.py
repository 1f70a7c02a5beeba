"""Counts what ruff finds wrong with a version. Style is no part of it."""

import asyncio
import json
import subprocess
from functools import lru_cache
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.evidence import Finding
from redraft.core.task import Task
from redraft.text.python.function import locate

# Pyflakes, pylint's errors, bare `except`, and those bugbear rules that point at a bug.
_RULES = (
    "E9,F,PLE,E722,W605,B002,B003,B004,B005,B006,B012,B014,B015,B016,B019,B020,B021,B022,B023,B025,"
    "B029,B030,B031,B032,B033,B035"
)
# Star imports, and an f-string with nothing to fill in, are matters of taste.
_TOLERATED = "F403,F405,F541"
_SHOWN = 8


def no_lint(detail: str) -> Finding:
    return Finding(check="lint", kind="lint", tier="measured", status="unknown", detail=detail)


async def lint(code: str, task: Task | None = None) -> Finding:
    try:
        problems = await asyncio.to_thread(_ruff, code)
    except (OSError, ImportError, ValueError, subprocess.SubprocessError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        return no_lint(f"ruff could not run ({cause}). Reinstall it: pip install --force-reinstall ruff")
    lines = code.split("\n")
    aside = _out_of_scope(code, task) if task else set()
    problems = tuple(problem for problem in problems if _row(problem) not in aside)
    shown = [
        (problem, "".join(lines[_row(problem) - 1 : _row(problem)]).strip()) for problem in problems[:_SHOWN]
    ]
    notes = [
        f"line {_row(each)}: {each['message']:.160} ({each['code']}): {line:.120}" for each, line in shown
    ]
    if len(problems) > _SHOWN:
        notes.append(f"and {len(problems) - _SHOWN} more")
    if len(problems) > 1:
        # A verdict quotes the first line alone, and two versions may share their first problem.
        notes[0] = f"{len(problems)} problems; {notes[0]}"
    return Finding(
        check="lint",
        kind="lint",
        tier="measured",
        status="fail" if problems else "pass",
        shortfall=len(problems) / (len(problems) + 1),
        detail="\n".join(notes) or "ruff finds nothing wrong",
        value=len(problems),
        noise=0,
        unit="problems",
        quotes=tuple(dict.fromkeys(line for _, line in shown if line)),
    )


def _out_of_scope(code: str, task: Task) -> set[int]:
    """Finds the lines outside `--function` that the draft has too. A new import or helper is in scope."""
    if not (task.function and task.draft):
        return set()
    try:
        start, end = locate(code, task.function)
    except UsageError:  # this version has lost the function
        return set()
    inside = range(code.count("\n", 0, start), code.count("\n", 0, end) + 1)
    known = set(task.draft.text.split("\n"))
    return {at + 1 for at, line in enumerate(code.split("\n")) if at not in inside and line in known}


@lru_cache(maxsize=32)
def _ruff(code: str) -> tuple[dict[str, Any], ...]:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    # Without --ignore-noqa, a revision could win by silencing a warning.
    options = ["--isolated", "--no-cache", "--no-fix", "--ignore-noqa", "--exit-zero", "--output-format=json"]
    rules = [f"--select={_RULES}", f"--ignore={_TOLERATED}", "--target-version=py314"]
    done = subprocess.run(
        [find_ruff_bin(), "check", *options, *rules, "--stdin-filename=solution.py", "-"],
        input=code.encode(errors="replace"),
        capture_output=True,
        check=True,
        timeout=60,
        env={},
    )
    return tuple(sorted(json.loads(done.stdout), key=_row))


def _row(problem: dict[str, Any]) -> int:
    return int(problem["location"]["row"])


async def lint_several(files: dict[str, str]) -> Finding:
    found = {name: await lint(text) for name, text in files.items()}
    name = max(found, key=lambda each: (found[each].value is None, found[each].value))
    if not found[name].value:
        return found[name]
    return found[name]._with(
        value=sum(f.value or 0 for f in found.values()), detail=f"{name}: {found[name].detail}"
    )
