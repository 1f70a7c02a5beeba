"""A real Ray cluster that talks to nothing but 127.0.0.1. Each node is a process group of its own.

Left alone, Ray finds its address by a route to a public DNS server, and its dashboard process asks cloud
metadata services where it is running, even with the dashboard and usage reporting switched off.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": os.urandom(16).hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, on any system this makes Ray take loopback for its address without looking.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_NOTICE_DEATH_SOON = (
    '{"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "health_check_failure_threshold": 4}'
)
_EVERY_NODE = (
    *("--node-ip-address=127.0.0.1", "--num-cpus=1", "--num-gpus=0", "--disable-usage-stats"),
    # A stated count stops Ray from looking for TPUs, whose type it would ask a metadata service for.
    '--resources={"TPU": 0}',
    *("--object-store-memory=80000000", "--min-worker-port=0", "--max-worker-port=0"),
    "--dashboard-agent-listen-port=0",
)


@dataclass
class Cluster:
    address: str
    second: subprocess.Popen

    def kill_second_node(self) -> None:
        _kill(self.second)


@contextmanager
def two_nodes(first_env: dict[str, str], second_env: dict[str, str]) -> Iterator[Cluster]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Short, since it holds sockets.
    with (
        tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder,
        ExitStack() as stack,
    ):
        head = ("--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}")
        stack.enter_context(_node(first_env, *head, f"--system-config={_NOTICE_DEATH_SOON}"))
        second = stack.enter_context(_node(second_env, f"--address=127.0.0.1:{port}"))
        yield Cluster(f"127.0.0.1:{port}", second)


@contextmanager
def _node(env: dict[str, str], *arguments: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(
        [sys.executable, __file__, *_EVERY_NODE, *arguments],
        env=os.environ | SETTINGS | env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            if not any(line == "ready\n" for line in process.stdout):
                raise RuntimeError("the Ray node did not start")
            yield process
        finally:
            _kill(process)


def _kill(process: subprocess.Popen) -> None:
    import psutil

    if process.poll() is None:
        # Ray gives its workers process groups of their own.
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def _serve() -> None:
    from ray._private import ray_constants, services
    from ray._private.node import Node
    from ray.scripts.scripts import start

    assert Node.start_api_server, "Ray starts its dashboard some other way now: see what that reaches"
    Node.start_api_server = lambda *_, **__: None
    # The command lets a node join only with that setting on, so it alone is told its address directly.
    ray_constants.ENABLE_RAY_CLUSTER = True
    services.get_node_ip_address = lambda *_, **__: "127.0.0.1"
    start.main(sys.argv[1:], standalone_mode=False)
    print("\nready", flush=True)
    sys.stdin.read()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _serve()
