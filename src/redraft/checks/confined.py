"""`--test-command`: the project's own tests, in any language, as one required check a command."""

import re
from typing import TYPE_CHECKING

from redraft.checks.base import Check
from redraft.checks.custom import NOT_RUNNABLE
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task
from redraft.files.masking import mask

if TYPE_CHECKING:
    from redraft.files.drafts import TaskTrees
    from redraft.files.tree import Tree
    from redraft.project.workbench import Workbench

_SHOWN_CHARACTERS, _LAST_LINES, _TEST_LINES = 680, 3, 12
_TROUBLE = (
    r"^(?:not ok|✖|(?:--- )?FAIL(?:ED)?\b|E )|\berror(?:\[\w+\])?:|Error:|panicked|[Aa]ssert\w* .*failed"
)
_NOISE = r"^[\s=_.|^~-]*$|^\W+\w+ 0$|^Picked up |duration_ms|node:(?:internal|async)"
_WITHHELD = r"EPERM|EACCES|Permission denied|Operation not permitted"
_LOCATION = r"([\w./@+-]{1,200}\.\w{1,5})(?::|\", line |\()(\d{1,6})"


class ConfinedCommands(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.brief = Brief(requirements=tuple(f"Pass `{command}`." for command in task.test_commands))
        self._trees: TaskTrees | None = None
        self._found: dict[str, tuple[Finding, ...]] = {}

    async def open(self) -> None:
        if not (self.task.test_commands and self.task.draft):
            return
        for finding in await self._findings(self.task.draft.text):
            # A shell script's own slips end in the same way as a missing program.
            if finding.status == "unknown" and not self.brief.cannot_run and self.task.language != "bash":
                raise UsageError(f"--test-command {finding.detail}. Check its spelling, and your PATH.")

    async def check(self, subject: Subject) -> Report:
        return Report(await self._findings(subject.text) if self.task.test_commands else ())

    async def _findings(self, text: str) -> tuple[Finding, ...]:
        from redraft.files.drafts import TaskTrees
        from redraft.files.settings import settings_for
        from redraft.project.workbench import Workbench
        from redraft.sandbox import NO_SANDBOX, Unavailable

        task, commands = self.task, self.task.test_commands
        trees = self._trees = self._trees or TaskTrees(task)
        if text not in self._found:
            tree, env = trees.of(text), settings_for(trees.base or trees.of(text), trees.file).env
            bench = Workbench(trees.folder, python=task.python, unconfined=task.unconfined, env=env)
            try:
                found = [await run_tests(bench, each, tree, task.test_timeout) for each in commands]
            except Unavailable as error:
                self.brief = self.brief._with(cannot_run=str(error), remarks=(str(error),))
                found = [
                    _finding(each, status="unknown", detail=f"not run: {NO_SANDBOX}") for each in commands
                ]
            self._found[text] = tuple(found)
        return self._found[text]


async def run_tests(bench: "Workbench", command: str, tree: "Tree", seconds: float | None) -> Finding:
    """Raises Unavailable where no command can be confined."""
    ended = await bench.run(command, tree, seconds)
    if ended.status == 0:
        return _finding(command, status="pass", detail="exit status 0")
    said = _gist(ended.output)
    if ended.status in NOT_RUNNABLE:
        return _finding(command, status="unknown", detail=f"could not be run: {' '.join(said.split())}")
    ending = ended.stopped or f"exit status {ended.status}"
    if ended.timed_out:
        ending += " (--test-timeout gives it longer)"
    elif re.search(_WITHHELD, said):
        ending += " (it may need what the confinement withholds: see --unconfined)"
    return _finding(
        command,
        status="fail",
        failure="timeout" if ended.timed_out else None,
        detail=f"{ending}: {said}" if said else ending,
        test_source=_failing_tests(tree, ended.output),
    )


def _finding(command: str, **fields: object) -> Finding:
    return Finding.model_validate({"check": f"tests: {command}", "kind": "command", **fields})


def _gist(output: str) -> str:
    """From the first sign of trouble, and then the closing lines, where runners sum up."""
    output = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output[:200_000] + output[200_000:][-20_000:])
    lines = [
        " ".join(line[:200].strip("=_ ").split())
        for line in mask(output).splitlines()
        if not re.search(_NOISE, line[:500])
    ]
    start = next((index for index, line in enumerate(lines) if re.search(_TROUBLE, line)), 0)
    body, last = lines[start:][:-_LAST_LINES], lines[start:][-_LAST_LINES:]
    room, kept = _SHOWN_CHARACTERS - 100 - sum(map(len, last)), body[:1]
    while len(kept) < len(body) and len("\n".join(body[: len(kept) + 1])) <= room:
        kept.append(body[len(kept)])
    return "\n".join([*kept, *["[...]"] * (len(kept) < len(body)), *last])


def _failing_tests(tree: "Tree", output: str) -> str:
    """The lines of the project's tests that the output points to."""
    from redraft.files.names import is_test

    tests, shown = [name for name in tree.entries if is_test(name)], dict[str, str]()
    for path, number in list(dict.fromkeys(re.findall(_LOCATION, output[:50_000])))[:50]:
        ending = "/" + path.removeprefix("./")
        name = next((name for name in tests if f"/{name}".endswith(ending)), None)
        if name and name not in shown and (content := tree.get(name)):
            lines = content.decode(errors="replace").replace("\r\n", "\n").split("\n")
            start = max(int(number) - _TEST_LINES // 2, 1)
            excerpt = (line[:200] for line in lines[start - 1 : start + _TEST_LINES - 1])
            shown[name] = "\n".join([f"{name}, from line {start}:", *excerpt]).rstrip()
    return "\n\n".join(list(shown.values())[:2])
