"""One worker on each node of a Ray cluster, and the sending of work to whichever is least busy."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import ActorUnschedulableError, RayActorError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from redraft.core.errors import ModelError, RedraftError, UsageError
from redraft.runs.batch.ray.worker import NodeLostError, RayWorker

_SECONDS_BETWEEN_LOOKS = 10
_CALLS_A_NODE = 4096
_LOST = (RayActorError, ActorUnschedulableError)


@dataclass(eq=False)
class ClusterNode:
    id: str
    cores: float
    worker: Any
    busy: int = 0


class Nodes:
    def __init__(self) -> None:
        self._live: dict[str, ClusterNode] = {}
        self._looked = 0.0
        self._look()
        if not self._live:
            raise UsageError("No node of the Ray cluster has a CPU. Start a worker node first.")
        self.cores = max(1, int(sum(node.cores for node in self._live.values())))

    def choose(self, wanted: ClusterNode | None = None) -> ClusterNode:
        """Returns the wanted node if it is still alive, or else the one that is least busy."""
        if not self._live or time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
            self._look()
        if not self._live:
            raise ModelError("The Ray cluster has no worker node left. Start one.", "unavailable")
        if wanted and self._live.get(wanted.id) is wanted:
            return wanted
        node = min(self._live.values(), key=lambda node: node.busy / node.cores)
        # To the back of the line, so that idle nodes take turns.
        self._live[node.id] = self._live.pop(node.id)
        return node

    async def send(self, node: ClusterNode, method: str, *arguments: Any) -> Any:
        """Awaits a method of a node's worker. Raises NodeLostError if the node dies meanwhile."""
        node.busy += 1
        pending = node.worker.do.remote(method, *arguments)
        try:
            # Ray's own thread completes this future, and would trip over one that was cancelled.
            return _raised_if_error(await asyncio.shield(asyncio.wrap_future(pending.future())))
        except asyncio.CancelledError:
            ray.cancel(pending)
            raise
        except _LOST:
            if self._live.get(node.id) is node:
                del self._live[node.id]
            raise NodeLostError("The Ray node was lost. Check the cluster.") from None
        except RayTaskError as error:
            raise error.cause from None
        finally:
            node.busy -= 1

    def ask(self, method: str, *arguments: Any) -> Any:
        """Waits for the answer. For setting up, before any work is under way."""
        try:
            return _raised_if_error(ray.get(self.choose().worker.do.remote(method, *arguments)))
        except _LOST as error:
            cause = str(error).strip().splitlines()[-1][:200]
            raise UsageError(
                f"A Ray node could not start redraft ({cause}). Install the same version on every node."
            ) from None

    def close(self) -> None:
        for node in self._live.values():
            ray.kill(node.worker)

    def _look(self) -> None:
        """Take in nodes that have joined, and those whose worker died while they lived on."""
        self._looked = time.monotonic()
        for found in ray.nodes():  # type: ignore[no-untyped-call]
            name, cores = found["NodeID"], found["Resources"].get("CPU", 0)
            if found["Alive"] and cores and name not in self._live:
                place = NodeAffinitySchedulingStrategy(name, soft=False)
                options = {"num_cpus": 0, "max_concurrency": _CALLS_A_NODE, "scheduling_strategy": place}
                self._live[name] = ClusterNode(name, cores, ray.remote(RayWorker).options(**options).remote())


def _raised_if_error(answer: Any) -> Any:
    if isinstance(answer, RedraftError):
        raise answer
    return answer
