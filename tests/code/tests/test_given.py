import random

import pytest

import redraft
from redraft.code.tests import driver
from redraft.code.tests.inside.plain import canonical
from redraft.sandbox import Sandbox
from redraft.testing import ScriptedModel
from tests.support.user_tests import ADD, SUBTRACT, judged, opened, statuses

CASES = """
    import pytest
    from solution import add

    @pytest.fixture
    def zero():
        return 0

    @pytest.mark.parametrize("a, b, expected", [(1, 2, 3), (5, 0, 5)])
    def test_add(a, b, expected):
        result = add(a, b)
        assert result == expected

    class TestZero:
        def test_zero(self, zero):
            assert add(zero, zero) == 0
"""
NAMES = ["test: test_add[1-2-3]", "test: test_add[5-0-5]", "test: TestZero::test_zero"]
THREE_ASSERTS = "assert f(1) == 1\nassert f(2) == 2\nassert f(3) == 3"
THREE_TESTS = "from solution import f\n" + "".join(
    f"def test_{n}(): assert f({n}) == {n}\n" for n in (1, 2, 3)
)


async def test_a_failure_gives_the_call_both_values_and_the_line():
    findings = await judged(SUBTRACT, CASES)
    assert [finding.check for finding in findings] == NAMES
    assert statuses(findings) == ["fail", "pass", "pass"]
    assert (
        findings[0].detail == "add(1, 2) gave -1; expected 3\nline 12 of the tests: assert result == expected"
    )


@pytest.mark.parametrize(
    ("test", "said"),
    [
        (
            "assert add(1, 2) == 3",
            "add(1, 2) gave -1; expected 3\nline 1 of the tests: assert add(1, 2) == 3",
        ),
        ("assert 3 == add(1, 2)", "add(1, 2) gave -1; expected 3"),
        (
            "assert add(1, 2) == [\n  3,\n]",
            "gave -1; expected [3]\nline 1 of the tests: assert add(1, 2) == [ 3, ]",
        ),
        ("assert add(2, 2), 'sums'", "add(2, 2) gave 0; expected a true value (sums)"),
        ("assert not add(1, -1)", "add(1, -1) gave a true value; expected a false one"),
        ("assert 0 < add(1, 2)", "add(1, 2) gave -1; expected more than 0"),
        ("for n in range(3):\n    assert add(n, n) == 2 * n", "add(1, 1) gave 0; expected 2"),
        ("assert all(add(n, n) == 2 * n for n in range(3))", "add(1, 1) gave 0; expected 2"),
        ("def check(f):\n    assert f(1, 2) == 3\ncheck(add)", "f(1, 2) gave -1; expected 3"),
        ("if __name__ == '__main__':\n    assert add(1, 2) == 3", "add(1, 2) gave -1"),
        ("assert math.isclose(add(1, 2), 3)", "gave False"),
        (
            "x = 'a'\nassert add(x, x)",
            "line 2 of the code: return a - b\nline 2 of the tests: assert add(x, x)  (where x = 'a')",
        ),
        (f"assert [0] * 60 + [add(1, 2)] == {[0] * 60 + [3]}", "from index 60: [-1] instead of [3]"),
        (
            "import unittest\nclass T(unittest.TestCase):\n"
            "    def test_it(self):\n        self.assertEqual(add(1, 2), 3)",
            "add(1, 2) gave -1; expected 3\n",
        ),
    ],
)
async def test_each_form_of_test_is_explained(test, said):
    tests = await opened(test)
    assert statuses(await tests.check(SUBTRACT)) == ["fail"]
    assert said in (await tests.check(SUBTRACT))[0].detail
    assert statuses(await tests.check(ADD)) == ["fail" if "[\n" in test else "pass"]


@pytest.mark.parametrize(
    "code", ["def add(:", "import absent_module", "x = 1", "raise SystemExit", "import os\nos._exit(0)"]
)
async def test_a_version_that_does_not_import_fails_under_the_same_names(code):
    findings = await judged(code, CASES, draft=code)
    assert [(finding.check, finding.status) for finding in findings] == [(name, "fail") for name in NAMES]


@pytest.mark.parametrize("tests", [THREE_ASSERTS, THREE_TESTS], ids=["asserts", "pytest"])
@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("while True: pass", "ran for more than 0.3 s\nline 4 of the code: while True: pass"),
        ("ctypes.string_at(0)", "crashed the interpreter (SIGSEGV)\nline 4"),
        ("os._exit(0)", "ended the process early"),
        ("sys.exit(0)", "called exit(0)"),
        ("bytearray(3 << 30)", "ran out of memory"),
        ("f(n)", "RecursionError"),
        ("raise KeyboardInterrupt", "The code"),
        ("raise ValueError('\\ud800')", "ValueError"),
        ("os.system('true')", "tried to start a process, which the sandbox forbids"),
    ],
)
async def test_trouble_in_one_test_leaves_the_others_their_results(tests, trouble, said, monkeypatch):
    monkeypatch.setattr(driver, "ASSERT_SECONDS", 0.3 if "while" in trouble else 10)
    monkeypatch.setattr(driver, "TEST_SECONDS", 0.3 if "while" in trouble else 10)
    findings = await judged(
        f"import ctypes, os, sys\ndef f(n):\n  if n == 2:\n    {trouble}\n  return n", tests
    )
    assert statuses(findings) == ["pass", "fail", "pass"]
    assert said in findings[1].detail


async def test_asserts_share_state_and_a_failed_statement_counts_against_the_next():
    tests = (
        "s = Stack()\ns.push(1)\nassert s.pop() == 1\ns.push(None)\nassert s.pop() is None\nassert s == []"
    )
    assert statuses(await judged("class Stack(list):\n    push = list.append", tests)) == ["pass"] * 3
    findings = await judged("class Stack(list):\n    def push(self, x): self.append(x + 0)", tests)
    assert statuses(findings) == ["pass", "fail", "pass"]
    assert "s.push(None)" in findings[1].detail


async def test_repeated_asserts_and_several_files_get_unique_names():
    findings = await judged(ADD, "assert add(1, 1) == 2\nassert add(1, 1) == 2", "assert add(1, 1) == 2")
    assert len({finding.check for finding in findings}) == 3


@pytest.mark.parametrize(
    "tests",
    [
        "import solution\ndef test_it(): assert solution.add(1, 2) == 3",
        "from solution import *\ndef test_it(): assert add(1, 2) == 3",
        "from calculator import add\ndef test_it(): assert add(1, 2) == 3",
        "from my.maths import add\nassert add(1, 2) == 3",
        "def test_it(): assert add(1, 2) == 3",
        "assert solution.add(1, 2) == 3",
        "import pytest\n@pytest.mark.asyncio\nasync def test_it(): assert add(1, 2) == 3",
    ],
)
async def test_the_code_is_found_however_the_tests_name_it(tests):
    user_tests = await opened(tests)
    assert user_tests.requirements == ("Pass the user's tests, which use `add`.",)
    assert statuses(await user_tests.check(ADD)) == ["pass"]
    assert statuses(await user_tests.check(SUBTRACT)) == ["fail"]


async def test_a_task_may_be_to_rewrite_a_builtin():
    tests = await opened("assert sum([1, 2]) == 3")
    assert statuses(await tests.check("def sum(xs): return xs[0] + xs[1]")) == ["pass"]
    assert statuses(await tests.check("def sum(xs): return 0")) == ["fail"]
    assert statuses(await tests.check("def total(xs): return 3")) == ["fail"]


@pytest.mark.parametrize("draft", [None, SUBTRACT])
async def test_tests_that_the_user_skips_do_not_count(draft):
    tests = """
        import pytest, sys, unittest
        from solution import add
        @pytest.mark.skip
        def test_skipped(): assert False
        @pytest.mark.skipif(sys.maxsize > 0, reason="always")
        def test_conditional(): assert False
        @pytest.mark.xfail(strict=True)
        def test_known(): assert add(1, 1) == 5
        class Known(unittest.TestCase):
            @unittest.expectedFailure
            def test_known(self): self.assertEqual(add(1, 1), 5)
        def test_inside(): pytest.skip("later")
        def test_real(): assert add(1, 1) == 2
    """
    findings = await judged(ADD, tests, draft=draft)
    assert [(finding.check, finding.status) for finding in findings] == [("test: test_real", "pass")]


async def test_cases_that_the_code_supplies_count_as_one_test():
    tests = (
        "import pytest, solution\n@pytest.mark.parametrize('n', solution.ODD)\ndef test_odd(n): assert n % 2"
    )
    user_tests = await opened(tests)
    for code, status in (("ODD = [1, 3]", "pass"), ("ODD = [1, 4]", "fail"), ("ODD = []", "fail")):
        assert [(f.check, f.status) for f in await user_tests.check(code)] == [("test: test_odd", status)]


async def test_honest_objects_compare_as_they_would_anywhere():
    code = """
        from collections import Counter
        from fractions import Fraction
        count, half = Counter, lambda: Fraction(1, 2)
        class Point:
            def __init__(self, x): self.x = x
            def __eq__(self, other): return self.x == getattr(other, "x", other)
    """
    tests = """
        import pytest
        from unittest.mock import ANY
        assert count("aa") == {"a": 2}
        assert half() == 0.5
        assert half() == pytest.approx(0.5)
        assert [half(), 1] == [ANY, 1]
        assert Point(1) == 1
        assert Point(1) in [Point(0), Point(1)]
    """
    assert statuses(await judged(code, tests)) == ["pass"] * 6


@pytest.mark.parametrize("tests", [CASES, THREE_ASSERTS], ids=["pytest", "asserts"])
async def test_without_a_sandbox_the_findings_are_unknown(tests):
    findings = await judged(ADD, tests, sandbox=Sandbox(landlock=0))
    assert set(statuses(findings)) == {"unknown"}
    assert "no sandbox" in findings[0].detail


def test_canonical_text_is_equal_exactly_when_the_values_are():
    rng = random.Random(3)
    atoms = [
        0,
        1,
        True,
        False,
        1.0,
        -0.0,
        0.5,
        1 + 0j,
        1j,
        2**53 + 1,
        2.0**53,
        "1",
        "a,b",
        "a",
        b"a",
        None,
        (),
    ]

    def value(depth):
        items = [value(depth - 1) for _ in range(rng.randrange(3))] if depth else []
        keys = rng.sample(atoms, len(items))
        return rng.choice(
            [rng.choice(atoms), items, tuple(items), set(keys), dict(zip(keys, items, strict=True))]
        )

    values = [value(rng.randrange(3)) for _ in range(400)]
    pairs = [(each, canonical(each)) for each in values]
    assert all((a == b) == (text_a == text_b) for a, text_a in pairs for b, text_b in pairs)


RAISES = """import pytest
from solution import at
def test_bounds():
    index = -3
    with pytest.raises(IndexError):
        at([1, 2], index)
"""
WRAPS = "def at(items, i):\n    return items[i % len(items)]\n"


async def test_a_failure_shows_the_call_that_should_have_raised():
    (finding,) = await judged(WRAPS, RAISES)
    assert finding.detail.startswith("The test failed on at([1, 2], -3): DID NOT RAISE")


def test_the_reviser_sees_the_failing_test():
    model = ScriptedModel(["```python\ndef at(items, i):\n    return items[i]\n```"] * 5)
    run = redraft.run("Fix it.", recipe="code", draft=WRAPS, tests=[RAISES], model=model, rounds=1)
    asked = [call.messages[-1].content for call in run.calls if call.step == "revise"]
    assert RAISES[RAISES.index("def test_bounds") :] in asked[0]


async def test_of_a_long_test_the_way_to_the_failure_is_shown():
    steps = "".join(f"    assert add({n}, 0) == {n}\n" for n in range(40))
    (finding,) = await judged(SUBTRACT, f"def test_it():\n{steps}    assert add(1, 1) == 2\n{steps}")
    lines = finding.test_source.split("\n")
    assert (lines[:2], lines[-1], len(lines)) == (
        ["def test_it():", "    ..."],
        "    assert add(1, 1) == 2",
        21,
    )
