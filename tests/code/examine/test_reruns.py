"""A test that is decided by the machine's state, and not by the tree, is found to vary."""

import asyncio
from itertools import cycle
from types import SimpleNamespace

import pytest

from redraft.code.examine.project_tests.reruns import Reruns
from redraft.code.examine.project_tests.tally import Tally
from redraft.code.tests.records import CaseResult

TEST = "test_cart.py::test_luck"


def tally(status):
    return Tally(functions={TEST: {TEST: CaseResult(status=status)}})


def tree(status):
    return SimpleNamespace(status=status, read=lambda paths: {"test_cart.py": b"os.getpid()"})


def varying(old, new, status_on):
    """Reruns a test that first ended as `old` and as `new`. `status_on` gives each later result."""

    async def run(on, selections, **options):
        return tally(status_on(on))

    sides = SimpleNamespace(trees=(tree(old), tree(new)), code=[])
    latest = tally(new)
    runs = SimpleNamespace(run=run)
    pairs = SimpleNamespace(base=tally(old), new=latest, crossed=latest, runs=runs, selections=[])
    reruns = Reruns(sides, pairs)
    asyncio.run(reruns.run())
    return reruns.varying


@pytest.mark.parametrize(("old", "new"), [("pass", "fail"), ("fail", "pass")])
def test_a_result_that_alternates_from_run_to_run_varies(old, new):
    statuses = cycle([new, old])
    assert varying(old, new, lambda on: next(statuses)) == {TEST}


@pytest.mark.parametrize(("old", "new"), [("pass", "fail"), ("fail", "pass")])
def test_a_result_that_follows_the_tree_is_steady(old, new):
    assert varying(old, new, lambda on: on.status) == set()
