"""Only gaps of a hundredfold and more, and counted steps, are asserted: no load can close those."""

import random
import threading
import time

import pytest

import redraft
from redraft.brief.request.intent import intent_of
from redraft.code.examine.timers import Timers
from redraft.code.speed.growth import GrowthCurves
from redraft.code.speed.race import Race
from redraft.code.speed.speed import Speed
from redraft.code.watching import limits as guard
from redraft.core.gains import gain
from redraft.sandbox import Sandbox
from redraft.text.python.tree import PythonTree
from tests.support.code import findings
from tests.support.growth import KNOWN
from tests.support.user_tests import task_for

RECURSIVE = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"
LOOP = "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a"
LISTED = (
    "def fib(n):\n    f = [0, 1]\n    for _ in range(n):\n        f.append(f[-1] + f[-2])\n    return f[n]"
)
MEMO = (
    "def fib(n, memo={}):\n    if n not in memo:\n"
    "        memo[n] = n if n < 2 else fib(n - 1) + fib(n - 2)\n    return memo[n]"
)
CACHED = f"from functools import cache\n@cache\n{RECURSIVE}"


def compare(before, after, **options):
    return redraft.compare(before, after, recipe="code", **options)


async def test_exponential_growth_fails_with_its_figures():
    found = await findings(RECURSIVE, measure=("speed",))
    assert (found["speed"].status, found["recursion"].status) == ("fail", "fail")
    assert found["speed"].detail.startswith("exponential: fib takes ")
    assert len(found["speed"].curve) >= 4


async def test_an_answer_of_exponential_size_is_not_a_fault():
    code = next(code for _, code in KNOWN if "subsets" in code)
    assert (await findings(code, measure=("speed",)))["speed"].status == "pass"


@pytest.mark.parametrize("set_up", ["", "SLOW = sum(range(2_000_000))\n"])
@pytest.mark.parametrize("code", [MEMO, CACHED])
async def test_a_cache_does_not_pass_for_constant_time(set_up, code):
    speed = (await findings(set_up + code, measure=("speed",)))["speed"]
    assert speed.status == "pass"
    assert not speed.detail.startswith(("constant", "logarithmic"))


async def test_growth_beyond_what_the_request_asks_for_fails():
    code = next(code for _, code in KNOWN if "has_duplicates" in code)
    speed = (await findings(code, "Do it in O(n) time.", ("speed",)))["speed"]
    assert speed.status == "fail"


async def test_without_inputs_speed_is_unknown():
    speed = (await findings("def run(job):\n    return job.start()", measure=("speed",)))["speed"]
    assert speed.status == "unknown"
    assert "--bench" in speed.detail


@pytest.mark.parametrize("faster", [LOOP, LISTED, MEMO, CACHED])
def test_a_better_class_wins_by_measurement(faster):
    result = compare(RECURSIVE, faster)
    assert (result.verdict, result.tier) == ("better", "measured")
    assert "exponential" in result.reason


def test_hitting_the_recursion_limit_is_a_loss():
    result = compare(LOOP, CACHED)
    assert result.verdict == "worse"
    assert "recursion limit" in result.reason


def test_speed_does_not_excuse_different_values():
    assert compare(RECURSIVE, LOOP.replace("return a", "return b")).verdict == "unproven"


def test_a_workload_times_methods_and_compares_their_values():
    bag = "class Bag:\n    def __init__(self, xs):\n        self._xs = {}(xs)\n"
    bag += "    def hits(self, n):\n        return len([1 for x in range(n) if x in self._xs])"
    workload = ["Bag(range(800)).hits(800)"]
    assert compare(bag.format("list"), bag.format("set"), bench=workload).verdict == "better"
    wrong = bag.format("set").replace("range(n)", "range(9)")
    assert compare(bag.format("list"), wrong, bench=workload).verdict == "unproven"


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("constant", lambda n: 5),
        ("logarithmic", lambda n: 3 + 4 * n.bit_length()),
        ("square root", lambda n: 4 + 3 * n**0.5),
        ("linear", lambda n: 30 + 2 * n),
        ("n log n", lambda n: 5 * n + n * n.bit_length()),
        ("quadratic", lambda n: 9 * n + n * n),
        ("cubic", lambda n: n**3),
    ],
)
def test_classes_from_counted_steps(name, cost):
    steps = [(2**power, cost(2**power)) for power in range(1, 13)]
    assert GrowthCurves([(n, count * 1e-8) for n, count in steps], steps).time_class == name


def test_work_inside_built_ins_shows_in_the_time():
    sizes = [2**power for power in range(1, 13)]
    assert (
        GrowthCurves([(n, n * n * 1e-9) for n in sizes], [(n, 2 * n) for n in sizes]).time_class
        == "quadratic"
    )


def test_too_few_points_give_no_class():
    assert GrowthCurves([(2, 1.0), (3, 2.0)]).time_class is None


def test_work_in_a_thread_is_not_free_where_waits_go_uncounted(monkeypatch):
    def work():
        while time.thread_time() < 0.03:
            pass

    monkeypatch.setattr(guard, "_waits", lambda: 0)
    watch, thread = guard.Stopwatch(), threading.Thread(target=work)
    thread.start()
    thread.join()
    assert watch.read() > 0.025


def turns(rng, ratio):
    """Each turn has a load of its own, and now and then one version is hit alone."""
    loads = [rng.uniform(1, 2) for _ in range(24)]
    return [
        [cost * load * rng.gauss(1, 0.03) * rng.choice([1] * 19 + [3]) for load in loads]
        for cost in (ratio, 1)
    ]


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        (1, 1, False),
        (1.08, 1.08, False),
        (1.3, 1.3, True),
        (1 / 1.3, 1 / 1.3, True),
        (1.3, 1, False),
        (1.3, 1 / 1.3, False),
        (1.1, 1.3, False),
        (2, None, True),
        (1.3, None, False),
    ],
)
def test_a_narrow_gap_must_come_again_in_another_process(first, second, shown):
    rng = random.Random(1)
    for _ in range(30):
        assert Race(turns(rng, first), [], 10, second and turns(rng, second)).shows(1.17) is shown


def test_a_narrow_gap_needs_enough_turns():
    few = [[1.3] * 3, [1.0] * 3]
    assert not Race(few, [], 10, few).shows(1.17)


async def test_recorded_calls_are_timed_together_when_speed_is_asked_for():
    async def speed(request):
        task = task_for(request=request)
        timed = Speed(
            Timers(Sandbox(), "").of(task, PythonTree({}), "solution.py").runner,
            intent_of(task).code.goals,
            (),
        )
        return (await timed.paired((RECURSIVE, LOOP), [], ["fib(2)", "from solution import fib\nfib(19)"]))[0]

    old, new = await speed("Make it faster.")
    assert (gain(old, new), new.detail.endswith("for 2 recorded calls")) == (1, True)
    assert (await speed("Tidy it."))[0].status == "unknown"
