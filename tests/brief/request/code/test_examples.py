import random

import pytest

from redraft.brief.request.code.examples import read_examples
from redraft.brief.request.code.signatures import read_signatures


def read(request):
    examples = read_examples(request, read_signatures(request, editing=False)[1])
    return [(e.source or e.arguments.call(""), e.expected) for e in examples]


@pytest.mark.parametrize(
    "text",
    [
        ">>> f(2)\n4",
        ">>> f(2) == 4",
        ">>> f(2) == 4\nTrue",
        ">>> f(2) -> 4",
        ">>> f(\n...     2)\n4\nAnd more prose.",
        "assert f(2) == 4",
        "assert 4 == f(2), 'no'",
        "It must pass `assert f(2) == 4` too.",
        "f(2) == 4",
        "f(2) = 4.",
        "f(2)->4",
        *(
            f"f(2) {arrow} 4"
            for arrow in ("->", "-->", "=>", "==>", "→", "➞", "⇒", "⟶", "# =>", "#", "# Output:")
        ),
        "f(2) returns 4",
        "f(2) should return 4, because it squares.",
        "f(2) should be 4",
        "f(2) is 4",
        "f(2): 4",
        "`f(2)` gives `4`",
        "**f(2)** → **4**",
        "| `f(2)` | `4` |",
        "print(f(2))  # 4",
        "f(2)\nOutput: 4",
        "f(2) => 4 (two squared)",
        "Fix it so that f(2) returns 4.",
        "Fix the bug: f(2) should return 4 instead of 5.",
        "Currently f(2) returns 5, but it should return 4.",
        "Fix it: f(2) == 4",
        "Solve the squaring problem: f(2) returns 4. Reject wrong types.",
        "f(2) gives 5. It should be 4.",
        "f(2) returns 5 (expected 4)",
    ],
)
def test_forms_of_a_call(text):
    assert read(text) == [("f(2)", 4)]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("Input: 2 Output: 4", "(2)"),
        ("Input: x = 2\nOutput: 4\nExplanation: it is squared", "(x=2)"),
        ("**Input:** xs = [1, 2], k = 2\n**Output:** 4", "(xs=[1, 2], k=2)"),
        ("Input:\n[1, 2]\n\nExpected output:\n4", "([1, 2])"),
        ("input: 'ab' -> output: 4", "('ab')"),
        ("for x = 2 the output should be 4", "(x=2)"),
        ('For s = "a", c = "b", the result should be 4', "(s='a', c='b')"),
        ("For n = 2, which is even, the output should be 4.", "(n=2)"),
        ("If the input is 2, the output should be 4.", "(2)"),
        ("When x is 2, the result is 4.", "(x=2)"),
        ("Given [1, 3], it should return 4.", "([1, 3])"),
        ("For example, given [1, 3], return 4.", "([1, 3])"),
        ("| Input | Output |\n|---|---|\n| 2 | 4 |", "(2)"),
        ("Square it, e.g. 2 -> 4", "(2)"),
        ("Examples:\n- 'abcd' → 4", "('abcd')"),
    ],
)
def test_forms_without_a_name(text, call):
    assert read(text) == [(call, 4)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("f(1) -> 1, f(2) -> 4 and f(3) -> 9.", [("f(1)", 1), ("f(2)", 4), ("f(3)", 9)]),
        ("f(1) => true\nf(2) => null", [("f(1)", True), ("f(2)", None)]),
        ("f(“a”) → “b”", [("f('a')", "b")]),
        ("f('it’s') → 'a)'", [("f('it’s')", "a)")]),
        ("f(30) = 1,346,269", [("f(30)", 1346269)]),
        ("f(20) = 6,765", [("f(20)", 6765)]),
        ("f(2) == [\n  1,\n  2,\n]", [("f(2)", [1, 2])]),
        ("f(-1) raises ValueError", [("f(-1)", "ValueError")]),
        (">>> f(-1)\nTraceback (most recent call last):\n  ...\nValueError: no", [("f(-1)", "ValueError")]),
        (">>> round(f(2), 1)\n0.5", [("round(f(2), 1)", 0.5)]),
        ("assert not f(2)", [("f(2)", False)]),
        ("Write sum(xs), so that sum([1]) == 1", [("sum([1])", 1)]),
    ],
)
def test_values(text, found):
    assert read(text) == found


@pytest.mark.parametrize(
    "text",
    [
        "f(n) = f(n - 1) + f(n - 2)",
        "f(2) = 1 + 1",
        "f(3) = 3 * 2 * 1",
        "f(1) + f(2) = 5",
        "f(2) returns 3 items",
        "f(2) returns 1 or 2",
        "f(2) should not return 5",
        "f(2) != 5",
        "f(2) is not 5",
        "f(a) => False",
        "f(2) -> [1, 2, ...]",
        "f(2) = 4 but elsewhere f(2) = 5",
        "Currently f(2) returns 5.",
        "There is a bug: f([]) raises IndexError.",
        "Fix this: f(2) returns 5.",
        "f(2) returns 5. That is wrong.",
        "f(2) returns 5, which is wrong.",
        "f(2) returns 5 instead of 4.",
        "Current behaviour:\n- f(2) returns 5",
        "It must run in O(1) = 1 step, and len('ab') == 2.",
        "Write lcm(a, b). Recall that gcd(4, 6) = 2.",
        "List the first n Fibonacci numbers, where F(0) = 0 and F(1) = 1.",
        "Write fib(n), which gives a list of terms: fib(1) = 1, fib(n) = fib(n-1) + fib(n-2)",
        "Port it from Python 2 -> 3.",
        "Reverse a list, e.g. 1 -> 2 -> 3",
        "If n = 0, return 1.",
        "Reverse a linked list. Input: head = [1, 2] Output: [2, 1]",
        "Input: a list of numbers. Output: their sum.",
        "assert f(x) == f(-x)",
        "def f(n=2) -> 4",
    ],
)
def test_what_is_no_example(text):
    assert read(text) == []


def test_an_example_quotes_the_request():
    (example,) = read_examples("Square it, so `f( 2 )` → 4. Thanks!", [])
    assert example.origin == "f( 2 )` → 4"


def test_a_doctest_session_carries_its_state():
    (example,) = read_examples(">>> s = Stack()\n>>> s.push(1)\n>>> s.pop()\n1", [])
    assert (example.setup, example.source) == ("s = Stack()\ns.push(1)", "s.pop()")


def test_random_literals_are_read_back():
    rng = random.Random(2)

    def literal(depth):
        if depth and rng.random() < 0.5:
            return rng.choice((list, tuple))(literal(depth - 1) for _ in range(rng.randrange(3)))
        return rng.choice(
            [rng.randint(-99, 99), rng.random(), None, True, "".join(rng.choices("a'\")(-> #", k=4))]
        )

    for _ in range(300):
        given, expected = literal(2), literal(2)
        text = f"So f({given!r}) {rng.choice(['==', '->', 'returns'])} {expected!r}. Thanks."
        assert read(text) == [(f"f({given!r})", expected)], text


def test_no_text_makes_it_raise():
    rng = random.Random(3)
    pieces = [
        "f(",
        ")",
        "[",
        "'",
        ">>> ",
        "\n",
        "assert ",
        "->",
        "2",
        "Input: ",
        "Output: ",
        "for x = ",
        "def ",
        "\0",
    ]
    pieces += ["{", "}", "-", "1e999", "9" * 5000, "**", " = ", ",", "e.g. ", "print(", "\ud800"]
    for _ in range(500):
        assert isinstance(read("".join(rng.choices(pieces, k=14))), list)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("f(3) -> Fizz, f(5) returns Buzz.", [("f(3)", "Fizz"), ("f(5)", "Buzz")]),
        ("f('A b') → a-b\nf(95) → A", [("f('A b')", "a-b"), ("f(95)", "A")]),
        ("Input: 3\nOutput: Fizz", [("(3)", "Fizz")]),
        ("Examples: 3 -> Fizz, 5 -> Buzz", [("(3)", "Fizz"), ("(5)", "Buzz")]),
        ("f(3) returns 0, 1, 1.", [("f(3)", (0, 1, 1))]),
        ("e.g. 1 -> 1, 2 -> 4", [("(1)", 1), ("(2)", 4)]),
        ("f(3) returns 0, 1, ...", []),
        ("f(3) returns 0, 1 and 1.", []),
        ("f(-1) -> error\nf(2) -> int\nf(3) -> n\nf(4) is even\nf(5) returns quickly", []),
        ("f(0) -> Empty list\nis_odd(3) -> odd\nf('x') -> Hello, x!", []),
        ("Currently f(3) -> Buzz", []),
    ],
)
def test_answers_without_quotes_or_brackets(text, found):
    assert read(text) == found
