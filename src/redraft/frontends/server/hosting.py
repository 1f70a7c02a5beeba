"""The socket and the process: listening, and stopping without losing a run."""

import asyncio
import errno
import re
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address

import uvicorn

from redraft.core.errors import UsageError
from redraft.frontends.server import limits
from redraft.frontends.server.app import create_app
from redraft.frontends.server.service import Service

# A run holds two connections, a claim in the journal and an event loop. Some systems start at 256 in all.
_OPEN_FILES = limits.MOST_RUNS * 32
# While one thread computes, the event loop waits this long for its turn after every system call.
_SWITCH_SECONDS = 0.0005


class _UvicornServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals alone. Uvicorn would wait for the runs, and die before the journal closed."""
        yield


def listen(port: int, address: str = "127.0.0.1") -> socket.socket:
    """Opens the listening socket. Raises UsageError for a port or an address that cannot be used."""
    if not 0 <= port <= 65535:
        raise UsageError(f"--port is {port}. Give a number from 1 to 65535, or 0 for any free port.")
    try:
        version = ip_address(address := "127.0.0.1" if address == "localhost" else address).version
    except ValueError:
        raise UsageError(f"--host is '{address}'. Give an IP address of this machine, or 0.0.0.0.") from None
    try:
        family = socket.AF_INET6 if version == 6 else socket.AF_INET
        return socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise UsageError(f"This machine has no address {address}. Give --host another.") from None
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened by this user"
        raise UsageError(f"Port {port} {cause}. Choose another with --port, or 0 for any free one.") from None


def own_name(listener: socket.socket) -> str:
    """Returns the host for a link to the server."""
    address = ip_address(listener.getsockname()[0])
    if address.version == 6:
        return "[::1]" if address.is_unspecified else f"[{address}]"
    return "127.0.0.1" if address.is_unspecified else str(address)


def host_name(given: str) -> str:
    """Returns an `--allow-host` name as a Host header has it, less the port."""
    if not re.fullmatch(r"[\w.-]+|\[[0-9a-f:.]+\]", given.lower(), re.ASCII):
        raise UsageError(
            f"--allow-host is '{given}'. Give one name with no scheme, port or wildcard, such as "
            "host.docker.internal."
        )
    return given.lower()


@asynccontextmanager
async def serving(
    service: Service, token: str, listener: socket.socket, hosts: Collection[str] = ()
) -> AsyncIterator[None]:
    """Serves on the socket while the block lasts. Then it interrupts and saves any runs, and stops."""
    # Connections inherit this. Without it, the end of a response can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        create_app(service, token, (own_name(listener), *hosts)),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        # Longer than clients keep an idle connection, so that none is closed just as it is reused.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=1,
    )
    server = _UvicornServer(config)
    async with service.opened():
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            await service.stop()
            server.should_exit = True
            await running


def serve_until_stopped(
    service: Service,
    token: str,
    listener: socket.socket,
    hosts: Collection[str],
    announce: Callable[[], None],
) -> None:
    """Serves until SIGINT or SIGTERM. `announce` is called once the server is ready."""

    async def main() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel))
        async with serving(service, token, listener, hosts):
            announce()
            await asyncio.Future()

    _allow_open_files()
    sys.setswitchinterval(_SWITCH_SECONDS)
    with suppress(asyncio.CancelledError):
        asyncio.run(main())


def _allow_open_files() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
