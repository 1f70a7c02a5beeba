"""Confines a shell command, with its child processes, to a folder of its own.

with Box(unconfined=False) as box:
    ...  # put files in box.work
    ended = await box.run("make test", box.work, seconds=300)
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from asyncio.subprocess import Process
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from redraft.sandbox import exchange, toolchain
from redraft.sandbox.fork_servers import ForkedSupervisor, ForkScript, fork_supervisor
from redraft.sandbox.inside import launch, scratch, wire

MOST_OUTPUT_MB = 16
NOT_RUNNABLE = (126, 127, 9009)
"""A shell ends with one of these when it cannot find or start the program."""


@dataclass(frozen=True, slots=True)
class Ended:
    """Says how a command ended, and what it printed."""

    status: int | None
    """None if it was stopped."""
    output: str
    stopped: str = ""
    """Why, as in "stopped after 300 s"."""
    timed_out: bool = False


class Box:
    """Holds a folder for one command, which is removed afterwards even if this process is killed."""

    def __init__(self, *, unconfined: bool = False) -> None:
        self._confined = not unconfined
        self._folder = os.path.realpath(tempfile.mkdtemp(prefix="redraft-command-"))
        self.work, self._home, self._temp = (
            Path(self._folder, wire.WRITABLE, name) for name in ("work", "home", "tmp")
        )
        for folder in (self.work, self._home, self._temp):
            folder.mkdir(parents=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        scratch.remove(self._folder)

    async def run(
        self,
        command: str,
        cwd: Path,
        *,
        seconds: float,
        variables: Mapping[str, str] | None = None,
        installed: Sequence[Path] = (),
        private: Sequence[Path] = (),
        script: ForkScript | None = None,
    ) -> Ended:
        """Runs a command, or in its place a `script` that does the same sooner. Raises Unavailable.

        It may read the `installed` folders, but not the rest of the `private` ones.
        """
        environment = toolchain.environment(self._home, self._temp, confined=self._confined)
        environment.update(variables or {})
        path = [*environment["PATH"].split(os.pathsep), *(str(each / "bin") for each in installed)]
        readable = toolchain.readable(command, path, [*private, Path(self._folder).parent])
        launch.leave(
            {
                "folder": self._folder,
                "command": command,
                "cwd": str(cwd),
                "environment": environment,
                "readable": [*readable, *map(os.path.realpath, installed)],
                "confined": self._confined,
                "seconds": seconds,
                "script": script and script.source,
                "path": script and script.path,
            }
        )
        if script and self._confined and sys.platform == "linux":
            forked = await fork_supervisor(script, self._folder)
            if forked:
                return await self._ending_of(forked)
        return await self._ending_of(await self._start_supervisor())

    async def _start_supervisor(self) -> Process:
        return await asyncio.create_subprocess_exec(
            *launch.command(sys.executable, "supervisor", self._folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd="/",
            env=exchange.environment(),
            # Out of the caller's group, it survives whatever kills that, and cleans up.
            start_new_session=True,
        )

    async def _ending_of(self, process: Process | ForkedSupervisor) -> Ended:
        assert process.stdin and process.stdout and process.stderr
        stdin, stderr, printed = process.stdin, process.stderr, bytearray()

        async def collect() -> None:
            while chunk := await stderr.read(1 << 16):
                if len(printed) > MOST_OUTPUT_MB * wire.MB:
                    stdin.close()
                else:
                    printed.extend(chunk)

        collecting = asyncio.create_task(collect())
        try:
            ending = json.loads(await process.stdout.read() or '{"stopped": "killed"}')
        finally:
            stdin.close()
            # Only on Linux is it certain that nothing still holds the pipe.
            await asyncio.wait([collecting], timeout=30)
            collecting.cancel()
        await process.wait()
        if "refusal" in ending:
            raise exchange.cannot_confine(ending["refusal"])
        if len(printed) > MOST_OUTPUT_MB * wire.MB:
            ending = {"stopped": f"stopped for printing over {MOST_OUTPUT_MB} MB"}
        return Ended(ending.pop("status", None), printed.decode(errors="replace"), **ending)
