"""What the journal costs: saving a step, and listing 100,000 runs.

python -m benchmarks.journal
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks.report import Figures
from redraft.core.protocols import Event
from redraft.core.task import Document, Task
from redraft.runs.journal import Journal, Recorder
from tests.support import saved_runs

RUNS, SAVED_RUNS, LISTINGS = 100_000, 200, 7


def fill(folder: Path, event: Event) -> None:
    """One real run, copied whole under new ids."""
    with Journal(folder) as journal:
        journal.save(event.run)
        with journal.database.transaction(write=True) as db:
            db.execute(
                "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
                " INSERT INTO runs SELECT i, lower(hex(randomblob(8))), created, summary, head"
                " FROM n, (SELECT * FROM runs WHERE number = 1)",
                (RUNS,),
            )
            db.execute(
                "INSERT INTO parts SELECT number, field, position, data"
                " FROM runs CROSS JOIN parts WHERE number > 1 AND run = 1"
            )


def ms_a_step(folder: Path, events: list[Event], task: Task, runs: int, *, with_start: bool) -> float:
    """The mean, so that checkpoints count. A step that calls a model is saved twice."""
    seconds = 0.0
    with closing(Recorder(folder)) as recorder:
        for _ in range(runs):
            run_id = os.urandom(6).hex()
            for event in [replace(e, run=e.run._with(id=run_id, task=task)) for e in events]:
                start = time.process_time()
                recorder(event)
                seconds += (time.process_time() - start) * (with_start or event.kind != "start")
    assert recorder.problem is None, recorder.problem
    return 1000 * seconds / (runs * sum(event.kind == "update" for event in events))


def command_seconds(folder: Path, *arguments: str) -> float:
    start = time.perf_counter()
    environment = os.environ | {"REDRAFT_HOME": str(folder)}
    subprocess.run(
        [sys.executable, "-m", "redraft", *arguments], env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main() -> None:
    figures, events = Figures(), saved_runs.events()
    task = events[0].run.task
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fill(folder, events[-1])
        figures.note("journal", f"{RUNS:,} runs, {Journal(folder).path.stat().st_size / 1e6:.0f} MB")
        figures.at_most(
            "saving a step", ms_a_step(folder, events, task, SAVED_RUNS, with_start=True), 2, " ms"
        )
        large = task._with(sources=(Document(text="Bees dance. " * 1_700_000),))
        later = ms_a_step(folder, events, large, 5, with_start=False)
        figures.at_most("saving a step, once a 20 MB source is stored", later, 2, " ms")
        for options in ((), ("--json",)):
            extra = statistics.median(
                command_seconds(folder, "runs", "list", *options) - command_seconds(folder, "--help")
                for _ in range(LISTINGS)
            )
            figures.at_most(
                " ".join(("runs list", *options, "beyond start-up (redraft --help)")), extra, 0.2, " s"
            )
    figures.finish()


if __name__ == "__main__":
    main()
