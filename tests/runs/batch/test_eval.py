import json
import math
import signal
import threading
from pathlib import Path

import pytest

from benchmarks.intervals import simulate
from redraft import UsageError
from redraft.runs.eval import statistics
from redraft.runs.eval.arms import read_arms
from redraft.runs.eval.report import compare_arms
from tests.support.loopback import Loopback, Response, answer, error
from tests.support.script import FAULTY, REQUEST, bees, fenced, prefers

EVAL = ("eval", "tasks.jsonl", "-o", "out.jsonl")


def tasks(count):
    rules = {"require": "words=..40", "hidden_require": "words=..40\navoid=zebra"}
    return [{"id": f"n{n}", "request": f"{REQUEST} <script>Case {n}.", **rules} for n in range(count)]


def reviser_halves(request):
    """Even cases are drafted short and revised long; odd cases the other way round."""
    if request.schema:
        return json.dumps(FAULTY) if "problems" in request.schema["properties"] else answer(request)
    even = int(request.prompt.partition("Case ")[2].partition(".")[0]) % 2 == 0
    return bees(2 if even != ("Lead with the dance" in request.prompt) else 6)


def test_arms_share_a_draft_and_are_scored_by_hidden_checks(command, write, read):
    write(tasks(12))
    with Loopback(handler=reviser_halves) as server:
        status, out, _ = command(server, *EVAL, "--json")
    report = json.loads(out)
    figures = {arm["name"]: (arm["passed"], arm["fixed"], arm["broken"]) for arm in report["arms"]}
    assert status == 0
    assert figures == {"single": (6, 0, 0), "classic": (6, 6, 6), "best-of": (6, 0, 0), "gated": (12, 6, 0)}
    assert report["comparisons"][0]["sentence"].startswith("gated does better than single, by 50 points")
    assert not any("zebra" in request.prompt for request in server.requests)
    assert sum(arm["usage"]["calls"] for arm in report["arms"]) == len(server.requests) + 3 * 12
    for task in report["outcomes"]:
        tokens = task["tokens"]
        assert tokens["gated"] <= tokens["best-of"] < tokens["gated"] + 3 * tokens["single"]
    assert len({(r["id"], r["arm"]) for r in read()}) == len(read()) == 48


def test_it_goes_on_after_an_outage_and_takes_a_new_arm_from_the_old_drafts(command, write, read):
    write(tasks(2))
    arms = ("--arm", "strategy=single", "--arm", "strategy=classic")
    with Loopback(handler=lambda r: error(500, "down") if r.schema else reviser_halves(r)) as server:
        status, out, _ = command(server, *EVAL, *arms)
        assert (status, "2 of 2 tasks are unfinished" in out) == (3, True)
        server.handler, server.requests = reviser_halves, []
        status, out, _ = command(server, *EVAL, *arms, "--arm", "rounds=1,name=one")
        assert (status, "too few tasks" in out, len(read())) == (0, True, 6)
        assert all(r.schema or "Lead with the dance" in r.prompt for r in server.requests)
        status, _, err = command(server, *EVAL, "--arm", "rounds=2,name=one")
        assert (status, "other options" in err) == (2, True)


def test_ctrl_c_still_reports_the_finished_tasks(command, write):
    def handler(request):
        if "Case 2" in request.prompt:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            return Response(delay=600)
        return bees(2)

    write(tasks(4))
    # A test run in the background starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with Loopback(handler=handler) as server:
            status, out, _ = command(server, *EVAL, "--arm", "single", "--jobs", "1", "--json")
    finally:
        signal.signal(signal.SIGINT, before)
    assert (status, json.loads(out)["tasks"]) == (130, 2)


def test_another_writer_drafts_for_itself(command, write):
    write(tasks(1))
    with Loopback() as server:
        command(
            server,
            *EVAL,
            "--strategy",
            "single",
            "--arm",
            "model=a",
            "--arm",
            "model=b",
            "--arm",
            "model=a,rounds=1",
        )
    assert [request.body["model"] for request in server.requests] == ["a", "b"]


def test_hidden_tests_score_code(command, write, read):
    request = "Write double(number)."
    write([{"id": n, "request": request, "hidden_tests": f"assert double(21) == {n}"} for n in (42, 43)])
    with Loopback(handler=lambda _: fenced("def double(number):\n    return 2 * number")) as server:
        assert command(server, *EVAL, "--arm", "single")[0] == 0
    assert {r["id"]: (r["passed"], r["score"]["result"]) for r in read()} == {
        "42": (True, True),
        "43": (True, False),
    }
    assert not any("21" in request.prompt for request in server.requests)


def test_the_page_has_a_plot_and_every_receipt_and_no_markup_from_tasks(command, write):
    write(tasks(2))
    with Loopback(handler=reviser_halves) as server:
        command(server, *EVAL, "--html", "page.html")
    page = Path("page.html").read_text()
    assert (page.count("<circle"), page.count("redraft-embedded "), "<script" in page) == (4, 8, False)


@pytest.mark.parametrize(
    ("judge", "expected"),
    [(prefers("polarised"), (2, 1, 0, 0)), (prefers("e"), (0, 0, 3, 0)), (lambda _: "Hm.", (0, 0, 0, 3))],
)
def test_a_judge_is_asked_in_both_orders_whatever_the_lengths(command, write, judge, expected):
    short, long = bees(1), bees(8)
    pairs = [(short, long, 2), (long, short, "1"), (short, long, "A")]
    write([{"input": REQUEST, "output_1": a, "output_2": b, "label": label} for a, b, label in pairs])
    with Loopback(handler=lambda request: judge(request.prompt)) as server:
        status, out, _ = command(server, *EVAL, "--json", "--html", "page.html")
    report = json.loads(out)
    found = tuple(report["judges"][0][name] for name in ("right", "wrong", "follows_position", "undecided"))
    assert (status, found, report["shorter"]["right"]) == (0, expected, 1)
    assert "pick the shorter" in Path("page.html").read_text()


def test_arms_are_read_and_matched():
    arms = read_arms(["strategy=classic, rounds=1", "best-of", "no-judge,stop-on-pass,name=quick"], {})
    assert [(arm.name, arm.match) for arm in arms] == [
        ("classic rounds=1", None),
        ("best-of", "quick"),
        ("quick", None),
    ]
    assert arms[2].own == {"judge": False, "stop_on_pass": True}


@pytest.mark.parametrize(
    "specs",
    [["stratgy=gated"], ["strategy=x"], ["rounds=a"], [""], ["gated"] * 2, ["best-of,match=x"], ["model"]],
)
def test_bad_arms(specs):
    with pytest.raises(UsageError):
        read_arms(specs, {})


def test_the_statistics_agree_with_their_definitions():
    assert statistics.wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert statistics.paired_p(9, 2) == pytest.approx(2 * sum(math.comb(11, k) for k in range(3)) / 2**11)
    assert (statistics.paired_p(0, 0), statistics.paired_p(5000, 5000)) == (1, 1)
    reach = statistics.wilson(0, 30)[1]
    assert statistics.paired_interval(0, 0, 30) == pytest.approx((-reach, reach))
    assert 0.93 < simulate((0.35, 0.2, 0.05), 40, 1500, seed=1)[0] < 0.975


@pytest.mark.parametrize(
    ("wins", "losses", "ties", "conclusion"),
    [
        (5, 0, 5, "unclear"),
        (6, 0, 5, "better"),
        (1, 12, 5, "worse"),
        (3, 3, 400, "alike"),
        (0, 0, 0, "unclear"),
    ],
)
def test_a_difference_is_claimed_only_on_evidence(wins, losses, ties, conclusion):
    pairs = [(True, False)] * wins + [(False, True)] * losses + [(True, True)] * ties
    assert compare_arms("a", "b", pairs).conclusion == conclusion


def test_a_named_strategy_is_set_against_those_that_do_not_reflect(command, write):
    write(tasks(1))
    with Loopback() as server:
        report = json.loads(command(server, *EVAL, "--json", "--strategy", "classic")[1])
    matches = {arm["name"]: arm["matched_to"] for arm in report["arms"]}
    assert matches == {"single": None, "classic": None, "best-of": "classic"}


def test_a_run_without_calls_is_not_taken_for_missing_usage(command, write):
    write([*tasks(1), {"id": "own", "draft": bees(2), "hidden_require": "words=..40"}])
    with Loopback() as server:
        report = json.loads(command(server, *EVAL, "--json", "--arm", "single")[1])
    assert (report["notes"], report["arms"][0]["usage"]["partial"]) == ([], False)


def test_arms_that_read_the_request_share_the_reading_with_the_draft(command, write, read):
    write([{"id": "a", "request": f"{REQUEST} Bitte höchstens zwei Sätze.", "hidden_require": "words=..40"}])
    rule = {"quote": "höchstens zwei Sätze", "unit": "sentences", "bound": "at most", "numbers": [2]}

    def handler(request):
        if request.schema and "rules" in request.schema["properties"]:
            return json.dumps({"rules": [rule | {"sure": True}]})
        return answer(request) if request.schema else bees(4)

    with Loopback(handler=handler) as server:
        command(server, *EVAL, "--arm", "strategy=single", "--arm", "strategy=best-of,rounds=1")
    assert sum(bool(r.schema and "rules" in r.schema["properties"]) for r in server.requests) == 1
    assert [row["passed"] for row in read()] == [False, False]
