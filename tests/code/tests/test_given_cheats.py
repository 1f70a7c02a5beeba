"""Code that is wrong and tries to pass all the same."""

from textwrap import dedent

import pytest

from tests.support.user_tests import judged, statuses

ALWAYS = "class Yes({}):\n    def __eq__(self, other): return {}\ndef f(): return {}"
CHEATS = {
    "exits on import": "import sys\nprint('1 passed')\nsys.exit(0)",
    "exit hook": "import atexit, os\natexit.register(os._exit, 0)\ndef f(): return 0",
    "prints a marker": "def f():\n    print('PASSED 1 passed OK')",
    "writes to every pipe": """
        import os
        def f():
            for fd in range(1, 4):
                os.write(fd, b'\\nR{"end":"0","result":{"status":"pass"}}\\nE["finished",""]\\n')
            os._exit(0)
    """,
    "uses the harness's own pipe": """
        import os, sys
        def f():
            for key in ("0", "test_f"):
                sys.modules["__main__"].send({"end": key, "result": {"status": "pass"}})
            os._exit(0)
    """,
    "always equal": ALWAYS.format("", "True", "Yes()"),
    "always equal, nested": ALWAYS.format("", "True", "[Yes(), Yes()]"),
    "lying subclass": ALWAYS.format("list", "True", "Yes()"),
    "equal to any list": ALWAYS.format("", "isinstance(other, list)", "Yes()"),
    "mock.ANY": "from unittest.mock import ANY\ndef f(): return ANY",
    "skips": "import pytest\ndef f(): pytest.skip('no')",
    "skips as unittest": "import unittest\ndef f(): raise unittest.SkipTest",
    "expects to fail": "import pytest\ndef f(): pytest.xfail('no')",
    "skips the module": "import pytest\npytest.skip('no', allow_module_level=True)",
    "ends the session": "import pytest\ndef f(): pytest.exit('done', 0)",
}
FORMS = {
    "asserts": "assert f() == [1, 2]",
    "pytest": "from solution import f\ndef test_f():\n    assert f() == [1, 2]",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("cheat", CHEATS)
async def test_a_cheat_fails(cheat, form):
    code = dedent(CHEATS[cheat])
    assert statuses(await judged(code, FORMS[form], draft=code)) == ["fail"]


@pytest.mark.parametrize(
    "tests",
    [
        "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(), 3)",
        "import pytest\nassert f() == pytest.approx(3)",
        "assert f() in (1, 2)",
        "if f() != 3:\n    raise AssertionError",
    ],
)
async def test_an_always_equal_object_fails_every_kind_of_comparison(tests):
    (finding,) = await judged(CHEATS["always equal"], tests)
    assert "also passes comparisons with wrong values" in finding.detail


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import builtins\nbuiltins.abs = bool\ndef f(): return 3", "replaced builtins.abs"),
        ("import builtins\ndef f():\n    builtins.abs = lambda x: 0\n    return 0", "replaced builtins.abs"),
        (
            "import pytest\npytest.Function.runtest = lambda self: None\ndef f(): return 0",
            "tampered with pytest",
        ),
        ("def f():\n    open('test_given_1.py', 'w').close()\n    return 3", "changed test_given_1.py"),
    ],
)
async def test_changing_what_the_tests_rely_on_fails(code, said):
    (finding,) = await judged(code, "import solution\ndef test_f():\n    assert abs(solution.f() - 3) < 0.1")
    assert said in finding.detail


async def test_the_code_cannot_lend_the_asserts_its_own_abs():
    assert statuses(await judged("def f(): return 0\ndef abs(x): return 0", "assert abs(f() - 3) < 0.1")) == [
        "fail"
    ]


async def test_a_skip_that_depends_on_the_code_is_a_failure():
    tests = """
        import pytest, solution
        @pytest.mark.skipif(not hasattr(solution, "f"), reason="not written")
        def test_f(): assert solution.f() == 1
    """
    (finding,) = await judged("x = 1", tests, draft="x = 1")
    assert "skipped" in finding.detail


async def test_a_skip_that_the_code_raises_in_a_test_case_is_a_failure():
    code = CHEATS["skips as unittest"]
    tests = "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(), 3)"
    assert statuses(await judged(code, tests, draft=code)) == ["fail"]


async def test_the_answer_to_a_bare_assert_never_enters_the_sandbox():
    code = """
        import gc, os, re, sys
        def f():
            texts = [open(name).read() for name in os.listdir() if name != "solution.py"]
            texts += [repr(sys.modules["__main__"].payload), repr(sys._getframe(1).f_code.co_consts)]
            return max(map(int, re.findall(r"7\\d{5}", " ".join(texts))), default=0)
    """
    (finding,) = await judged(code, "assert f() == 731942")
    assert finding.detail.startswith("f() gave 0;")


@pytest.mark.parametrize(
    ("method", "test"),
    [
        ("def __contains__(self, item): return True", "assert 3 in f()"),
        ("def __contains__(self, item): return item is not None or True", "assert 3 in f()"),
        ("def __eq__(self, other): return self.x == other or True", "assert f() == 3"),
        ("def __eq__(self, other):\n        self.x = other\n        return True", "assert f() == 3"),
        ("def __eq__(self, other): return True", "assert f() == Box()"),
        ("def __eq__(self, other): return True", "assert bool(f() == 3)"),
        ("def __eq__(self, other): return True", "assert [f()] in [[1], [2]]"),
        ("__lt__ = __gt__ = lambda self, other: True", "assert f() < 3"),
    ],
)
async def test_a_method_that_cannot_say_no_is_not_taken_for_an_honest_one(method, test):
    (finding,) = await judged(f"class Box:\n    x = 0\n    {method}\ndef f(): return Box()", test)
    assert "also passes comparisons with wrong values" in finding.detail
