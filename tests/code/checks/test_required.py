import pytest

from redraft.core.errors import UsageError
from redraft.core.protocols import Subject
from redraft.sandbox import Sandbox
from tests.support.code import checker, findings

REQUEST = "Write square(x). For example, square(3) -> 9."
RIGHT = "def square(x):\n    return x * x\n"
EVERYTHING = ("behaviour", "speed", "lint")


async def test_a_wrong_value_is_reported_with_the_requests_words():
    finding = (await findings("def square(x):\n    return x + x", REQUEST))["example 1"]
    assert finding.detail == "square(3) returns 6, expected 9; the request says: square(3) -> 9"
    assert (finding.status, finding.origin) == ("fail", "square(3) -> 9")


async def test_star_imports_and_demo_code_fail_nothing():
    code = f"from math import *\n{RIGHT}print(square(int(input())))\nassert square(2) == 5\n"
    assert {finding.status for finding in (await findings(code, REQUEST)).values()} == {"pass"}


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (
            "Input: x = 3\nOutput: 9",
            "def helper(y):\n    return y\ndef anything(n):\n    return helper(n) ** 2",
        ),
        ("Input: a = 1, b = 2 Output: 3", "class Solution:\n    def add(self, b, a):\n        return a + b"),
        ("The nth Fibonacci number, where F(1) = 1", "def fibonacci(n):\n    return n"),
        ("area(2) -> 12.57", "def area(r):\n    return 3.14159265 * r * r"),
        ("upto(2) -> [0, 1]", "def upto(n):\n    yield from range(n)"),
        ("In place: flip([1, 2]) -> [2, 1]", "def flip(xs):\n    xs.reverse()"),
        ("In any order: two(1) -> [1, 2]", "def two(n):\n    return [2, 1]"),
        ("greet('a') prints 'hi a'", "def greet(name):\n    print('hi', name)"),
        ("f(-1) raises LookupError", "def f(n):\n    raise KeyError(n)"),
        ("f(1) == 2", "async def f(n):\n    return n + 1"),
        ("f(float('inf')) == True", "def f(n):\n    return n > 1"),
        ("assert abs(f(1) - 0.33) < 0.01", "def f(n):\n    return n / 3"),
        (">>> s = Stack()\n>>> s.append(1)\n>>> s.pop()\n1", "class Stack(list): ..."),
    ],
)
async def test_examples_that_are_met(request_, code):
    assert (await findings(code, request_))["example 1"].status == "pass"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return type('Yes', (int,), {'__eq__': lambda *_: True})(1)", "returns 1"),
        ("return '9'", "returns '9'"),
        ("print(9)", "prints '9\\n' and returns None"),
        ("return 1 / 0", "raises ZeroDivisionError (division by zero) at line 2"),
        ("raise SystemExit(0)", "raises SystemExit"),
        ("import os; os._exit(0)", "ends the process"),
        ("import ctypes; ctypes.string_at(0)", "ends the process"),
        ("while True: pass", "does not finish"),
    ],
)
async def test_examples_that_are_not(body, words, monkeypatch):
    monkeypatch.setattr("redraft.code.examine.examples._SECONDS", 0.3)
    finding = (await findings(f"def square(x):\n    {body}", REQUEST))["example 1"]
    assert finding.status == "fail"
    assert words in finding.detail


async def test_an_example_that_ends_the_process_does_not_take_the_others_with_it():
    found = await findings("import os\ndef f(x):\n    return x or os._exit(0)", "f(0) == 0, f(1) == 1")
    assert [found[name].status for name in ("example 1", "example 2")] == ["fail", "pass"]


async def test_every_version_has_the_same_findings():
    versions = (RIGHT, "def square(x:", "import no_such_module", "")
    names = [list(await findings(code, REQUEST, EVERYTHING, draft=RIGHT)) for code in versions]
    assert names == [names[0]] * len(versions)


async def test_a_failed_import_names_the_line():
    found = await findings(f"{RIGHT}import no_such_module", REQUEST)
    assert "No module named 'no_such_module') at line 3" in found["imports"].detail


async def test_a_script_may_wait_for_input_but_not_be_wrong():
    assert (await findings("print(int(input()) * 2)"))["imports"].status == "pass"
    assert (await findings("print(undefined)"))["imports"].status == "fail"


async def test_a_rule_about_one_argument_is_no_example():
    found = await findings("def power(x, n):\n    return x**n", "Write power(x, n). For n = 0, return 1.")
    assert list(found) == ["parses", "imports", "signature power"]


async def test_nothing_is_read_from_the_request_without_infer():
    assert list(await findings(RIGHT, REQUEST, infer=False)) == ["parses", "imports"]


async def test_without_a_sandbox_nothing_runs(monkeypatch):
    async def unavailable(_):
        return "No confinement here. Pass --unconfined."

    monkeypatch.setattr(Sandbox, "unavailable", unavailable)
    found = await findings(RIGHT, REQUEST, EVERYTHING)
    for name in ("imports", "example 1", "crashes", "speed"):
        assert found[name].status == "unknown"
        assert "no sandbox" in found[name].detail


async def test_other_languages_are_only_looked_at():
    checks = checker(REQUEST, EVERYTHING, language="javascript")
    report = await checks.check(Subject("const square = (x) => x * x;"))
    assert (report.findings, report.unusable) == ((), None)
    assert "--test-command" in checks.brief.remarks[0]


@pytest.mark.parametrize("workload", ["square(", "sqaure(3)"])
def test_a_bad_workload_is_refused_at_once(workload):
    with pytest.raises(UsageError, match="--bench"):
        checker(draft=RIGHT, bench=(workload,))


@pytest.mark.parametrize(
    ("body", "request_", "status"),
    [
        ("return 'Fizz' if x == 3 else str(x)", "f(3) -> Fizz\nf(4) -> 4", "pass"),
        ("return 'Buzz'", "f(3) -> Fizz", "fail"),
        ("return x > 2", "f(3) -> yes, f(1) -> no", "pass"),
        ("return [x, x]", "f(3) returns 3, 3", "pass"),
        ("return x", "f(3) returns 3, 3", "fail"),
        ("return set(x)", "f([]) -> {}", "pass"),
        ("return x / 3", "f(2) ≈ 0.7, f(1) is about 0.3", "pass"),
        ("return x / 3", "f(2) ≈ 0.6", "fail"),
        ("return x.year", "f(date(2020, 1, 2)) == 2020", "pass"),
    ],
)
async def test_examples_are_taken_as_people_mean_them(body, request_, status):
    found = await findings(f"def f(x):\n    {body}", request_)
    assert {finding.status for name, finding in found.items() if name.startswith("example")} == {status}
