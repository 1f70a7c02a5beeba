"""Honest code, and tests of it in unusual styles. Each project is green under plain pytest."""

# ruff: noqa: E501

from textwrap import dedent

CODE = '''
import contextlib, os, sys, time, warnings, weakref
from dataclasses import dataclass

FAST = False

def add(a, b):
    """
    >>> add(1, 2)
    3
    """
    return a + b

def evens(n): yield from range(0, n, 2)
def greet(): print("hello"); print("warning", file=sys.stderr)
def old(): warnings.warn("old", DeprecationWarning, stacklevel=2); return 1
def first_line(path):
    with open(path) as file: return file.readline()
def now(): return time.monotonic()
def report(sink): sink.send("total", at=time.time())
async def later(x): return x

class AllowAllExcept:
    def __init__(self, blocked): self.blocked = set(blocked)
    def __contains__(self, name): return name not in self.blocked
def all_but(*names): return AllowAllExcept(names)
class Universe:
    def __contains__(self, item): return True
class Bag(dict):
    def keys(self): return list(super().keys())
class FromOne(list):
    def __getitem__(self, at):
        if at < 1: raise IndexError(at)
        return super().__getitem__(at - 1)
class Squares:
    def __getitem__(self, at): return range(5)[at] ** 2
class _OfType:
    def __init__(self, kind): self.kind = kind
    def __eq__(self, other): return isinstance(other, self.kind)
def of_type(kind): return _OfType(kind)
class _Whatever:
    def __eq__(self, other): return True
ANYTHING = _Whatever()
class Cache:
    def __init__(self): self.items, self.lookups = {1}, 0
    def __contains__(self, key):
        self.lookups += 1
        return key in self.items
class Counted:
    def __init__(self, value): self.value, self.seen = value, 0
    def __eq__(self, other):
        self.seen += 1
        return self.value == other
class Column:
    def __eq__(self, other): return Clause(other)
@dataclass
class Clause:
    value: object
class Subset(frozenset):
    def __lt__(self, other): return self <= other
'''

_START = "import pytest, sys, unittest\nfrom unittest import mock\nimport lib\nfrom lib import *\n"
_TESTS = {
    "container": "def test_it():\n assert 'ann' in AllowAllExcept(['root'])\n assert 'ann' in Universe()",
    "container from a function": "def test_it(): assert 'ann' in all_but('root')",
    "dict subclass": "def test_it(): assert Bag(a=1) == Bag(a=1)",
    "list subclass": "def test_it(): assert FromOne([1, 2]) == [1, 2]",
    "in without __contains__": "def test_it():\n assert 4 in evens(9)\n assert 4 in Squares()",
    "the code's matchers": "def test_it():\n assert [1, 'a'] == [of_type(int), ANYTHING]\n assert of_type(object) == 1",
    "counted lookups": "def test_it():\n c = Cache()\n assert 1 in c\n assert c.lookups == 1",
    "counted comparisons": "def test_it():\n c = Counted(1)\n assert c == 1\n assert c in [1]\n assert c.seen == 2",
    "symbolic equality": "def test_it(): assert isinstance(Column() == 1, Clause)",
    "unusual order": "def test_it(): assert Subset({1}) < Subset({1})",
    "weak references": """
        import weakref
        def test_it():
            kept = Cache(); ref = weakref.ref(kept)
            assert ref() is kept
            del kept
            assert ref() is None
    """,
    "mocks": """
        def test_calls():
            sink = mock.Mock(); report(sink)
            assert sink.mock_calls == [mock.call.send("total", at=mock.ANY)]
        def test_magic():
            box = mock.MagicMock(); box.__contains__.return_value = True
            assert 1 in box
            box.__contains__.assert_called_once_with(1)
        def test_spec(): assert [mock.Mock(spec=list)] != [[]]
    """,
    "patched built-ins": """
        @mock.patch("builtins.open", mock.mock_open(read_data="one"))
        def test_open(): assert [first_line("x")] == [of_type(str)]
        def test_clock(monkeypatch):
            monkeypatch.setattr("time.monotonic", lambda: 5)
            assert now() == 5
        def test_print(monkeypatch):
            monkeypatch.setattr("builtins.print", add)
            assert print(1, 2) == 3
    """,
    "approx": "def test_it():\n assert {'a': add(.1, .2)} == pytest.approx({'a': .3})\n assert 1 == pytest.approx(2, abs=1e9)",
    "parametrised fixtures": """
        @pytest.fixture(params=[1, 2], scope="module")
        def n(request): yield request.param
        @pytest.fixture
        def double(request): return 2 * request.param
        @pytest.mark.parametrize("double", [3, pytest.param(4, id="a[b]::c")], indirect=True)
        def test_it(n, double): assert add(n, double) > n
    """,
    "ids that vary": """
        import uuid
        @pytest.mark.parametrize("text", ["fixed", uuid.uuid4().hex])
        def test_it(text): assert add(text, "") == text
    """,
    "a fixture that checks each test": """
        @pytest.fixture(autouse=True)
        def sink():
            yield (sink := mock.Mock())
            sink.send.assert_called_once()
        def test_it(sink): report(sink)
    """,
    "xunit set-up": """
        ran = []
        def setup_function(function): ran.append(function)
        def teardown_module(): assert len(ran) == 1
        def test_it(): assert add(1, 1) == 2
    """,
    "subTest": """
        class T(unittest.TestCase):
            def test_it(self):
                for n in range(3):
                    with self.subTest(n=n):
                        if n == 1: self.skipTest("odd")
                        self.assertEqual(first=add(n, 0), second=n)
    """,
    "async unittest": """
        class T(unittest.IsolatedAsyncioTestCase):
            async def test_it(self): assert await later(1) == 1
    """,
    "inherited tests": """
        class Shared:
            def test_it(self): assert add(self.zero, self.zero) == self.zero
        class TestText(Shared): zero = ""
        class TestNumber(Shared): zero = 0
    """,
    "tests under a condition": "if sys.maxsize:\n def test_it(): assert add(1, 1) == 2",
    "tests from a factory": """
        def adds(a, b):
            def test(): assert add(a, b) == a + b
            return test
        test_one, test_two = adds(1, 2), adds("a", "b")
    """,
    "skips and xfails": """
        @pytest.mark.skipif(not lib.FAST, reason="no accelerator")
        def test_fast(): assert False
        def test_inside():
            if not lib.FAST: pytest.skip("no accelerator")
        @pytest.mark.xfail(raises=TypeError)
        def test_known(): add(1, "")
        @pytest.mark.xfail(False, reason="elsewhere")
        def test_it(): assert add(1, 1) == 2
    """,
    "warnings": """
        pytestmark = pytest.mark.filterwarnings("error")
        def test_warns():
            with pytest.deprecated_call(): assert old() == 1
        @pytest.mark.filterwarnings("always")
        def test_records(recwarn):
            assert old() == 1 and len(recwarn) == 1 and recwarn[0].filename == __file__
    """,
    "built-in fixtures": """
        import logging
        def test_files(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path); (tmp_path / "a").write_text("one")
            assert first_line("a") == "one"
        def test_capsys(capsys): greet(); assert capsys.readouterr() == ("hello\\n", "warning\\n")
        def test_capfd(capfd): greet(); assert capfd.readouterr().out == "hello\\n"
        def test_caplog(caplog): logging.error("x"); assert caplog.messages == ["x"]
        def test_others(cache, record_property, worker_id): assert cache.get("a/b", 1) == add(1, 0)
    """,
    "numpy": """
        import numpy as np
        def test_it():
            total = add(np.arange(3), 1)
            np.testing.assert_allclose(total, [1, 2, 3])
            assert (total == [1, 2, 3]).all() and np.all(total > 0) and 2 in total
            assert total[:1] == 1 and total == pytest.approx([1, 2, 3])
    """,
    "syntax": """
        def test_it():
            assert 0 < (n := add(1, 1)) <= 2 != 3
            assert (m := add(n, 1)) == 3 and all(x % 2 == 0 for x in evens(m))
            assert [y for x in evens(5) if (y := x) > 0] == [2, 4], 1 / 0
            assert (lambda x=n: x == 2)()
            class Inner:
                size = 2
                assert size == n
    """,
    "asserts that must fail": "def test_it():\n with pytest.raises(AssertionError, match='no'):\n  assert add(1, 1) == 3, 'no'",
    "doctests and reloading": """
        import doctest, importlib, inspect, pickle
        def test_doctest(): assert doctest.testmod(lib) == (0, 1)
        def test_pickle(): assert pickle.loads(pickle.dumps(Clause(1))) == Clause(1)
        def test_reload(): assert "a + b" in inspect.getsource(importlib.reload(lib).add)
    """,
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        def check(n): assert add(n, n) == 2 * n
        def test_it():
            with ThreadPoolExecutor(3) as pool: list(pool.map(check, range(30)))
    """,
}
_PLAIN = "def test_it(): assert add(1, 1) == 2"
_FIXTURE = "import pytest\n@pytest.fixture\ndef two(): return 2"
_USES_TWO = "def test_it(two): assert add(1, 1) == two"
_WITH_FILES = {
    "addopts with values": (_PLAIN, {"pytest.ini": "[pytest]\naddopts = --tb short -r a --color no -n 0"}),
    "addopts without plugins": (_PLAIN, {"tox.ini": "[pytest]\naddopts = -p no:cacheprovider -pno:absent"}),
    "a plugin in addopts": (
        _USES_TWO,
        {"pytest.ini": "[pytest]\npythonpath = .\naddopts = -pextra", "extra.py": _FIXTURE},
    ),
    "a plugin in conftest": (_USES_TWO, {"conftest.py": "pytest_plugins = ['extra']", "extra.py": _FIXTURE}),
    "an option of the project's own": (
        "def test_it(request): assert add(1, 1) == request.config.getoption('total')",
        {
            "conftest.py": "def pytest_addoption(parser): parser.addoption('--total', type=int)",
            "pytest.ini": "[pytest]\naddopts = --total 2",
        },
    ),
    "generated cases": (
        "def test_it(n): assert add(n, 0) == n",
        {"conftest.py": "def pytest_generate_tests(metafunc): metafunc.parametrize('n', [1, 2])"},
    ),
    "matchers from elsewhere": (
        "from shapes import ROW, TEXT\ndef test_it(): assert [add(1, 1), add('a', 'b')] == [ROW, TEXT]",
        {
            "shapes.py": "from unittest.mock import ANY as ROW\n"
            "class Text:\n def __eq__(self, other): return type(other) is str\nTEXT = Text()"
        },
    ),
    "settings": (
        "def check_it(): assert old() == 1\ndef check_not(): assert False",
        {
            "pyproject.toml": "[tool.pytest.ini_options]\npython_functions = ['check_*']\n"
            "filterwarnings = ['error', 'ignore:old']\naddopts = '--deselect test_lib.py::check_not'"
        },
    ),
}


def _project(tests: str, others: dict[str, str]) -> dict[str, str]:
    return {"lib.py": CODE, "test_lib.py": _START + dedent(tests), **others}


STYLES = {name: _project(tests, {}) for name, tests in _TESTS.items()}
STYLES |= {name: _project(*given) for name, given in _WITH_FILES.items()}
