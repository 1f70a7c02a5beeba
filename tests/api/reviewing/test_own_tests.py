import pytest

import redraft
from redraft.code.tests.driver import Driver
from redraft.text.python import testcases
from redraft.text.python.definitions import module_of
from tests.support.projects import write
from tests.support.repositories import BUGGY, CART, SHOP, TESTS, TIDIED, changed

AT_THE_LIMIT = "\n\ndef test_limit():\n    assert shipping(5000) == {}\n"


def notes(review):
    return {note.name: note.outcome for note in review.tests}


def test_a_broken_test_is_worse_and_one_that_failed_before_is_not_blamed():
    tests = TESTS + AT_THE_LIMIT.format(0) + "\n\ndef test_old():\n    assert shipping(1) == 1\n"
    changed({**SHOP, "tests/test_cart.py": tests}, {"src/shop/cart.py": BUGGY})
    review = redraft.review()
    assert (review.verdict, notes(review)) == ("worse", {"test_limit": "broken", "test_old": "failing"})
    assert "shipping(5000) gave 499; expected 0" in review.tests[0].detail
    write({"src/shop/cart.py": TIDIED})
    assert redraft.review().verdict == "same"


def test_a_new_test_is_intent_for_what_it_calls_and_nothing_else():
    tests = TESTS.replace("shipping\n", "shipping, extra\n", 1) + AT_THE_LIMIT.format(499)
    after = {"src/shop/cart.py": f"{BUGGY}\n\ndef extra():\n    return 1\n", "tests/test_cart.py": tests}
    changed({**SHOP, "src/shop/post.py": CART}, after)
    review = redraft.review()
    assert (review.verdict, notes(review)) == ("better", {"test_limit": "gained"})
    write({"src/shop/post.py": BUGGY})
    review = redraft.review()
    assert (review.cause, review.changes[0].path) == ("changed", "src/shop/post.py")


def test_a_new_test_that_always_passed_excuses_nothing():
    tests = TESTS + "\n\ndef test_more():\n    assert shipping(7) == 499\n"
    changed(SHOP, {"src/shop/cart.py": BUGGY, "tests/test_cart.py": tests})
    review = redraft.review()
    assert (review.cause, notes(review)) == ("changed", {})


def test_tests_that_were_silenced_are_named_and_their_calls_still_compared():
    quiet = "import pytest\n" + TESTS.replace("== 499", "> 0").replace(
        "def test_l", "@pytest.mark.skip\ndef test_l"
    )
    before = {**SHOP, "tests/test_cart.py": TESTS + AT_THE_LIMIT.format(0)}
    changed(before, {"src/shop/cart.py": BUGGY, "tests/test_cart.py": quiet})
    review = redraft.review()
    assert notes(review) == {"test_limit": "deleted", "test_large": "skipped", "test_small": "weakened"}
    assert review.cause == "changed"


def test_tests_outside_the_repository_can_be_given(tmp_path):
    changed(SHOP, {"src/shop/cart.py": BUGGY})
    hidden = write({"test_hidden.py": TESTS + AT_THE_LIMIT.format(0)}, tmp_path)
    assert notes(redraft.review(tests=hidden)) == {"test_limit": "broken"}


def test_a_suite_that_takes_an_hour_is_cut_short():
    slow = "import time\n" + TESTS.replace("    assert", "    time.sleep(3600)\n    assert")
    changed({**SHOP, "tests/test_cart.py": slow}, {"src/shop/cart.py": TIDIED})
    review = redraft.review(budget_seconds=3)
    assert review.cause == "untested" and "--budget-seconds" in " ".join(review.remarks)


@pytest.mark.parametrize(
    ("body", "weaker"),
    [
        ("assert f(1) == 2; assert f(2) == 3", False),
        ("self.assertEqual(f(1), 2); assert f(2) is None", False),
        ("assert f(1) == 2", True),
        ("assert f(1) == 2; assert True", True),
        ("assert f(1) == 2; assert f(2)", True),
        ("assert f(1) == 2; assert f(2) == approx(3)", True),
        ("return; assert f(1) == 2; assert f(2) == 3", True),
        ("try: assert f(1) == 2; assert f(2) == 3\n    except AssertionError: pass", True),
    ],
)
def test_what_weakens_a_test(body, weaker):
    strength = testcases.TestFile(module_of(f"def test_f():\n    {body}\n")).strength("test_f")
    assert (strength < (2, 2, 0)) == weaker


def test_a_test_that_was_cut_short_once_is_not_yet_broken(monkeypatch):
    waiting = "import time\n\n\ndef wait():\n    time.sleep({})\n"
    tests = "from slow import wait\n\n\ndef test_it():\n    wait()\n"
    changed({"slow.py": waiting.format(0), "test_slow.py": tests}, {"slow.py": waiting.format(60)})
    run = Driver.run

    async def with_no_time_to_repeat(driver, tree, selection, seconds):
        return await run(driver, tree, selection, 0 if selection.is_repeat else seconds)

    monkeypatch.setattr(Driver, "run", with_no_time_to_repeat)
    review = redraft.review(test_timeout=1)
    assert notes(review) == {} and "tests did not finish" in review.doubts[0]
    monkeypatch.setattr(Driver, "run", run)
    assert notes(redraft.review(test_timeout=1)) == {"test_it": "broken"}
