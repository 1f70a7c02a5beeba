"""Each feature through each interface that offers it, on a small and a large input, in processor time.

    python -m benchmarks.interfaces [WORD ...]

Words choose among the features (run check compare review), the kinds (prose code), the sizes (small large)
and the interfaces (command python server mcp hook batch). Every result is checked, so no failure is timed.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import processor_time
from benchmarks.interfaces import callers
from benchmarks.interfaces.cases import Case, Model, code_case, commit_project, prose_case
from tests.support.loopback import Loopback

FEATURES, KINDS, SIZES = ("run", "check", "compare", "review"), ("prose", "code"), ("small", "large")
INTERFACES = {
    "command": callers.Command,
    "python": callers.Python,
    "server": callers.Server,
    "mcp": callers.Mcp,
    "hook": callers.Hook,
    "batch": callers.Batch,
}
# A live process's time is counted in ticks of 10 ms, so quick calls are repeated for this long.
LEAST_SECONDS = 0.3
TASKS_IN_A_BATCH = {("prose", "small"): 50, ("prose", "large"): 8, ("code", "small"): 4, ("code", "large"): 2}
OTHER_MODULES = {"small": 5, "large": 2000}


@dataclass(frozen=True)
class Job:
    feature: str
    kind: str
    size: str

    def verify(self, case: Case, result: Any) -> None:
        if self.feature == "run":
            is_right = result["text"].strip() == case.after.strip()
        elif self.feature == "check":
            is_right = result["passed"]
        else:
            is_right = result["verdict"] == ("better" if self.feature == "compare" else "worse")
        if not is_right:
            sys.exit(f"{self} gave a wrong result: {result!s:.2000}")


class Timer:
    """Times jobs through one interface. Each interface gets the same cases in the same order."""

    def __init__(self, caller: Any, model: Model, root: Path) -> None:
        self._caller, self._model, self._root = caller, model, root

    def seconds(self, job: Job) -> float | None:
        """Returns the time of one call, or None if the interface does not offer the feature."""
        if isinstance(self._caller, callers.Batch):
            return self._task_in_a_batch(job) if job.feature == "run" else None
        if not hasattr(self._caller, job.feature):
            return None
        times = []
        for case in self._cases(job):
            times.append(self._one_call(job, case))
            if sum(times) >= LEAST_SECONDS:
                return sum(times) / len(times)

    def warm_up(self, job: Job) -> None:
        """Has a process that stays up import what the job needs, on a case that is not timed."""
        if isinstance(self._caller, callers.LongLived) and hasattr(self._caller, job.feature):
            small = Job(job.feature, job.kind, "small")
            self._one_call(small, next(self._cases(small, first=999)))

    def _one_call(self, job: Job, case: Case) -> float:
        folder = Path(tempfile.mkdtemp(dir=self._root))
        if job.feature == "review":
            commit_project(folder, case, OTHER_MODULES[job.size])
            (folder / "solution.py").write_text(case.before)
        call = getattr(self._caller, job.feature)
        return processor_time.seconds_of(lambda: job.verify(case, call(case, folder)))

    def _task_in_a_batch(self, job: Job) -> float:
        source, folder = self._cases(job), Path(tempfile.mkdtemp(dir=self._root))
        cases = [next(source) for _ in range(TASKS_IN_A_BATCH[job.kind, job.size])]

        def run_all() -> None:
            for case, result in zip(cases, self._caller.run_all(cases, folder), strict=True):
                job.verify(case, result)

        return processor_time.seconds_of(run_all) / len(cases)

    def _cases(self, job: Job, first: int = 0) -> Iterator[Case]:
        make = prose_case if job.kind == "prose" else code_case
        block = list(product(FEATURES, KINDS, SIZES)).index((job.feature, job.kind, job.size))
        for seed in count(1000 * block + first):
            self._model.cases[seed] = make(seed, job.size == "large")
            yield self._model.cases[seed]


def chosen(names: Any) -> list[str]:
    """Returns those of the names that are on the command line, or all if none is."""
    return [name for name in names if name in sys.argv[1:]] or list(names)


def time_interface(name: str, jobs: list[Job], root: Path) -> Iterator[float | None]:
    # Each interface gets its own folder of records, so that none finds a run that another remembered.
    os.environ["REDRAFT_HOME"] = str(root / f"home-{name}")
    model, warm = Model(), set()
    with Loopback(handler=model) as service, ExitStack() as stack:
        caller = INTERFACES[name](service.url, root)
        if isinstance(caller, callers.LongLived):
            stack.enter_context(closing(caller))
        timer = Timer(caller, model, root)
        for job in jobs:
            if (job.feature, job.kind) not in warm:
                timer.warm_up(job)
                warm.add((job.feature, job.kind))
            yield timer.seconds(job)


def main() -> None:
    if unknown := set(sys.argv[1:]) - {*FEATURES, *KINDS, *SIZES, *INTERFACES}:
        sys.exit(f"There is no {', '.join(sorted(unknown))} to choose.\n\n{__doc__}")
    processor_time.prepare()
    jobs = [Job(*each) for each in product(chosen(FEATURES), chosen(KINDS), chosen(SIZES))]
    jobs = [job for job in jobs if (job.feature, job.kind) != ("review", "prose")]
    columns, yardsticks = {}, []
    with tempfile.TemporaryDirectory() as root:
        for name in chosen(INTERFACES):
            yardsticks.append(processor_time.importing_openai())
            columns[name] = list(time_interface(name, jobs, Path(root).resolve()))
    yardstick = median(yardsticks)
    print(f"Seconds of processor time, and their ratio to importing openai ({yardstick:.2f} s).\n")
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for job, times in zip(jobs, zip(*columns.values(), strict=True), strict=True):
        cells = ["" if time is None else f"{time:.3f} ({time / yardstick:.2f})" for time in times]
        print(f"| {job.feature} {job.kind}, {job.size} | {' | '.join(cells)} |")
    print(f"\nThe whole table took {processor_time.used_by_children():.0f} s.")


if __name__ == "__main__":
    main()
