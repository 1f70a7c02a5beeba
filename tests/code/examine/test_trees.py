"""Two trees of files, side by side."""

import subprocess
import sys

import redraft
from redraft.code.engine.comparison import TreeComparison
from redraft.sandbox import Sandbox
from redraft.text.python.tree import PythonTree
from tests.support.repositories import changed

SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/tax.py": "def _gross(cents):\n    return cents * 120 // 100\n",
    "src/shop/cart.py": (
        "from .tax import _gross\n\ndef total(prices: list[int]):\n    return _gross(sum(prices))\n"
    ),
}
# A made-up call could borrow a recorded argument and get there first, but not a recorded keyword.
LEDGER = """
class Ledger:
    def __init__(self, **spec):
        self._limit = spec["limits"][0]["daily"]
        self._spent = 0

    def spend(self, entry):
        self._spent += entry["lines"][0]["cents"]
        return self._spent > self._limit
"""
TEST = """
import pytest
from ledger import Ledger

@pytest.fixture
def ledger():
    return Ledger(limits=[{"daily": 900}])

def test_spend(ledger):
    assert not ledger.spend({"lines": [{"cents": 120}]})
"""


async def changes(files, old, new, only=None):
    edited = {path: text.replace(old, new) if only in (None, path) else text for path, text in files.items()}
    trees = (PythonTree(each, ("src", "")) for each in (files, edited))
    return (await TreeComparison(*trees).finish(Sandbox())).changes


async def test_a_rename_across_files_is_the_same():
    found = await changes(SHOP, "_gross", "_with_tax")
    assert {(each.name, each.was, each.outcome) for each in found} == {
        ("_with_tax", "_gross", "same"),
        ("total", "", "same"),
    }


async def test_a_rename_that_misses_a_caller_breaks_it():
    first, *_ = await changes(SHOP, "_gross", "_with_tax", "src/shop/tax.py")
    assert (first.path, first.crash.call) == ("src/shop/cart.py", "import shop.cart")


async def test_a_helper_shows_through_its_caller_in_another_file():
    (change,) = await changes(SHOP, "120", "121")
    assert (change.name, change.difference.imports) == ("_gross", ("from shop.cart import total",))


def test_what_a_test_passes_is_varied_and_makes_a_test(tmp_path):
    changed({"ledger.py": LEDGER, "test_ledger.py": TEST}, {"ledger.py": LEDGER.replace(" > ", " >= ")})
    (change,) = redraft.review().changes
    assert "Ledger(limits=[{" in change.effects[0].call
    (tmp_path / "test_it.py").write_text(change.test)
    script = "import test_it; test_it.test_ledger_spend_as_before()"
    for code, status in ((LEDGER, 0), (LEDGER.replace(" > ", " >= "), 1)):
        (tmp_path / "ledger.py").write_text(code)
        assert subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path).returncode == status


async def test_a_hang_comes_with_no_test_that_would_hang_too():
    files = {"count.py": "def down(n: int):\n    while n > 0:\n        n -= 2\n    return 0\n"}
    (change,) = await changes(files, "n > 0", "n != 0")
    assert change.crash.after.startswith("does not finish") and change.crash.as_test("down") == ""
