"""Hands commands to the fork servers, which spare a Python command the cost of starting."""

import asyncio
import atexit
import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO

from redraft.sandbox import exchange, toolchain
from redraft.sandbox.inside import launch

# A package may be upgraded while a long-lived process goes on reviewing.
_LIFETIME_SECONDS = 120


@dataclass(frozen=True, slots=True)
class ForkScript:
    """Does what a command does, in a fork of an interpreter that has run `preload` already."""

    python: str
    preload: str
    """This runs unconfined, so it must be trusted, and so must the interpreter and its packages."""
    source: str
    path: tuple[str, ...] = ()
    """Modules are looked for in these folders first."""


@dataclass(frozen=True, slots=True)
class ForkedSupervisor:
    """Offers the same streams as a supervisor that was started afresh."""

    stdin: FileIO
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader

    async def wait(self) -> None:
        await self.stdout.read()


class _Server:
    """Holds one fork server's process, and the socket on which it takes requests."""

    def __init__(self, script: ForkScript) -> None:
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.expires = time.monotonic() + _LIFETIME_SECONDS
        with theirs:
            self.process = subprocess.Popen(
                launch.command(script.python, "fork_server", script.preload),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=exchange.environment() | toolchain.UNATTENDED,
                start_new_session=True,
            )
        self._owner = os.getpid()
        atexit.register(self._close)

    def _close(self) -> None:
        self.requests.close()
        if os.getpid() == self._owner:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)


_lock = threading.Lock()
_servers: dict[tuple[int, str, str], _Server] = {}


async def fork_supervisor(script: ForkScript, folder: str) -> ForkedSupervisor | None:
    """Has a server supervise the request in that folder. Returns None if no server can be had."""
    (their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr) = os.pipe(), os.pipe(), os.pipe()
    theirs = [their_stdin, their_stdout, their_stderr]
    try:
        with _lock:
            socket.send_fds(_server_for(script).requests, [os.fsencode(folder)], theirs)
    except OSError:
        for stream in (stdin, stdout, stderr):
            os.close(stream)
        return None
    finally:
        for stream in theirs:
            os.close(stream)
    return ForkedSupervisor(FileIO(stdin, "w"), await _reader(stdout), await _reader(stderr))


def _server_for(script: ForkScript) -> _Server:
    key = os.getpid(), script.python, script.preload
    server = _servers.get(key)
    if server and server.process.poll() is None and time.monotonic() < server.expires:
        return server
    if server:
        server.requests.close()
    _servers[key] = _Server(script)
    return _servers[key]


async def _reader(stream: int) -> asyncio.StreamReader:
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, FileIO(stream))
    return reader
