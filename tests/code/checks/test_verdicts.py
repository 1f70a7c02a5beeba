"""Whole verdicts on edits of code, and what the loop keeps of them."""

import json
from pathlib import Path

import pytest

import redraft
from redraft.core.effects import undone
from redraft.core.protocols import Pair
from redraft.sandbox import Sandbox
from redraft.testing import ScriptedModel
from tests.support.code import checker
from tests.support.script import fenced

EDITS = [json.loads(line) for line in Path(__file__).with_name("edits.jsonl").read_text().splitlines()]
SUMS = (
    "def add(a: int, b: int) -> int:\n    return a - b\n\n\n"
    "def mul(a: int, b: int) -> int:\n    return a * b\n"
)
FIXED = SUMS.replace("a - b", "a + b")
PURGE = "def purge(db):\n    db.execute('DELETE FROM a')\n"


def compare(before, after, **options):
    return redraft.compare(before, after, recipe="code", **options)


async def effects(before, after, request=""):
    checks = checker(request, ("behaviour",), draft=before)
    return (await checks.contrast(Pair(before, after, original=before))).effects


def revised(draft, revision, request, **options):
    model = ScriptedModel(critique={"summary": "Wrong.", "problems": []}, revise=f"```python\n{revision}```")
    return redraft.run(request, recipe="code", draft=draft, model=model, rounds=1, **options)


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit["name"])
def test_edits(edit):
    result = compare(edit["before"], edit["after"], request=edit["request"] or None, tests=edit.get("tests"))
    assert {result.verdict, result.cause} & set(edit["right"]), result.reason
    assert result.error is None


ORDER = """from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
class Tier(Enum):
    BASIC = 1
    GOLD = 2
@dataclass
class Order:
    price: Decimal
    tier: Tier
def due(order: Order) -> Decimal:
    return order.price / 2 if order.tier is Tier.GOLD else order.price
"""
BOX = (
    "class Box:\n    def __init__(self, xs):\n        self._xs = list(xs)\n"
    "    def __len__(self):\n        return len(self._xs)\n"
)
MEMO = "_seen = {}\ndef area(w: int, h: int):\n    return _seen.setdefault((w, h), w * h)\n"
FILES = "def count(path):\n    with open(path) as file:\n        return len(file.read().split())\n"
LEVELS = """class Log:
    def __init__(self):
        self.level = 0
    def note(self):
        if self.level >= 2:
            print('a')
        if self.level >= 2:
            print('b')
"""
PRECISE = (
    "from decimal import Decimal, getcontext\ngetcontext().prec = 6\n"
    "def third(amount: Decimal):\n    return amount / 3\n"
)
FEES = (
    "class Account:\n    def fee(self):\n        return 5\n"
    "class Savings(Account):\n    def rate(self):\n        return 2\n"
)
JOBS = (
    "class Jobs:\n    def __init__(self):\n        self._all = []\n"
    "    def add(self, job: str):\n        self._all.append(job)\n"
    "    def size(self):\n        return len(self._all)\n"
)
LOCKED = (
    "import threading\n_lock = threading.Lock()\ndef bump(n: int):\n    with _lock:\n        return n + 1\n"
)
CLOCK = "from datetime import datetime\ndef age(year: int):\n    return datetime.now().year - year\n"


@pytest.mark.parametrize(
    ("code", "old", "new", "shown"),
    [
        (ORDER, "/ 2", "/ 4", "Tier.GOLD"),
        (BOX, "list(xs)", "xs", "keeps the caller's own"),
        (MEMO, "(w, h), w", "w, w", "; area("),
        (FILES, "split()", "splitlines()", "count('notes"),
        (LEVELS, "2:\n            print('b')", "3:\n            print('b')", "it.level = 2"),
        (CLOCK, "- year", "- year + 1", "age(0)"),
        (PRECISE, "getcontext().prec = 6", "", "0.333333"),
        (
            "_RATES = {'a': 1}\ndef rate(code: str):\n    return _RATES[code]\n",
            "    return",
            "    if code not in _RATES:\n        raise ValueError(code)\n    return",
            "raises KeyError",
        ),
        (FEES, "return 2", "return 2\n    def fee(self):\n        return 0", ".fee()"),
        (JOBS, "def __init__(self):\n        self._all", "_all", "leaves Jobs() as"),
        (
            "def fee(price: int, qty: int):\n    return 0 if price * qty > 7500 else 5\n",
            ">",
            ">=",
            "returns 5",
        ),
        ("def top(xs, key):\n    return max(xs, key=key)\n", "max", "min", "top("),
        (
            "def parse(text: str):\n    return int(text)\n",
            "int(text)",
            "int(text) if text.isdigit() else 0",
            "parse(",
        ),
        ("def get(url, timeout=30):\n    return url\n", "30", "3", "the default of timeout"),
        ("__all__ = ['a', 'b']\na = b = 1\ndef f(): ...\n", "'a', 'b'", "'a'", "no longer lists b"),
    ],
)
async def test_what_a_caller_can_see(code, old, new, shown):
    found = await effects(code, code.replace(old, new))
    assert any(each.kind == "changed" and each.counts and shown in each.detail for each in found), found


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        (BOX, "_xs", "_items"),
        (CLOCK, "datetime.now().year - year", "-year + datetime.now().year"),
        (ORDER, "is Tier", "== Tier"),
        ("def unique(xs):\n    return list(set(xs))\n", "set(xs)", "dict.fromkeys(xs)"),
        (
            "def f(n: int):\n    if n < 0:\n        raise ValueError('no')\n    return n\n",
            "'no'",
            "f'{n} is negative'",
        ),
        (
            "def _half(n):\n    return n // 2\ndef f(s: str):\n    return _half(len(s))\n",
            "n // 2",
            "int(n / 2)",
        ),
        (PURGE, "(db):", "(db: object):\n    # All of it."),
    ],
)
async def test_a_sound_refactor_has_no_effect(code, old, new):
    assert await effects(code, code.replace(old, new)) == ()


@pytest.mark.parametrize(
    ("code", "old", "new", "why"),
    [
        (PURGE, "FROM a", "FROM b", "purge was not run (line 2)"),
        (LOCKED, "with _lock:\n        ", "", "dropped a lock"),
        (f"import sys\nsys.setrecursionlimit(5000)\n{SUMS}", "5000", "50000", "no longer runs on import"),
        (
            "def f(s: str):\n    if hash(s) == 77:\n        return 1\n    return s\n",
            "1\n",
            "2\n",
            "line 3 of f never ran",
        ),
        (
            "import no_such_package\ndef f(n):\n    return n\n",
            "return n",
            "return -n",
            "importing the earlier",
        ),
    ],
)
async def test_what_was_not_examined_is_named(code, old, new, why):
    (effect,) = await effects(code, code.replace(old, new))
    assert (effect.kind, effect.counts, why in effect.detail) == ("untested", True, True), effect


def test_without_a_sandbox_only_comments_can_be_the_same(monkeypatch):
    async def unavailable(self):
        return "There is none."

    monkeypatch.setattr(Sandbox, "unavailable", unavailable)
    assert compare(SUMS, FIXED).cause == "untested"
    assert compare(SUMS, f"# Sums.\n{SUMS}").verdict == "same"


@pytest.mark.parametrize(
    ("request_", "counted"),
    [
        ("Fix add.", ["mul"]),
        ("Fix add, and do not touch mul.", ["mul"]),
        ("Make mul faster and fix add.", ["mul"]),
        ("Fix the bugs.", []),
        ("Tidy this up without changing what it returns.", ["add", "mul"]),
    ],
)
async def test_the_request_sets_the_target(request_, counted):
    found = await effects(SUMS, FIXED.replace("a * b", "a * a"), request_)
    assert sorted(each.where for each in found if each.counts) == counted


async def test_a_definition_goes_back_with_what_it_needs():
    before = (
        "import math\n\n\ndef _sq(x):\n    return x * x\n\n\ndef norm(x: int):\n"
        "    return math.sqrt(_sq(x) + 1)\n"
    )
    after = "def norm(x: int):\n    return float(x)\n"
    restored = undone(after, (edit for each in await effects(before, after) for edit in each.undo))
    assert await effects(before, restored) == ()


def test_the_loop_keeps_the_fix_and_drops_the_breakage():
    draft = SUMS.replace("int:\n", 'int:\n    """The sum."""\n', 1) + f"\n\n{PURGE}"
    revision = FIXED.replace("a * b", "a + a") + f"\n\n{PURGE.replace('FROM a', 'FROM b')}"
    run = revised(draft, revision, "Fix add.", tests="assert add(1, 2) == 3")
    assert (run.verdict, run.text.strip()) == ("better", draft.replace("a - b", "a + b").strip())


def test_a_fix_to_a_function_that_others_call_is_kept():
    callers = "\n\ndef double(n: int) -> int:\n    return add(n, n)\n"
    run = revised(SUMS + callers, FIXED + callers, "Make the tests pass.", tests="assert add(1, 2) == 3")
    assert (run.verdict, run.text.strip()) == ("better", (FIXED + callers).strip())


@pytest.mark.parametrize(("reworked", "counted"), [("add(n, m)", []), ("add(n, m) + 1", ["double"])])
async def test_a_reworked_caller_answers_only_for_its_own_change(reworked, counted):
    caller = "\n\ndef double(n: int) -> int:\n    return add(n, n)\n"
    after = FIXED + caller.replace("return add(n, n)", f"m = n\n    return {reworked}")
    found = await effects(SUMS + caller, after, "Fix add.")
    assert [each.where for each in found if each.counts] == counted


def test_a_method_is_timed_on_long_lists():
    slow = (
        "class Index:\n    def __init__(self, keys: list[int]):\n        self._keys = list(keys)\n"
        "    def known(self, asked: list[int]):\n        return [k for k in asked if k in self._keys]\n"
    )
    result = compare(slow, slow.replace("list(keys)", "set(keys)"), request="This takes too long.")
    assert (result.verdict, "with long lists" in result.reason) == ("better", True)


def test_a_call_whose_arguments_cannot_be_copied_is_varied_where_it_is_made():
    before = "def total(rows, lock):\n    with lock:\n        return sum(rows)\n"
    test = "import threading\ndef test_it():\n    assert total([1, 3], threading.Lock()) == 4\n"
    result = compare(before, before.replace("sum(rows)", "4"), tests=test)
    assert result.cause == "changed", result.reason


DESCRIBED = {
    "after a function": ("{code}", '\n\n"""\nSums and products.\n\nBoth take whole numbers.\n"""\n', ""),
    "of a constant": ("LIMIT = 3\n", '"""How many terms a sum may have."""\n', "\n\n{code}"),
    "of a field": ("class Box:\n    size: int = 0\n", '    """In litres."""\n', "\n\n{code}"),
    "after the imports": ("import math\n", '\n"""Sums and products."""\n', "\nTAU = 2 * math.pi\n\n\n{code}"),
}


@pytest.mark.parametrize(("head", "string", "tail"), DESCRIBED.values(), ids=DESCRIBED)
def test_a_string_that_documents_a_statement_is_protected_and_put_back(head, string, tail):
    draft, revision = (head + string + tail).format(code=SUMS), (head + tail).format(code=FIXED)
    result = compare(draft, revision, request="Fix `add`.", tests="assert add(2, 1) == 3")
    assert result.verdict == "worse" and "lost the docstring at line" in result.reason
    run = revised(draft, revision, "Fix `add`.", tests="assert add(2, 1) == 3")
    assert (run.verdict, run.text) == ("better", draft.replace("a - b", "a + b"))


@pytest.mark.parametrize(
    ("after", "asked"),
    [
        ('LIMIT = 3\n"""The most terms."""\n', ""),
        ('"""How many terms a sum may have."""\nLIMIT = 3\n', ""),
        ("LIMIT = 3\n", "Remove the docstrings."),
    ],
)
async def test_such_a_string_may_be_reworded_moved_or_removed_on_request(after, asked):
    assert not await effects('LIMIT = 3\n"""How many terms a sum may have."""\n', after, asked)


def test_a_string_under_the_target_is_as_its_docstring_named_and_put_back():
    draft = 'def add(a, b):\n    return a - b\n\n\n"""Adds two whole numbers."""\n'
    revision, asked = "def add(a, b):\n    return a + b\n", {"tests": "assert add(2, 1) == 3"}
    result = compare(draft, revision, **asked)
    assert result.verdict == "better" and "lost the docstring at line" in str(result)
    assert revised(draft, revision, "Fix `add`.", **asked).text == draft.replace("a - b", "a + b")


@pytest.mark.parametrize(("example", "said"), [("", True), (" double(2) == 4.", False)])
def test_new_code_with_nothing_to_go_by_is_said_to_be_unverified(example, said):
    model = ScriptedModel([fenced("def double(n):\n    return 2 * n\n")])
    run = redraft.run(f"Write double(n).{example}", recipe="code", model=model, strategy="single")
    assert ("results were not verified" in " ".join(run.brief.remarks)) == said
