"""The user's own checks: Python functions and shell commands. Neither is confined."""

import asyncio
import functools
import inspect
import os
import shlex
import signal
import subprocess
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from redraft.core import bundle
from redraft.core.check import Check
from redraft.core.evidence import Finding, Kind
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task
from redraft.text.suffixes import suffix_of

CheckFunction = Callable[[str], bool | Finding | Awaitable[bool | Finding]]

COMMAND_SECONDS = 300.0
COMMAND_OUTPUT_BYTES = 50_000_000
SHOWN_BYTES = 1_200
_BLIND = (
    '--check-command "{}" cannot see the version: it has no {{file}} and did not read standard input, so it '
    "checks only what is on disk. To run it with the version in place, use --test-command."
)


class OwnChecks(Check):
    def __init__(self, task: Task, functions: Sequence[CheckFunction]) -> None:
        super().__init__(task)
        self._functions = functions
        self.brief = Brief(requirements=tuple(filter(None, map(purpose_of, functions))))
        self._known: dict[tuple[str, str, str], Finding] = {}

    async def open(self) -> None:
        if self.task.check_commands:
            from redraft.files.trees.projects import notice_secrets_around

            notice_secrets_around(Path.cwd())

    async def check(self, subject: Subject) -> Report:
        text, commands = subject.text, self.task.check_commands
        findings = [finding for function in self._functions for finding in await run_function(function, text)]
        ran = [await self._run(command, text) for command in commands]
        blind = (each for each, f in zip(commands, ran, strict=True) if f.status != "unknown" and not f.kind)
        return Report((*findings, *ran), warnings=tuple(_BLIND.format(each) for each in blind))

    async def _run(self, command: str, text: str) -> Finding:
        """Runs a check command on a version. With several drafts it runs on each, and all must pass."""
        task, found = self.task, []
        if not task.drafts:
            return await run_command(command, text, task)
        documents = [*task.drafts, *bundle.created(task, text)]
        for draft, own in zip(documents, bundle.files(task, text).values(), strict=True):
            if (key := (command, draft.name, own)) not in self._known:
                self._known[key] = await run_command(command, own, task._with(draft=draft))
            if not self._known[key].kind:
                return self._known[key]
            found.append(self._known[key]._with(detail=f"{draft.name}: {self._known[key].detail}"))
        failed = [finding for finding in found if finding.status == "fail"]
        return failed[0]._with(shortfall=len(failed) / len(found)) if failed else self._known[key]


def name_of(function: object) -> str:
    """Returns the name that a user's check function is reported under."""
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return "check" if name == "<lambda>" else str(name)


def purpose_of(function: object) -> str:
    """Returns the first paragraph of a check's own docstring, on one line."""
    if isinstance(function, functools.partial):
        return purpose_of(function.func)
    # The docstring of `str.isupper` or `bool` says nothing to a writer.
    is_foreign = (
        inspect.isbuiltin(function) or inspect.ismethoddescriptor(function) or inspect.isclass(function)
    )
    written = None if is_foreign else getattr(function, "__doc__", None)
    return (
        " ".join(inspect.cleandoc(written).partition("\n\n")[0].split()) if isinstance(written, str) else ""
    )


async def run_function(function: CheckFunction, text: str) -> list[Finding]:
    """Calls a user's check function on a text, and turns its answer or its exception into a finding."""
    name = name_of(function)
    try:
        result: object = await asyncio.to_thread(function, text)
        if inspect.isawaitable(result):
            result = await result
    except AssertionError as error:
        return [Finding(check=name, status="fail", detail=str(error) or "an assertion failed")]
    except (Exception, SystemExit) as error:
        detail = f"the check raised {type(error).__name__}: {error}"
        return [Finding(check=name, status="unknown", detail=detail)]
    if isinstance(result, Finding):
        return [result._with(check=name) if result.check == "check" else result]
    # By name, so that NumPy's booleans count too.
    if type(result).__name__ not in ("bool", "bool_"):
        detail = f"the check returned {type(result).__name__}: return a bool or a Finding"
        return [Finding(check=name, status="unknown", detail=detail)]
    # A function's docstring is the only hint that a bare False can give the reviser.
    return [Finding(check=name, status="pass" if result else "fail", detail=purpose_of(function))]


async def run_command(command: str, text: str, task: Task) -> Finding:
    """Run it in the user's shell, with the version as `{file}` and on standard input."""
    import tempfile

    check = f"command: {command}"
    name = (
        Path(task.draft.path).name if task.draft and task.draft.path else f"version{suffix_of(task.language)}"
    )
    with tempfile.TemporaryDirectory(prefix="redraft-") as folder, tempfile.TemporaryFile() as output:
        file = Path(folder, name)
        file.write_text(text, encoding="utf-8", errors="replace", newline="")
        with file.open("rb", buffering=0) as stdin:
            status = await _exit_status(_with_file(command, str(file)), stdin, output)
            saw = stdin.tell() > 0 or not text or any(name in command for name in ("{file}", "/dev/stdin"))
        kind: Kind | None = "command" if saw else None
        said = _ends_of(output).replace(folder + os.sep, "")
    if status == 0:
        return Finding(check=check, status="pass", detail="exit status 0", kind=kind)
    from redraft.sandbox.commands import NOT_RUNNABLE

    if status in NOT_RUNNABLE:
        return Finding(
            check=check, status="unknown", detail=f"it could not be run; check --check-command: {said}"
        )
    ending = f"exit status {status}" if isinstance(status, int) else status
    return Finding(check=check, status="fail", detail=f"{ending}: {said}" if said else ending, kind=kind)


def _with_file(command: str, path: str) -> str:
    """Returns the shell command with the quoted path in place of `{file}`."""
    quoted = subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
    if quoted != path:
        # Quotes of the user's own around the placeholder would undo ours.
        command = command.replace('"{file}"', "{file}").replace("'{file}'", "{file}")
    return command.replace("{file}", quoted)


async def _exit_status(command: str, stdin: IO[bytes], output: IO[bytes]) -> int | str:
    """Runs a shell command, and returns its exit status or why it was stopped."""
    process = await asyncio.create_subprocess_shell(
        command, stdin=stdin, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
    )
    try:
        for _ in range(int(COMMAND_SECONDS * 4)):
            with suppress(TimeoutError):
                return await asyncio.wait_for(process.wait(), 0.25)
            if os.fstat(output.fileno()).st_size > COMMAND_OUTPUT_BYTES:
                return f"stopped for printing over {COMMAND_OUTPUT_BYTES // 10**6} MB"
        return f"stopped after {COMMAND_SECONDS:g} s"
    finally:
        if process.returncode is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            await process.wait()


def _ends_of(output: IO[bytes]) -> str:
    """Returns a command's output, or its start and end if it is long.

    Compilers put what matters first, and test runners put it last.
    """
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if size <= SHOWN_BYTES:
        return output.read().decode(errors="replace").strip()
    start = output.read(SHOWN_BYTES // 2)
    output.seek(-SHOWN_BYTES // 2, os.SEEK_END)
    # Lines that were cut are dropped: half a key would get past the redaction.
    kept = (start.rpartition(b"\n")[0] or start.rpartition(b" ")[0], output.read().partition(b"\n")[2])
    return b"\n[...]\n".join(kept).decode(errors="replace").strip()
