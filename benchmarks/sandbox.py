"""What a confined job costs, against starting Python or pytest from cold.

Run as `python -m benchmarks.sandbox`.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from benchmarks.report import Figures
from redraft.sandbox import Job, Sandbox
from tests.support.user_tests import ADD, opened, statuses

TESTS = """
import pytest
from solution import add

@pytest.mark.parametrize("a, b, total", [(1, 2, 3), (0, 0, 0), (-1, 1, 0)])
def test_add(a, b, total):
    assert add(a, b) == total
"""
_BARE_PYTEST = ["-m", "pytest", "-q", "--disable-plugin-autoload"]


async def race(
    warm: Callable[[], Awaitable[None]], cold: list[str], folder: str, turns: int
) -> tuple[float, float]:
    """Median seconds of each, taking turns so that both meet the same load."""
    ours, theirs = [], []
    for _ in range(turns):
        started = time.perf_counter()
        await warm()
        between = time.perf_counter()
        subprocess.run([sys.executable, *cold], cwd=folder, check=True, capture_output=True)
        ours.append(between - started)
        theirs.append(time.perf_counter() - between)
    return median(ours), median(theirs)


async def measure(figures: Figures, folder: str) -> None:
    sandbox, started = Sandbox(), time.perf_counter()
    if reason := await sandbox.unavailable():
        sys.exit(reason)
    figures.note(
        "first server and self-test, once a process", f"{1000 * (time.perf_counter() - started):.0f} ms"
    )
    Path(folder, "solution.py").write_text(ADD)
    Path(folder, "test_add.py").write_text(TESTS)
    started = time.perf_counter()
    tests = await opened(TESTS)
    figures.note(
        "pytest's server and a trial run, once a process", f"{1000 * (time.perf_counter() - started):.0f} ms"
    )

    async def empty_job() -> None:
        assert (await sandbox.run(Job("pass"))).ended == "finished"

    async def pytest_job() -> None:
        assert statuses(await tests.check(ADD)) == ["pass"] * 3

    for name, warm, cold, turns, target in (
        ("confined job / python -c pass", empty_job, ["-c", "pass"], 100, 1),
        ("pytest job / cold pytest", pytest_job, ["-m", "pytest", "-q"], 3, 0.5),
        ("pytest job / cold pytest without plugins", pytest_job, _BARE_PYTEST, 11, 0.5),
    ):
        ours, theirs = await race(warm, cold, folder, turns)
        figures.note(f"{name}, medians", f"{1000 * ours:.1f} ms / {1000 * theirs:.1f} ms")
        figures.at_most(name, ours / theirs, target)


def main() -> None:
    figures = Figures()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(figures, folder))
    figures.finish()


if __name__ == "__main__":
    main()
