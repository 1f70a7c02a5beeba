"""Holds the two confinements in which tests run. Each takes one order through one process or command."""

import asyncio
import json
import marshal
import os
import re
import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from redraft.code.tests.settings import pytest_section
from redraft.files.trees.imports import Imports
from redraft.files.trees.tree import Tree
from redraft.sandbox import Ending, Job, Outcome, Sandbox, toolchain
from redraft.sandbox.commands import Box, Ended
from redraft.sandbox.fork_servers import ForkScript

Order = dict[str, Any]

_FOLDERS = (Path(__file__).with_name("inside"), Path(__file__).parents[1] / "watching")
_STRICT_SECONDS = 600.0
_POLL_SECONDS = 0.1
_MOST_RECORDS_MB, _MOST_GUARDED = 256, 100
_LONG_AGO = 1_000_000_000
_GIT_COMMAND = re.compile(rb"\bgit (?:rev-parse|describe|ls-files|log|diff|status)\b")
_GIT = re.compile(rb"""["']git["']|import git\b|""" + _GIT_COMMAND.pattern)
_STEADY = {
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_LAUNCH = "from _harness.entry import launch; launch()"
_PRELOAD = f"""
import sys
package = sys.modules["_harness"] = type(sys)("_harness")
package.__path__ = {list(map(str, _FOLDERS))!a}
from _harness import bytecode, entry, plugins, runners, watcher, with_pytest
assert not plugins.FAILED
"""
_SITECUSTOMIZE = """
import os, sys
def _enter():
    folder = os.path.dirname(os.path.abspath(__file__))
    from _harness.entry import on_start
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = own
    on_start(folder)
if sys.version_info >= (3, 9):
    _enter()
"""


@cache
def harness() -> dict[str, str]:
    """Gives the driver's modules and the watcher's, which make one package inside the sandbox."""
    files = (file for folder in _FOLDERS for file in folder.glob("[a-z]*.py"))
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


class JobHost:
    """Runs tests as a sandbox job, which can start no process and gets only the files that it needs."""

    is_strict = True

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self.confined = sandbox, sandbox.confined

    async def run(self, tree: Tree, order: Order, seconds: float) -> Outcome:
        files: dict[str, str | bytes] = {**tree.read(Imports(tree, order["files"]).needed(order["seeds"]))}
        if order["settings"]:
            # The rest of a pyproject.toml can hold tokens.
            files[order["settings"]] = pytest_section(tree, order["settings"]) or ""
        if order["runner"] == "asserts":
            # The answers must not be there to be read.
            files.pop(order["files"][0], None)
        uses_pytest = order["runner"] == "pytest" or "pytest" in order["source"]
        job = Job(
            "from .runners import main; main(payload, send)",
            {os.path.join(order["folder"], ".keep"): "", **files} if order["folder"] else files,
            order,
            seconds=_STRICT_SECONDS,
            step_seconds=order["load_seconds"],
            output_mb=16 if order["plan"] is None else 64,
            path=tuple(order["roots"]),
            modules=harness(),
            preload=(".with_pytest", ".plugins", ".runners") if uses_pytest else (),
            guarded=tuple(name for name in order["guarded"] if name in files),
        )
        return await self._sandbox.run(job)


@dataclass(frozen=True)
class CommandHost:
    """Runs tests as a command, on a whole copy of the tree. They may start processes, and have no network."""

    python: str | None = None
    confined: bool = True
    is_trusted: bool = False
    """Its packages are no part of the repository, so pytest may be imported once, unconfined."""
    _compiled: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    is_strict = False

    async def run(self, tree: Tree, order: Order, seconds: float) -> Outcome:
        command = f"exec {shlex.join([self.python or sys.executable, '-c', _LAUNCH])}"
        return (await self.follow(tree, {**order, "command": command}, seconds))[0]

    async def follow(self, tree: Tree, order: Order, seconds: float) -> tuple[Outcome, Ended]:
        """Runs the order's command. Paths in its output start at the root. Raises Unavailable."""
        with Box(unconfined=not self.confined) as box, ExitStack() as stack:
            copy = box.work / (tree.root.name if tree.root and tree.root.name else "project")
            readable = await self._lay_out(tree, copy)
            (copy / order["folder"]).mkdir(parents=True, exist_ok=True)
            readable += _users_own_modules(tree)
            variables = self._variables(tree, copy, order)
            script = self._script(order, variables["PYTHONPATH"])
            make_repository = _with_git(tree, order, copy)
            log = None
            if order["runner"] != "command" or order["follows"]:
                entry = box.work.with_name("entry")
                log = _Log(
                    stack.enter_context(
                        _write_entry(entry, {**order, "root": str(copy), "prelude": make_repository})
                    )
                )
                variables |= _entering(entry, order, variables["PYTHONPATH"])
                readable += _FOLDERS
                if order["runner"] != "command":
                    (entry / "bytecode").write_bytes(marshal.dumps(self._compiled, 4))
            guarded = _hold(stack, copy, order["guarded"][:_MOST_GUARDED])
            command = (
                _in_the_copy(order["command"], tree.root, copy)
                if order["runner"] == "command"
                else order["command"]
            )
            running = box.run(
                make_repository + command if order["runner"] == "command" else command,
                copy / order["folder"],
                seconds=seconds,
                variables=variables,
                installed=readable,
                private=[tree.root] if tree.root else [],
                script=script,
            )
            ended = await log.during(asyncio.ensure_future(running)) if log else await running
            changed = [
                name for name, file in guarded.items() if os.fstat(file.fileno()).st_mtime != _LONG_AGO
            ]
        places = rf"(?:file://)?(?:{re.escape(str(copy))}|{re.escape(str(box.work.parent))})/"
        ended = replace(ended, output=re.sub(places, "", ended.output))
        if log and order["runner"] != "command" and not order["probes"]:
            self._compiled.update(log.compiled)
        return _outcome(log.records if log else [], ended, changed), ended

    def _script(self, order: Order, modules: str) -> ForkScript | None:
        """Gives the script that a fork can run for this order, or None if it needs a new interpreter.

        The project's own variables may bear on how the interpreter starts, or on what is imported then.
        """
        if (
            not self.is_trusted
            or order["runner"] != "pytest"
            or order["env"].keys() - {"DJANGO_SETTINGS_MODULE"}
        ):
            return None
        path = tuple(filter(None, modules.split(os.pathsep)))
        return ForkScript(self.python or sys.executable, _PRELOAD, _LAUNCH, path)

    async def _lay_out(self, tree: Tree, copy: Path) -> list[Path]:
        copying = asyncio.ensure_future(asyncio.to_thread(tree.lay_out, copy, confined=self.confined))
        try:
            return await asyncio.shield(copying)
        finally:
            # A thread cannot be cancelled, and would fill the folder again after its removal.
            await asyncio.wait([copying])

    def _variables(self, tree: Tree, copy: Path, order: Order) -> dict[str, str]:
        def moved(entry: str) -> str:
            path = Path(os.path.abspath(entry))
            is_inside = tree.root and path.is_relative_to(tree.root)
            return str(copy / path.relative_to(tree.root) if tree.root and is_inside else path)

        programs = [*([os.path.dirname(self.python)] if self.python else []), *toolchain.search_path()]
        given = order["env"].get("PYTHONPATH", "").split(os.pathsep)
        modules = [str(copy / order["folder"] / entry) for entry in given if entry]
        modules += map(moved, _users_module_path(tree))
        # An installed copy of the project, editable or not, must not be what the tests import.
        roots = (copy / root for root in (order["folder"], f"{order['folder'] or '.'}/src", *order["roots"]))
        modules += [str(root) for root in roots if root.is_dir() and not (root / "__init__.py").exists()]
        paths = {
            "PATH": os.pathsep.join(map(moved, programs)),
            "PYTHONPATH": os.pathsep.join(dict.fromkeys(modules)),
        }
        return {**_STEADY, **order["env"], **paths}


class _Log:
    """Reads records as they are appended, and ends a command whose test has gone on for too long."""

    def __init__(self, file: BinaryIO) -> None:
        self.records: list[Any] = []
        self.compiled: dict[str, str] = {}
        self._file, self._rest = file, b""
        self._limit = 0.0
        self._since = time.monotonic()

    async def during(self, running: "asyncio.Future[Ended]") -> Ended:
        try:
            while not running.done():
                await asyncio.wait([running], timeout=_POLL_SECONDS)
                self._read()
                if self._file.tell() > _MOST_RECORDS_MB * 10**6:
                    return Ended(None, "", f"sent more than {_MOST_RECORDS_MB} MB")
                if self._limit and time.monotonic() - self._since > self._limit and not running.done():
                    return Ended(None, "", f"ran for more than {self._limit:g} s", timed_out=True)
            return running.result()
        finally:
            running.cancel()
            await asyncio.wait([running])

    def _read(self) -> None:
        while chunk := self._file.read(1 << 22):
            *lines, self._rest = (self._rest + chunk).split(b"\n")
            for line in filter(None, lines):
                with suppress(ValueError, TypeError, RecursionError):
                    seconds, record = json.loads(line)
                    if "compiled" in record:
                        key, code = record["compiled"]
                        self.compiled[str(key)] = str(code)
                        continue
                    if "begin" in record or "end" in record:
                        self._limit = float(seconds) if "begin" in record else 0
                        self._since = time.monotonic()
                    self.records.append(record)
            if self._file.tell() > _MOST_RECORDS_MB * 10**6:
                return


def _users_module_path(tree: Tree) -> list[str]:
    """Lists the folders on the user's PYTHONPATH, but for any above the project or the home folder."""
    private = [Path.home() / "file", *([tree.root] if tree.root else [])]
    above = {parent for each in private for parent in each.resolve().parents}
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return [entry for entry in entries if Path(entry).resolve() not in above and os.path.exists(entry)]


def _users_own_modules(tree: Tree) -> list[Path]:
    """Lists those of them that lie outside the project, which tests may read as they do its packages."""
    folders = (Path(entry).resolve() for entry in _users_module_path(tree))
    return [folder for folder in folders if not (tree.root and folder.is_relative_to(tree.root))]


def _write_entry(folder: Path, order: Order) -> BinaryIO:
    """Writes the order and the way into the harness, and returns the open file of records.

    The file of records is opened now, since its folder is removed as soon as the command ends.
    """
    (folder / "_harness").mkdir(parents=True)
    (folder / "_harness" / "__init__.py").write_text(f"__path__ = {list(map(str, _FOLDERS))!a}")
    (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)
    (folder / "order.json").write_text(json.dumps(order))
    (folder / "records").touch()
    return (folder / "records").open("rb", buffering=0)


def _entering(entry: Path, order: Order, modules: str) -> dict[str, str]:
    variables = {"_REDRAFT_ORDER": str(entry), "PYTHONPATH": os.pathsep.join([str(entry), modules])}
    if order["runner"] == "command":
        own = order["env"].get("PYTEST_ADDOPTS", "")
        variables["PYTEST_ADDOPTS"] = f"{own} --assert=plain -p _harness.with_pytest -p no:randomly"
    return variables


def _hold(stack: ExitStack, copy: Path, names: Sequence[str]) -> Mapping[str, BinaryIO]:
    """Keeps files open, so that an edit can still be seen after their folder is gone."""
    held = {}
    for name in names:
        if (copy / name).is_file() and not (copy / name).is_symlink():
            os.utime(copy / name, (_LONG_AGO, _LONG_AGO))
            held[name] = stack.enter_context((copy / name).open("rb"))
    return held


def _with_git(tree: Tree, order: Order, copy: Path) -> str:
    """Gives what makes the copy a repository of one commit, for a project that may expect to be in one."""
    if os.name != "posix" or not (re.search(r"\bgit\b", order["command"]) or _runs_git(tree)):
        return ""
    dates = "GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'"
    # One uncompressed pack is quicker to write, and to remove, than an object for each file.
    add = "git -c core.compression=0 -c core.bigFileThreshold=1 add --all"
    commit = "git -c gc.auto=0 -c maintenance.auto=false commit --quiet --message copy"
    return f"(cd {shlex.quote(str(copy))} && git init && {add} && {dates} {commit}) >/dev/null 2>&1\n"


@lru_cache(maxsize=8)
def _runs_git(tree: Tree) -> bool:
    scripts = (path for path in tree.entries if path.endswith((".py", ".sh", "Makefile", "package.json")))
    for path, content in tree.read(scripts).items():
        # In a package's manifest, the word alone only names the kind of its repository.
        pattern = _GIT_COMMAND if path.endswith(".json") else _GIT
        if b"git" in content and pattern.search(content):
            return True
    return False


def _in_the_copy(command: str, root: Path | None, copy: Path) -> str:
    """Turns the project's full path in a command into the copy's, so that it reaches the version."""
    if root is None:
        return command
    return re.sub(rf"(?<![\w./-]){re.escape(str(root))}(?![\w.-])", lambda _: str(copy), command)


def _outcome(records: list[Any], ended: Ended, changed: list[str]) -> Outcome:
    if {"finished": True} in records[-50:]:
        return Outcome(records, "finished", output=ended.output, changed=tuple(changed))
    if ended.status is None:
        ending: Ending = "timeout" if ended.timed_out else "output"
        return Outcome(records, ending, ended.stopped, ended.output, changed=tuple(changed))
    detail = f"ended the process early, with status {ended.status}"
    return Outcome(records, "exited", detail, ended.output, changed=tuple(changed))
