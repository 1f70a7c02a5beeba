"""Where model calls and checks are carried out: in this process, or on a Ray cluster."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from redraft.core.protocols import Checker
from redraft.core.task import Task
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.checks.registry import Checks
from redraft.runs.session import Models, models_from


class BatchExecutor(Protocol):
    cores: int

    def models(self, options: Mapping[str, Any]) -> Models: ...

    def checker(self, task: Task, functions: Sequence[CheckFunction] = ()) -> Checker: ...


class Here:
    def __init__(self) -> None:
        self.cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

    def models(self, options: Mapping[str, Any]) -> Models:
        return models_from(options)

    def checker(self, task: Task, functions: Sequence[CheckFunction] = ()) -> Checker:
        return Checks(task, functions)


@contextmanager
def executor_at(ray: str | None) -> Iterator[BatchExecutor]:
    """Gives the executor on the Ray cluster at this address, or this process's own if there is none."""
    if ray is None:
        yield Here()
        return
    from redraft.runs.batch.ray.cluster import connected

    with connected(ray) as cluster:
        yield cluster
