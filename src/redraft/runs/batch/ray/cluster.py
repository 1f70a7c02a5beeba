"""A Ray cluster as the place where calls and checks happen. The loop itself stays with the driver."""

from __future__ import annotations

import logging
import os
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

from redraft.core.calls import Fault, Reply, Request
from redraft.core.errors import ModelError, UsageError, missing_extra
from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.profile import Profile
from redraft.core.protocols import Checker, Pair, Report, Subject
from redraft.core.task import ROLES, Task
from redraft.files.secrets.masking import remember_url
from redraft.models import keys
from redraft.runs.batch.ray.worker import ModelState, NodeLostError
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.checks.registry import Checks
from redraft.runs.session import Models

if TYPE_CHECKING:
    from redraft.runs.batch.ray.nodes import ClusterNode, Nodes

_CONNECT_SECONDS = 10
_NODES_TRIED = 4


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """Joins a running cluster and never starts one. If the caller has joined one already, that is used."""
    if not find_spec("ray"):
        raise missing_extra("ray", "--ray")
    _refuse_unreachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    from redraft.runs.batch.ray.nodes import Nodes

    with ExitStack() as stack:
        if not ray.is_initialized():
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except Exception as error:
                cause = " ".join(str(error).split())[:200].rstrip(".")
                raise UsageError(f"Cannot join Ray at {address}: {cause}. Check `ray status`.") from None
            stack.callback(ray.shutdown)
        nodes = Nodes()
        stack.callback(nodes.close)
        yield Cluster(nodes)


def _refuse_unreachable(address: object) -> None:
    """Raises UsageError if nothing answers at the address, which Ray would try for minutes."""
    if address == "auto":
        return
    place = None
    with suppress(ValueError):
        parts = urlsplit(str(address) if "://" in str(address) else f"//{address}")
        place = (parts.hostname, parts.port) if parts.hostname and parts.port else None
    if place is None:
        raise UsageError(f"--ray is {address!r}. Give the head node's HOST:PORT, or auto.")
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(
            f"Nothing answers at {address} ({cause}). Start Ray there, or correct --ray."
        ) from None


class Cluster:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self.cores = nodes, nodes.cores

    def models(self, options: Mapping[str, Any]) -> Models:
        """Returns each role's model as a stand-in whose calls are made on the cluster's nodes."""
        chosen = {name: options.get(name) for name in ("model", *(f"{role}_model" for role in ROLES))}
        if options.get("client") is not None or not all(isinstance(m, str | None) for m in chosen.values()):
            raise UsageError("A model or client object cannot be sent to Ray. Give the model's name.")
        chosen["model"] = chosen["model"] or keys.setting("REDRAFT_MODEL")
        keys.notice_keys()
        if base_url := options.get("base_url"):
            remember_url(base_url)
        names = self._nodes.ask("names", {**chosen, "base_url": base_url})
        models = {name: _RemoteModel(self._nodes, name, base_url) for name in names.values()}
        return {role: models[name] for role, name in names.items()}

    def checker(self, task: Task, functions: Sequence[CheckFunction] = ()) -> Checker:
        """Returns a task's checks, to be run on a node unless they are too light to be worth the trip."""
        # Counting words takes less time than a trip to a node.
        light = not (task.language or task.check_commands or task.test_commands or task.sources or functions)
        return Checks(task) if light else _RemoteChecker(self._nodes, task, functions)


class _RemoteModel:
    def __init__(self, nodes: Nodes, name: str, base_url: str | None) -> None:
        self.name = name
        self.window: int | None = None
        self.profile = Profile()
        self._nodes, self._base_url = nodes, base_url
        self._rates: tuple[float, float] | None = None

    async def open(self) -> None:
        self._learn(self._nodes.ask("open", self.name, self._base_url))

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """Makes a call on the least busy node. If the node is lost, the reply is a fault that is retried."""
        try:
            node = self._nodes.choose()
            reply, state = await self._nodes.send(node, "complete", self.name, self._base_url, request)
        except (NodeLostError, ModelError) as error:
            return Reply(fault=Fault(kind="unavailable", message=str(error)))
        except UsageError as error:
            return Reply(fault=Fault(kind="auth", message=f"On a Ray node: {error}"))
        self._learn(state)
        return cast(Reply, reply)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._rates and self._rates[0] * input_tokens + self._rates[1] * output_tokens

    async def close(self) -> None:
        """Does nothing, since the workers' models end with the workers."""

    def _learn(self, state: ModelState) -> None:
        self.window, self._rates = state.window or self.window, state.rates or self._rates
        self.profile = state.profile


class _RemoteChecker:
    """A task's checks stay on one node while it lives, so that its versions are timed on one machine."""

    def __init__(self, nodes: Nodes, task: Task, functions: Sequence[CheckFunction]) -> None:
        self.brief = Checks(task, functions).brief
        self._nodes, self._identity = nodes, (os.urandom(8).hex(), task, functions)
        self._node: ClusterNode | None = None

    async def open(self) -> None:
        self.brief = await self._send("brief")

    async def check(self, subject: Subject) -> Report:
        return cast(Report, await self._send("call_checker", "check", subject))

    async def contrast(self, pair: Pair) -> Contrast:
        return cast(Contrast, await self._send("call_checker", "contrast", pair))

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        return tuple(await self._send("call_checker", "probe", text, probes))

    async def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        return bool(await self._send("call_checker", "bears_out", fact, ground, evidence))

    async def recount(self, subject: Subject) -> tuple[Finding, ...]:
        return tuple(await self._send("call_checker", "recount", subject))

    async def _send(self, method: str, *arguments: object) -> Any:
        """Calls a worker's method for this task, moving to another node if its own is lost."""
        for _ in range(_NODES_TRIED):
            self._node = self._nodes.choose(self._node)
            with suppress(NodeLostError):
                return await self._nodes.send(self._node, method, *self._identity, *arguments)
        raise ModelError(f"{_NODES_TRIED} Ray nodes in a row were lost. Check the cluster.", "unavailable")
