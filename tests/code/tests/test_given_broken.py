"""Test files that no version could pass are refused when they are opened."""

import pytest

from redraft.core.errors import UsageError
from tests.support.user_tests import ADD, SUBTRACT, judged, opened, statuses

START = "import pytest, socket, subprocess, sys\nfrom solution import add\n"
RUNS_A_PROCESS = (
    START + "def test_it():\n    assert add(1, 2) == 3\n    subprocess.run([sys.executable, '-V'])"
)


@pytest.mark.parametrize("draft", [None, SUBTRACT], ids=["no draft", "wrong draft"])
@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ("def test_it(:", "not valid Python .line 1"),
        (START + "def helper(): pass", "holds no tests"),
        (START + "@pytest.mark.skip\ndef test_it(): pass", "every test in it is marked"),
        (START + "pytest.importorskip('absent_module')\ndef test_it(): pass", "skips itself"),
        (
            START + "import absent_module\ndef test_it(): pass",
            "line 3 needs the module absent_module.*--python",
        ),
        ("import absent_module\nassert add(1, 2) == 3", "line 1 needs the module absent_module"),
        (START + "1 / 0\ndef test_it(): pass", "line 3 raised ZeroDivisionError"),
        (START + "def test_it(): assert ad(1, 2) == 3", "NameError"),
        (START + "def test_it(database): pass", "fixture 'database' not found"),
        (START + "async def test_it(): pass", "async tests"),
        (RUNS_A_PROCESS, "line 5 tries to start a process.*--unconfined"),
        (
            START + "@pytest.fixture\ndef db(): socket.socket()\ndef test_it(db): pass",
            "network or a database",
        ),
    ],
)
async def test_a_broken_file_is_refused_in_one_line(tests, said, draft):
    with pytest.raises(UsageError, match=said) as raised:
        await opened(tests, draft=draft)
    assert "\n" not in str(raised.value)


async def test_unconfined_tests_may_start_a_process():
    assert statuses(await judged(ADD, RUNS_A_PROCESS, unconfined=True)) == ["pass"]


async def test_a_draft_that_breaks_the_rules_is_a_finding():
    draft = "import socket\ndef add(a, b): socket.socket()"
    (finding,) = await judged(draft, START + "def test_it(): assert add(1, 2) == 3", draft=draft)
    assert "tried to use the network" in finding.detail


async def test_tests_that_use_the_code_while_they_load_are_not_broken():
    tests = """
        import json, pytest
        from solution import Base, Failure, settings
        SIZE = json.loads(settings())["size"]
        class Mine(Base): pass
        @pytest.mark.parametrize("n", range(SIZE))
        def test_it(n):
            with pytest.raises(Failure):
                Mine().go(n)
    """
    code = """
        Failure = KeyError
        class Base:
            def go(self, n): raise Failure
        def settings(): return '{"size": 2}'
    """
    assert statuses(await judged(code, tests)) == ["pass"]


async def test_a_broken_draft_does_not_hide_a_broken_file():
    with pytest.raises(UsageError, match="start a process"):
        await opened(RUNS_A_PROCESS, draft="def add(:")


@pytest.mark.parametrize("draft", [None, "def add(:", "_cache = 1"])
async def test_fixtures_that_only_real_code_can_satisfy_are_not_broken(draft):
    tests = """
        import dataclasses, pytest, solution
        @pytest.fixture
        def private(): return solution.Box._size, solution.__version__
        @pytest.fixture
        def fields(): return dataclasses.fields(solution.Box)
        def test_private(private): assert private == (1, "2")
        def test_fields(fields): assert len(fields) == 1
    """
    code = "import dataclasses\n__version__ = '2'\n@dataclasses.dataclass\nclass Box:\n    _size: int = 1"
    assert statuses(await judged(code, tests, draft=draft)) == ["pass", "pass"]
