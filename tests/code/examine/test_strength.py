"""Each test of one small project is edited in another way, and no code changes."""

import redraft
from tests.support.repositories import changed

CODE = """
class Basket:
    def __init__(self):
        self.names = []

    def add(self, name):
        self.names.append(name.title())
        return {"count": len(self.names), "last": self.names[-1]}


def price(grams):
    return grams * 3


def labels(*names):
    return [name.title() for name in names]
"""
EXACT = 'assert labels("fig", "yam") == ["Fig", "Yam"]'
STATE = 'basket = Basket(); basket.add("fig"); '
BOTH = "assert price(2) == 6; assert price(3) == 9"
HOLLOWED = {
    "length": (EXACT, 'assert len(labels("fig", "yam")) == 2'),
    "length_apart": (EXACT, 'count = len(labels("fig", "yam")); assert count == 2'),
    "type": (EXACT, 'assert type(labels("fig", "yam")) == list'),
    "circular": (EXACT, 'expected = labels("fig", "yam"); assert labels("fig", "yam") == expected'),
    "rounded": ("assert price(34) == 102", "assert round(price(34), -2) == 100"),
    "tolerant": ("assert price(34) == 102", "assert price(34) == pytest.approx(102, rel=0.9)"),
    "keys": (
        'assert Basket().add("fig") == {"count": 1, "last": "Fig"}',
        'assert sorted(Basket().add("fig")) == ["count", "last"]',
    ),
    "state": (STATE + 'assert basket.names == ["Fig"]', STATE + "assert len(basket.names) == 1"),
    "one_of_two": (BOTH, "assert price(2) == 6; assert price(3) > 0"),
}
SOUND = {
    "other_data": (EXACT, 'assert labels("nut") == ["Nut"]'),
    "named": (EXACT, 'found = labels("fig", "yam"); assert found == ["Fig", "Yam"]'),
    "split": (EXACT, 'found = labels("fig", "yam"); assert len(found) == 2; assert found[1] == "Yam"'),
    "merged": (BOTH, "assert (price(2), price(3)) == (6, 9)"),
    "close": ("assert price(0.5) == 1.5", "assert price(0.5) == pytest.approx(1.5)"),
    "stricter": ('assert len(labels("fig", "yam")) == 2', EXACT),
}


def source(side):
    tests = (f"def test_{name}():\n    {bodies[side]}\n" for name, bodies in (HOLLOWED | SOUND).items())
    return "\n".join(["import pytest\nfrom shop import Basket, labels, price\n", *tests])


def test_a_test_that_no_longer_notices_wrong_results_counts_and_a_reworded_one_does_not():
    changed({"shop.py": CODE, "test_shop.py": source(0)}, {"test_shop.py": source(1)})
    review = redraft.review()
    assert review.cause == "changed"
    assert {note.name.removeprefix("test_") for note in review.tests if note.counts} == set(HOLLOWED)
