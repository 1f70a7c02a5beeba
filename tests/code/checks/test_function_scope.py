"""`--function` keeps the checks to that function."""

import pytest

import redraft
from tests.support.user_tests import opened, statuses

MODULE = """import os

def shout(text: str) -> str:
    return text.upper() + missing

def half(n):
    return n // 3

TABLE = {"h": half}

class Box:
    def _get(self, match):
        return match.group(0)
    def size(self): return 0
    def __len__(self): return 0
"""
TESTS = """import solution
from solution import Box, shout
def test_shout(): assert shout("a") == "A"
def test_table(): assert getattr(solution, "TAB" + "LE")["h"](4) == 2
def test_signature(): assert solution.half(4, exact=True) == 2
def test_size(): assert Box().size() == 1
def test_length(): assert len(Box()) == 1
def test_passing(): assert Box
"""


def test_other_functions_are_not_linted_run_or_timed():
    result = redraft.check(MODULE, recipe="code", function="Box._get")
    assert not [f for f in result.findings if f.status == "fail" or "shout" in f.detail or "half" in f.detail]


def test_the_function_itself_still_is():
    found = {f.check: f for f in redraft.check(MODULE, recipe="code", function="shout").findings}
    assert (found["lint"].value, found["crashes"].status) == (1, "fail")


@pytest.mark.parametrize(
    ("function", "kept"),
    [("half", ["table", "signature"]), ("Box.size", ["size"]), ("__len__", ["length"])],
)
async def test_failing_tests_that_cannot_reach_it_are_left_out(function, kept):
    tests = await opened(TESTS, draft=MODULE, function=function)
    assert [f.check for f in await tests.check(MODULE)] == [f"test: test_{n}" for n in (*kept, "passing")]
    assert "test_shout" in tests.remarks[0]


async def test_bare_asserts_are_scoped_too():
    tests = await opened(
        "x = half(4)\nassert shout('a') == 'A'\nassert x == 2", draft=MODULE, function="half"
    )
    assert statuses(await tests.check(MODULE.replace("// 3", "// 2")))[-1] == "pass"
    tests = await opened("assert shout('a') == 'A'\nassert half(4) == 2", draft=MODULE, function="half")
    assert statuses(await tests.check(MODULE.replace("// 3", "// 2"))) == ["pass"]


async def test_a_draft_that_does_not_import_keeps_every_test():
    broken = MODULE + "LIMIT = 1 / 0\n"
    assert statuses(await (await opened(TESTS, draft=broken, function="half")).check(broken)) == ["fail"] * 6
