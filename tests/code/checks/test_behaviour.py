import pytest

from redraft.core.protocols import Subject
from tests.support.code import checker, contrast, findings

FIB = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"
LOOP = "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a"
MEAN = "def mean(xs):\n    return sum(xs) / len(xs)"


async def crashes(code, request="", **fields):
    return (await findings(code, request, ("behaviour",), **fields))["crashes"]


def guarded(code, condition, action):
    header, body = code.split("\n", 1)
    return f"{header}\n    if {condition}:\n        {action}\n{body}"


def crash_counts(result):
    return [side[0].value for side in (result.before, result.after)]


async def test_the_smallest_crash_is_reported():
    assert (await crashes(MEAN)).detail == "mean([]) raises ZeroDivisionError (division by zero) at line 2"


@pytest.mark.parametrize(
    ("code", "request_"),
    [
        (MEAN, "Given a non-empty list, find the mean."),
        (MEAN, "Constraints: 1 <= len(xs) <= 100"),
        (guarded(MEAN, "not xs", "raise ValueError('empty')"), ""),
        ("def factorial(n):\n    return n * factorial(n - 1) if n else 1", ""),
        ("def inverse(n: int):\n    return 1 / n", "It takes a positive integer."),
        ("def shout(words):\n    return [word.upper() for word in words]", ""),
        ("def dot(a: list[int], b: list[int]):\n    return sum(x * b[i] for i, x in enumerate(a))", ""),
        ("def kth(xs, k):\n    return sorted(xs)[k - 1]", ""),
        ("def year(date):\n    return int(date.split('-')[2])", "year('01-02-2003') == 2003"),
        ("def total(prices: dict[str, float]):\n    return sum(prices.values())", ""),
    ],
)
async def test_what_is_no_crash(code, request_):
    finding = await crashes(code, request_)
    assert finding.status == "pass", finding.detail


async def test_an_endless_loop_is_a_crash():
    finding = await crashes("def halve(n):\n    while n != 1:\n        n //= 2\n    return n")
    assert "halve(0) does not finish" in finding.detail


async def test_inputs_are_wanted_only_when_none_could_be_made():
    code = "def age(person):\n    return 2000 - person.copy().popitem()[1]['year']"
    checks = checker(measure=("behaviour",))
    assert (await checks.check(Subject(code))).wants_inputs
    assert not (await checks.check(Subject(FIB))).wants_inputs
    report = await checks.check(Subject(code, inputs=("age({'born': {'year': 1990}})",)))
    assert report.findings[-1].status == "pass"


async def test_proposed_inputs_are_never_run_as_code():
    inputs = ("fib(undefined)", "fib(1 // 0)", "fib('a')", "fib(-5)", "fib(10**9)", "nonsense(")
    assert (await crashes(LOOP, inputs=inputs)).status == "pass"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (FIB, LOOP),
        ("def f(a, b):\n    return sorted(a)[:b]", "def f(a, b):\n    return sorted(a)[: max(b, 0)]"),
        (
            "def f(a):\n    return sum(c in 'xy' for c in a)",
            "def f(a):\n    return a.count('x') + a.count('y')",
        ),
        (FIB, LOOP.replace("fib", "fibonacci")),
        ("def f(xs):\n    return (x * 2 for x in xs)", "def f(xs):\n    yield from (x + x for x in xs)"),
        ("def f(x: float):\n    return x * 0.1 * 3", "def f(x: float):\n    return x * 0.3"),
        ("def f(x):\n    return float('nan')", "def f(x):\n    return float('inf') * 0"),
        ("def f(xs):\n    xs.reverse()", "def f(xs):\n    xs[:] = xs[::-1]"),
        (
            "def find(xs, x):\n    return x in xs",
            "import bisect\ndef find(xs, x):\n    return x in xs[bisect.bisect_left(xs, x) :]",
        ),
    ],
)
async def test_versions_that_agree(before, after):
    result = await contrast(before, after, "Search a sorted list." * before.startswith("def find"))
    assert (result.difference, crash_counts(result)) == (None, [0, 0])
    assert result.agreed > 5


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (FIB, LOOP.replace("return a", "return b"), ("fib(0)", "0", "1")),
        (LOOP, "def fib(n):\n    return round(((1 + 5**0.5) / 2) ** n / 5**0.5)", ()),
        ("def f(s):\n    return s.lower()", "def f(s):\n    return s", ("f('A')", "'a'", "'A'")),
        ("def f(n):\n    return n", "def f(n):\n    return n + (n == 4321)", ("f(4321)",)),
        ("def f(s: str):\n    return s.count('%')", "def f(s: str):\n    return 0", ("f('%')",)),
        ("def f(x):\n    return abs(x)", "def f(x):\n    return x", ("f(-1)", "1", "-1")),
        (
            "def f(n):\n    print(n)",
            "def f(n):\n    print(n + 1)",
            ("f(0)", "prints '0\\n'", "prints '1\\n'"),
        ),
        (
            "def f(xs):\n    xs.append(1)",
            "def f(xs):\n    xs = [*xs, 1]",
            ("f([])", "changes its argument to [1]"),
        ),
        ("def f(xs):\n    return len(xs)", "def f(xs):\n    return min(len(xs), 500)", ()),
        ("def f(n, up=False):\n    return n + up", "def f(n, up=False):\n    return n", ()),
        ("import random\ndef f(n):\n    return random.random()", "def f(n):\n    return 0.5", ()),
    ],
)
async def test_versions_that_disagree(before, after, shown):
    result = await contrast(before, after)
    assert result.blind_difference[: len(shown)] == shown
    assert "in the earlier version" in result.difference


async def test_refusing_a_negative_count_is_only_a_note():
    result = await contrast(LOOP, guarded(LOOP, "n < 0", "raise ValueError"))
    assert (result.difference, crash_counts(result)) == (None, [0, 0])
    assert "fib(-1)" in result.remarks[0]


@pytest.mark.parametrize("action", ["return 1 // 0", "while True: pass", "input()"])
async def test_a_new_crash_or_hang_is_a_loss(action):
    result = await contrast(LOOP, guarded(LOOP, "n == 7", action))
    assert crash_counts(result) == [0, 1]
    assert result.after[0].detail.startswith("fib(7) ")


async def test_a_mended_crash_is_a_gain_unless_another_appears():
    mended = guarded(MEAN, "not xs", "return 0")
    assert crash_counts(await contrast(MEAN, mended)) == [1, 0]
    before, after = crash_counts(await contrast(MEAN, guarded(mended, "len(xs) == 2", "xs[2]")))
    assert before < after


async def test_chance_is_no_disagreement():
    pick = "import random\ndef pick(n):\n    return "
    result = await contrast(f"{pick}random.randint(0, n)", f"{pick}n - random.randint(0, n)")
    assert result.difference is None
    assert "varies from call to call" in result.remarks[-1]


async def test_a_changed_helper_shows_in_the_function_that_uses_it():
    module = f"{FIB}\ndef _step():\n    return 1\ndef after(n):\n    return n + _step()"
    result = await contrast(module, module.replace("return 1", "return 2"))
    assert result.blind_difference == ("after(0)", "1", "2")


async def test_scripts_are_compared_by_what_they_print():
    assert (await contrast("print(1 + 1)", "print(2)")).difference is None
    assert (await contrast("print(1 + 1)", "print(3)")).blind_difference[1:] == (
        "prints '2\\n'",
        "prints '3\\n'",
    )


async def test_only_formatting_is_equivalent():
    assert (await contrast("def f(x): return ( x+1 )", "def f(x):\n    return x + 1\n")).equivalent
    assert not (await contrast(FIB, f"# Slow.\n{FIB}")).equivalent


@pytest.mark.parametrize(
    ("before", "after", "call"),
    [
        (FIB, "def fib(n):\n    return round(((1 + 5**0.5) / 2) ** n / 5**0.5)", "fib(7"),
        (
            "def f(n):\n    return n * (n + 1) * (n + 2) // 6",
            "def f(n):\n    return int(n * (n + 1) * (n + 2) / 6)",
            "f(",
        ),
        ("def f(s):\n    return s.split()", "def f(s):\n    return [w for w in s.split(' ') if w]", "f('"),
        ("def f(s):\n    return s.isalpha()", "def f(s):\n    return s.isalpha() and s.isascii()", "f('é')"),
        ("def f(xs, key=None):\n    return sorted(xs, key=key)", "def f(xs):\n    return sorted(xs)", "f("),
        (
            "def f(rows):\n    return [row['price'] * row['qty'] for row in rows]",
            "def f(rows):\n    return [row['price'] for row in rows]",
            "f([{",
        ),
    ],
)
async def test_shortcuts_that_change_values_are_found_out(before, after, call):
    assert (await contrast(before, after)).difference.startswith(call)


async def test_the_remarks_say_how_far_values_were_compared():
    slow = "def f(n):\n    return sum(1 for _ in range(n) for _ in range(n) for _ in range(n))"
    assert "gave no answer in time" in (await contrast(slow, "def f(n):\n    return n**3")).remarks[-1]


async def test_a_long_generator_is_compared_as_far_as_it_was_read():
    listed = "def f(n):\n    return iter(list(range(n)))"
    assert (await contrast(listed, "def f(n):\n    yield from range(n)")).difference is None
    wrong = await contrast(listed, "def f(n):\n    yield from (i % 2000 for i in range(n))")
    assert "2000 at [2000]" in wrong.difference


STACK = """
class Stack:
    def __init__(self):
        self._items = []
    def push(self, item):
        self._items.append(item)
    def pop(self):
        return self._items.pop()
"""


async def test_classes_are_compared_over_runs_of_calls():
    refactored = await contrast(STACK, STACK.replace("self._items", "self._held"))
    assert (refactored.difference, refactored.agreed > 20) == (None, True)
    result = await contrast(STACK, STACK.replace("items.pop()", "items.pop(0)"))
    assert result.difference.startswith("it = Stack(); it.push(")
    assert crash_counts(await contrast(STACK, STACK.replace("items.pop()", "held.pop()"))) == [0, 1]


async def test_lint_does_not_carry_a_change_that_was_never_run():
    async def lint(before, after):
        result = await contrast(before, after, measure=("behaviour", "lint"))
        return [finding.status for finding in result.after if finding.check == "lint"]

    purge = "def purge(db):\n    db.execute('DELETE FROM a')"
    assert await lint(f"import os\n{purge}", purge.replace("FROM a", "FROM b")) == ["unknown"]
    assert await lint(f"import os\n{LOOP}", LOOP.replace("_", "step")) == []


FLATTEN = "def f(xs):\n    return [y for x in xs for y in ({} if isinstance(x, list) else [x])]"
COLUMNS = "def f(grid):\n    return [sum(row[c] for row in grid) for c in range(len({}))]"
BY_COUNT = "def f(words):\n    return dict({}((w, words.count(w)) for w in words))"


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (FLATTEN.format("f(x)"), FLATTEN.format("x"), "]]) returns [0"),
        (COLUMNS.format("grid[0]"), COLUMNS.format("grid"), "]]) returns ["),
        (BY_COUNT.format("sorted"), BY_COUNT.format("list"), "returns {"),
        ("async def f(n):\n    return n", "def f(n):\n    return n", "must be awaited"),
    ],
)
async def test_what_the_earlier_version_provided_for_must_stay(before, after, shown):
    assert shown in (await contrast(before, after)).difference


async def test_a_refusal_that_becomes_a_crash_is_a_loss():
    assert crash_counts(await contrast(guarded(MEAN, "not xs", "raise ValueError"), MEAN)) == [0, 1]


async def test_a_dataclass_is_built_from_its_fields_and_may_chain():
    tally = "import dataclasses\n@dataclasses.dataclass\nclass Tally:\n    start: int\n    seen: int = 0\n"
    tally += "    def add(self, n):\n        self.seen += n\n        return self\n"
    tally += "    @property\n    def total(self):\n        return self.start + self.seen"
    assert (
        await contrast(tally, tally.replace("self.start + self.seen", "self.seen + self.start"))
    ).difference is None
    assert "it.add(1)" in (await contrast(tally, tally.replace("+=", "-="))).difference


async def test_a_made_up_record_keeps_the_keys_that_the_earlier_version_reads():
    nested = "def f(bills, paid):\n    return [p['id'] for p in paid for b in bills if b['ref'] == p['ref']]"
    counted = (
        "def f(bills, paid):\n    refs = [b['ref'] for b in bills]\n"
        "    return [p['id'] for p in paid for _ in range(refs.count(p['ref']))]"
    )
    result = await contrast(nested, counted, "f([{'ref': 'a'}], [{'id': 3, 'ref': 'a'}]) == [3]")
    assert (result.difference, crash_counts(result)) == (None, [0, 0])


@pytest.mark.parametrize(
    ("loop", "test"),
    [
        ("at, row in enumerate(x)", "row['qty'] > at"),
        ("at, (name, qty) in enumerate(x, 1)", "name.strip() and qty > at"),
        ("at, line in enumerate(sorted(x))", "line.startswith('#')"),
        ("a, b in zip(x, x[1:])", "a['day'] < b['day']"),
    ],
)
async def test_the_items_of_an_untyped_list_suit_the_loop_that_reads_them(loop, test):
    code = f"def f(x):\n    n = 0\n    for {loop}:\n        if {test}:\n            n += 1\n    return n"
    assert (await contrast(code, code.replace("+= 1", "+= 2"))).blind_difference[1:] == ("1", "2")


@pytest.mark.parametrize("name", ["text", "count", "path"])
async def test_a_name_says_nothing_of_what_a_parameter_takes(name):
    before = f"def f({name}):\n    return {name} == {name}[::-1]"
    same = await contrast(before, before.replace(f"{name}[::-1]", f"''.join(reversed({name}))"))
    assert (same.difference, same.agreed > 20) == (None, True)
    opens = f"def f({name}):\n    return open({name}).read().split()"
    assert "f('notes.txt')" in (await contrast(opens, opens.replace("split", "splitlines"))).difference


async def test_intervals_that_end_before_they_start_decide_nothing():
    before = (
        "def f(x):\n    out = []\n    for a, b in sorted(x):\n        if out and a <= out[-1][1]:\n"
        "            out[-1][1] = max(out[-1][1], b)\n        else:\n            out.append([a, b])\n"
        "    return out"
    )
    assert (await contrast(before, before.replace("[a, b]", "[a, max(a, b)]"))).difference is None
    assert (await contrast(before, before.replace("<=", "<"))).difference
