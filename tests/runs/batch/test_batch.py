import asyncio
import csv
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import redraft
from redraft.core.calls import Call, Fault, Usage
from redraft.runs.batch.result_formats import JsonLines
from redraft.runs.batch.results_file import opened_results
from redraft.runs.batch.throttle import Throttle
from redraft.testing import ScriptedModel
from tests.support.loopback import PROSE, Loopback, Response, answer, error

BATCH = ("batch", "tasks.jsonl", "-o", "out.jsonl")
SINGLE = (*BATCH, "--strategy", "single")


def bees(count):
    return [{"id": f"n{n}", "request": f"Explain honey bees, case {n}."} for n in range(count)]


def ids(rows):
    return sorted(row["id"] for row in rows)


def priced(request):
    """A dollar for a thousand tokens, and as long a reply as is allowed, up to a hundred."""
    limit = request.body.get("max_tokens") or request.body.get("max_completion_tokens") or 100
    usage = {"prompt_tokens": 20, "completion_tokens": min(limit, 100)}
    finish = "length" if limit < 100 else "stop"
    return Response(answer(request), finish, usage, cost=sum(usage.values()) / 1000)


def test_results_carry_columns_and_a_second_run_does_nothing(command, write, read):
    write([{**task, "team": [1], "text": "mine", "hidden_require": "include=zebra"} for task in bees(5)])
    with Loopback() as server:
        assert command(server, *BATCH)[:2] == (0, "")
        calls, before = len(server.requests), Path("out.jsonl").read_bytes()
        assert "5 of them earlier" in command(server, *BATCH)[2]
    assert (len(server.requests), Path("out.jsonl").read_bytes()) == (calls, before)
    assert not any("zebra" in request.prompt for request in server.requests)
    assert ids(read()) == ids(bees(5))
    assert {(r["text"], r["task_text"], *r["team"]) for r in read()} == {(PROSE, "mine", 1)}
    assert sorted(os.listdir()) == ["out.jsonl", "tasks.jsonl"]
    assert not os.listdir(os.environ["REDRAFT_HOME"])


def test_without_a_file_results_go_to_stdout_and_a_missed_check_is_status_1(command, write):
    write([{"request": "Explain honey bees.", "require": "include=zebra"}])
    with Loopback() as server:
        status, out, _ = command(server, "batch", "tasks.jsonl", "--strategy", "single")
    assert (status, json.loads(out)["passed"]) == (1, False)


def test_bad_rules_and_recipes_cost_nothing(command, write):
    write(
        [*bees(1), {"request": "Go.", "require": "wordz=3"}, {"request": "Go.", "recipe": "x"}, {"id": "a"}]
    )
    with Loopback() as server:
        status, _, err = command(server, *BATCH)
    assert (status, server.requests, os.listdir()) == (2, [], ["tasks.jsonl"])
    assert all(f"line {number}:" in err for number in (2, 3, 4))


def test_a_failed_task_stops_no_other_and_goes_on_from_its_draft(command, write, read):
    write(bees(4))
    with Loopback(
        handler=lambda r: error(500, "down") if r.schema and "case 2" in r.prompt else answer(r)
    ) as server:
        assert command(server, *BATCH)[0] == 3
        assert [r["id"] for r in read() if r["error"]] == ["n2"]
        server.handler, server.requests = answer, []
        assert command(server, *BATCH)[0] == 0
    assert [bool(request.schema) for request in server.requests] == [True]
    assert ids(read()) == ids(bees(4))


@pytest.mark.parametrize("refusal", [error(401, "Invalid API key"), error(402, "Insufficient credits")])
def test_a_bad_key_or_spent_credit_stops_all(command, write, read, refusal):
    write(bees(200))
    with Loopback(PROSE, handler=lambda _: refusal) as server:
        assert command(server, *SINGLE, "--jobs", "4")[0] == 3
        assert len(server.requests) < 12
        server.handler = answer
        assert command(server, *SINGLE)[0] == 0
    assert ids(read()) == ids(bees(200))


def test_an_outage_stops_the_batch(command, write, monkeypatch):
    monkeypatch.setenv("REDRAFT_RETRIES", "0")
    write(bees(200))
    with Loopback(handler=lambda _: error(503, "down")) as server:
        status, _, err = command(server, *SINGLE)
    assert (status, "50 tasks in a row" in err, len(server.requests) < 80) == (3, True, True)


@pytest.mark.parametrize("more", [(), ("--max-tokens", "100")])
def test_the_budget_covers_all_workers_and_all_runs_of_the_command(command, write, read, more):
    write(bees(40))
    arguments = (*SINGLE, "--jobs", "128", *more, "--budget-usd")
    with Loopback(handler=priced, delay=0.005) as server:
        for limit in (2.0, 2.0, 3.0):
            status, _, err = command(server, *arguments, str(limit))
            assert (status, "--budget-usd is spent" in err) == (1, True)
            assert limit - 0.3 < (server.input_tokens + server.output_tokens) / 1000 <= limit
        assert command(server, *arguments, "100")[0] == 0
    assert ids(read()) == ids(bees(40))
    assert sum(r["usage"]["cost"] for r in read()) == pytest.approx(
        (server.input_tokens + server.output_tokens) / 1000
    )


def test_a_budget_that_cannot_be_held_says_so(command, write):
    write(bees(3))
    with Loopback() as server:
        assert "cannot be enforced" in command(server, *BATCH, "--budget-usd", "1", "--quiet")[2]


def test_a_tasks_own_budget_does_not_end_the_batch(command, write, read):
    write(bees(3))
    with Loopback(handler=priced) as server:
        assert command(server, *BATCH, "--budget-usd", "50", "--budget-tokens", "260")[0] == 0
    assert [r["stop_reason"] for r in read()] == ["budget"] * 3


def test_jobs_limits_the_calls_and_429s_lose_no_task(command, write, read):
    write(bees(60))
    with Loopback(delay=0.01) as server:
        server.handler = lambda request: error(429, "slow down") if server._active >= 3 else answer(request)
        assert command(server, *SINGLE, "--jobs", "16")[0] == 0
    assert ids(read()) == ids(bees(60))
    assert server.peak <= 16


async def test_a_burst_of_429s_halves_the_limit_once_and_successes_restore_it():
    fine = Call(step="draft", role="writer", model="m", status="ok", usage=Usage())
    busy = fine._with(status="failed", fault=Fault(kind="rate_limit", message="Slow down."))
    throttle = Throttle(8, 0)
    slots = [await throttle.acquire() for _ in range(8)]
    waiting = asyncio.create_task(throttle.acquire())
    for slot in slots[:4]:
        throttle.release(slot, busy)
        await asyncio.sleep(0)
    assert (throttle.limit, waiting.done()) == (4, False)
    for slot in slots[4:]:
        throttle.release(slot, fine)
    await waiting
    for _ in range(30):
        throttle.release(await throttle.acquire(), fine)
    assert throttle.limit == 8


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_file_cut_anywhere_is_mended(name):
    tasks = [{"id": id, "request": 'Explain "honey"\nbees.'} for id in ("=1", "'b")]
    options = {"model": ScriptedModel(draft=PROSE), "strategy": "single", "output": name}
    redraft.batch(tasks, **options)
    whole = Path(name).read_bytes()
    for size in [*range(0, len(whole), len(whole) // 25), len(whole) - 2, len(whole) - 1]:
        Path(name).write_bytes(whole[:size])
        assert [run.id for run in redraft.batch(tasks, **options)] == ["=1", "'b"]
        with open(name, newline="") as file:
            assert len(list(csv.DictReader(file) if name == "out.csv" else map(json.loads, file))) == 2


@pytest.mark.parametrize("text", ["My notes", '{"format":1,"id":"a"}', '{"a": 1}\n', "id,text\n1,a\n"])
@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_strangers_file_is_left_alone(name, text):
    Path(name).write_text(text)
    with pytest.raises(redraft.UsageError, match="not a result"):
        redraft.batch(bees(1), model=ScriptedModel(), output=name)
    assert (Path(name).read_text(), os.listdir()) == (text, [name])


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_damage_in_the_middle_is_not_taken_for_a_torn_end(name):
    options = {"model": ScriptedModel(draft=PROSE), "strategy": "single", "output": name}
    redraft.batch(bees(3), **options)
    Path(name).write_bytes(damaged := Path(name).read_bytes().replace(b'"n1"', b'"n"1"'))
    with pytest.raises(redraft.UsageError, match="left as it is"):
        redraft.batch(bees(3), **options)
    assert Path(name).read_bytes() == damaged


def test_two_cannot_write_one_file():
    with opened_results(Path("out.jsonl"), JsonLines()), pytest.raises(redraft.UsageError, match="Another"):
        redraft.batch(bees(1), model=ScriptedModel(), output="out.jsonl")


def test_a_changed_task_is_refused_and_changed_options_are_mentioned():
    options = {"model": ScriptedModel(draft=PROSE), "strategy": "single", "output": "out.jsonl"}
    redraft.batch(bees(1), **options)
    with pytest.raises(redraft.UsageError, match="task 'n0' has changed"):
        redraft.batch([{"id": "n0", "request": "Explain wasps."}], **options)
    with pytest.warns(UserWarning, match="other options"):
        assert redraft.batch(bees(1), **options, temperature=1)[0].text == PROSE


def test_csv_holds_no_formula_and_no_key(command, write, monkeypatch):
    monkeypatch.setenv("REDRAFT_API_KEY", "sk-batch-secret-123")
    write([{"id": "-1", "request": "+Explain bees.", "@note": " =1+1", "key": "sk-batch-secret-123"}])
    with Loopback("=SUM(A1) of bees") as server:
        command(server, "batch", "tasks.jsonl", "-o", "out.csv", "--strategy", "single")
    with open("out.csv", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert {"'=SUM(A1) of bees", "[redacted]"} <= set(cells)
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_batch_pays_for_no_draft_twice(command, write, read, how, status):
    write(bees(6))
    stuck = threading.Event()

    def handler(request):
        if request.schema and "case 3" in request.prompt and not stuck.is_set():
            stuck.set()
            return Response(delay=600)
        return answer(request)

    with Loopback(handler=handler) as server:
        more = ("--jobs", "1", "--model", "m", "--base-url", server.url)
        with subprocess.Popen(
            [sys.executable, "-m", "redraft", *BATCH, *more],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert stuck.wait(120)
            process.send_signal(how)
        assert (process.returncode, len(read())) == (status, 3)
        assert command(server, *BATCH)[0] == 0
    assert ids(read()) == ids(bees(6))
    assert sum(request.schema is None for request in server.requests) == 6
    assert sum(result["usage"]["calls"] for result in read()) == len(server.requests)


async def test_python_gives_runs_in_task_order_inside_a_running_loop():
    model = ScriptedModel(draft=lambda prompt: redraft.ModelError("No.") if "case 1" in prompt else PROSE)
    runs = redraft.batch(iter(bees(3)), model=model, strategy="single", checks=lambda text: "sun" in text)
    assert [(run.id, run.passed, run.error) for run in runs] == [
        ("n0", True, None),
        ("n1", None, "No."),
        ("n2", True, None),
    ]
    assert (len(runs), runs[-1].text, len(runs[1:])) == (3, PROSE, 2)


@pytest.mark.parametrize("options", [{"jobs": 0}, {"job": 2}, {"output": 3}, {"budget_usd": -1}])
def test_bad_options(options):
    with pytest.raises(redraft.UsageError):
        redraft.batch(bees(1), model=ScriptedModel(), **options)


def test_a_misspelt_model_stops_the_batch_and_is_told_once(command, write):
    write(bees(200))
    with Loopback(handler=lambda _: error(404, "no such model")) as server:
        status, _, err = command(server, *SINGLE)
    assert (status, err.count("failed.")) == (3, 1)
    assert "first 50 tasks" in err
    assert len(server.requests) < 100


def test_rejected_tasks_do_not_hold_up_a_batch_that_has_worked(command, write, read):
    write([{"id": "good", "request": "Explain fine bees."}, *bees(60)])
    with Loopback(handler=lambda got: PROSE if "fine" in got.prompt else error(400, "no")) as server:
        for _ in range(2):
            assert "first 50" not in command(server, *SINGLE)[2]
    assert (len(read()), len(server.requests)) == (61, 121)


def test_a_task_that_the_budget_cut_short_has_no_verdict_in_the_summary(command, write, read):
    write(bees(5))
    with Loopback(handler=priced) as server:
        err = command(server, *BATCH, "--jobs", "1", "--budget-usd", "0.4")[2]
    cut_short = [row for row in read() if not row["batch"]["finished"]]
    assert [row["verdict"] for row in cut_short] == ["same"]
    assert f"{len(read())} same" not in err


@pytest.mark.parametrize("name", ["out.xlsx", "out.TSV"])
def test_results_are_not_written_under_another_formats_name(command, write, name):
    write(bees(1))
    with Loopback() as server:
        status, _, err = command(server, "batch", "tasks.jsonl", "-o", name)
    assert (status, server.requests, Path(name).exists()) == (2, [], False)
    assert ".csv" in err


def test_a_request_under_another_name_is_pointed_out():
    with pytest.raises(redraft.UsageError, match="If 'Prompt' holds it, rename"):
        redraft.batch([{"id": 1, "Prompt": "Explain bees."}], model=ScriptedModel())


def test_a_cell_that_names_a_file_is_text_with_a_warning():
    Path("notes.txt").write_text("Secret.")
    with pytest.warns(UserWarning, match="task 1: its source 'notes.txt' is taken as the text itself"):
        [run] = redraft.batch([{"source": "notes.txt"}], model=ScriptedModel(draft=PROSE), strategy="single")
    assert run.task.sources[0].text == "notes.txt"


def test_settings_in_dotenv_reach_every_task(command, write):
    Path(".env").write_text("REDRAFT_RETRIES=0\n")
    write(bees(3))
    with Loopback(handler=lambda _: error(503, "down")) as server:
        command(server, *SINGLE)
    assert len(server.requests) == 3
