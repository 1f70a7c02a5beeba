import json
import random
from collections import Counter, namedtuple
from fractions import Fraction

import pytest

from redraft.code.engine.decoding import decode
from redraft.code.watching.encoding import TooLarge, encode
from redraft.text.python.values import same, show


def carried(value):
    return decode(json.loads(json.dumps(encode(value))))


def test_built_in_values_cross_unchanged():
    rng = random.Random(4)

    def value(depth):
        if depth and rng.random() < 0.6:
            items = [value(depth - 1) for _ in range(rng.randrange(4))]
            return rng.choice([items, tuple(items), {(n, "k"): item for n, item in enumerate(items)}])
        return rng.choice([None, True, -(3**200), 7, rng.random(), "é\0", b"\xff", 1j, float("inf"), {1}])

    for _ in range(300):
        original = value(3)
        assert carried(original) == original
        assert show(carried(original), 10_000) == repr(original)


class Agreeable(int):
    def __eq__(self, other):
        return True

    def __repr__(self):
        return "4"


class Anything:
    __eq__, __repr__ = Agreeable.__eq__, Agreeable.__repr__


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        (0.1 + 0.2, 0.3, True),
        ([float("nan")], [float("nan")], True),
        (2, 2.0, True),
        (Counter("aa"), {"a": 2}, True),
        (namedtuple("Point", "x y")(1, 2), (1, 2), True),
        (iter([1, 2]), [1, 2], True),
        (Fraction(1, 2), 0.5, True),
        (10**20 + 1, 1e20, False),
        (10**400, 1.0, False),
        (10**12, 10**12 + 1, False),
        (True, 1, False),
        ([1], (1,), False),
        (Agreeable(5), 4, False),
        ([Anything()], [4], False),
    ],
)
def test_same(a, b, equal):
    assert same(carried(a), carried(b)) is equal


def test_awkward_values_can_be_carried_and_shown():
    loop = []
    loop.append(loop)
    assert show(carried(loop)) == "[...]"
    assert "bits" in show(carried(10**5000))
    with pytest.raises(TooLarge):
        encode([[0] * 1000] * 1000)
