"""Tests that a model writes for a module that was given as a source."""

from pathlib import Path

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.projects import write
from tests.support.repositories import CART, TESTS
from tests.support.script import CLEAN, fenced

SOURCE = Path("src/shop/cart.py")
WRONG = TESTS.replace("== 499", "== 500")
UNIMPORTED = TESTS.partition("\n")[2]


@pytest.fixture(autouse=True)
def _shop():
    cart = "from shop.fees import FEE\n\n\n" + CART.replace("499", "FEE")
    write({"pyproject.toml": "", "src/shop/__init__.py": "", "src/shop/fees.py": "FEE = 499\n", SOURCE: cart})


def check(text):
    return redraft.check(text, recipe="code", source=SOURCE)


def test_a_failing_test_goes_back_to_the_model_and_its_repair_is_better():
    model = ScriptedModel(draft=fenced(WRONG), critique=CLEAN, revise=fenced(TESTS))
    run = redraft.run("Write tests for this.", recipe="code", source=SOURCE, model=model)
    assert (run.verdict, run.tier, run.passed, run.text) == ("better", "required", True, TESTS)
    (failure,) = (finding for finding in run.versions[0].findings if finding.status == "fail")
    assert "test_small" in failure.detail and "499" in failure.detail
    assert any("`shop.cart`" in line for line in run.brief.requirements)
    assert not any("not verified" in remark for remark in (*run.brief.remarks, *run.versions[1].remarks))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (UNIMPORTED, "never imports the source"),
        (CART.replace("499", "FEE") + UNIMPORTED, "never imports the source"),
        (f"import no_such_library\n{TESTS}", "no_such_library"),
        (TESTS.replace("def ", "@pytest.mark.skip\ndef ").replace("\n", "\nimport pytest\n", 1), "skipped"),
    ],
)
def test_tests_that_show_nothing_do_not_pass(text, said):
    result = check(text)
    assert not result.passed and said in result.findings[0].detail


def test_unittest_and_a_known_fault_pass():
    case = (
        "import unittest\nimport pytest\nfrom shop import cart\n\n\nclass Fees(unittest.TestCase):\n"
        "    def test_small(self):\n        self.assertEqual(cart.shipping(1), 499)\n\n\n"
        "@pytest.mark.xfail(reason='It charges for nothing.')\n"
        "def test_empty():\n    assert cart.shipping(0) == 0\n"
    )
    assert check(case).passed


def test_new_code_with_tests_of_its_own_is_checked_as_code():
    own = "def double(n: int) -> int:\n    return 2 * n\n\n\ndef test_double():\n    assert double(2) == 4\n"
    result = check(own)
    assert result.passed and "imports" in [finding.check for finding in result.findings]


def test_extending_a_file_of_tests_may_not_drop_or_weaken_one():
    write({"tests/test_cart.py": TESTS})
    fewer = TESTS.replace("test_large", "test_edge").replace("9000", "5000")
    more = TESTS + "\n\ndef test_edge():\n    assert shipping(5000) == 0\n"
    options = {"source": SOURCE, "request": "Add a test of the edge."}
    assert redraft.compare(Path("tests/test_cart.py"), fewer, **options).verdict == "worse"
    added = redraft.compare(Path("tests/test_cart.py"), more, **options)
    assert added.after.passed and added.verdict != "worse"
    weaker = TESTS.replace("== 499", ">= 0")
    assert redraft.compare(Path("tests/test_cart.py"), weaker, **options).cause == "untested"
