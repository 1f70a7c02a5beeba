import pytest

from redraft.brief.request.code.intent import CodeIntent
from redraft.brief.request.code.signatures import read_signatures
from redraft.code.checks.required.names import check_names, helpers, public_names
from redraft.code.checks.required.signatures import check_signature
from redraft.core.task import Document, Recipe, Task
from redraft.text.python.outline import outline


@pytest.mark.parametrize(
    ("request_", "origins"),
    [
        ("Write fib(n) for me.", ["fib(n)"]),
        ("Write a function `clamp(x: int, lo=0) -> int`.", ["clamp(x: int, lo=0)"]),
        ("Complete `def fib(n: int) -> int:` please", ["def fib(n: int)"]),
        ('def a(x):\n    return x\n\ndef b(y):\n    """Undo a."""\n', ["def b(y)"]),
        ("Write a function called slugify that lowers text.", ["function called slugify"]),
        ("Write a Python function that adds.", []),
        ("Integrate the function f(x) = x^2.", []),
        ("Write function(s) for this, in O(n).", []),
        ("Sort it without using the function sorted(xs).", []),
        ("Write tests for this:\ndef f(x):\n    return x\n", []),
    ],
)
def test_what_is_asked_for(request_, origins):
    assert [s.origin for s in read_signatures(request_, editing=False)[0]] == origins


def test_a_signature_that_an_edit_changes_is_not_required():
    assert read_signatures("Rename the function area(r) to disc.", editing=True)[0] == []


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("def f(a, b=1): ...", "pass"),
        ("def f(a: int, b=2, memo=None): ...", "pass"),
        ("class S:\n    def f(self, a, b=1): ...", "pass"),
        ("f = lambda a, b=1: a", "pass"),
        ("def g(a, b=1): ...", "fail"),
        ("def f(b, a=1): ...", "fail"),
        ("def f(a, b): ...", "fail"),
        ("def f(a): ...", "fail"),
        ("def f(a, b=1, *, c): ...", "fail"),
    ],
)
def test_a_version_must_take_every_call_that_the_signature_does(code, status):
    (signature,), _ = read_signatures("Write f(a, b=1).", editing=False)
    assert check_signature(signature, outline(code)).status == status


DRAFT = """
import os
LIMIT = 3
memo = {}
def _hidden(): ...
def area(r):
    return memo.get(r)
class Box:
    def open(self): ...
result = area(1)
print(result)
"""


def test_public_names_leave_out_what_is_private_or_demo():
    assert public_names(DRAFT, frozenset()) == ["LIMIT", "area", "Box", "Box.open"]


def test_a_name_that_the_request_drops_need_not_survive():
    assert public_names(DRAFT, CodeIntent("Remove LIMIT from area.").may_drop) == ["area", "Box", "Box.open"]


def test_missing_names_are_listed():
    finding = check_names(public_names(DRAFT, frozenset()), "LIMIT = 1\nfrom x import area\nclass Box: ...")
    assert (finding.status, finding.shortfall) == ("fail", 0.25)
    assert "Box.open" in finding.detail


@pytest.mark.parametrize(
    ("neighbour", "text", "free"),
    [
        ("other.py", "import os", {"step", "PACE"}),
        ("other.py", "from mod import step", set()),
        ("__init__.py", "", set()),
    ],
)
def test_a_helper_may_go_only_if_nothing_could_be_importing_it(tmp_path, neighbour, text, free):
    (tmp_path / neighbour).write_text(text)
    code = "PACE = {}\nSIZE = 1\ndef step(): ...\ndef spare(): ...\ndef walk():\n    step(PACE, SIZE)"
    draft = Document(text=code, path=str(tmp_path / "mod.py"))
    assert (
        helpers(Task(request="Speed up walk.", recipe=Recipe(name="code", prompts={}), draft=draft)) == free
    )
