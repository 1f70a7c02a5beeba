import json
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest

from redraft.frontends.cli import status_of
from tests.support import journeys
from tests.support.loopback import Loopback, Response, error


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = status_of(arguments)
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def server():
    with Loopback(handler=journeys.reply) as loopback:
        yield loopback


def test_list(cli, journal, run):
    assert cli("runs", "list", "--json") == (0, "[]\n", "")
    assert "No runs" in cli("runs", "list")[2]
    journal.save(run._with(id="first"))
    journal.save(run._with(id="second", task=run.task._with(request="[red]a\x1b[2J\nb"), stop_reason=None))
    _, table, _ = cli("runs", "list")
    assert table.splitlines()[1].split()[4:] == ["interrupted", "better", "yes", "[red]a", "b"]
    _, listed, hint = cli("runs", "list", "--json", "--limit", "1")
    assert [summary["id"] for summary in json.loads(listed)] == ["second"]
    assert "--limit 0" in hint
    assert len(json.loads(cli("runs", "list", "--json", "--limit", "0")[1])) == 2


def test_show(cli, journal, run, tmp_path):
    journal.save(run)
    status, result, receipt = cli("runs", "show", run.id[:4], "--html", str(tmp_path / "a.html"))
    assert (status, result) == (0, run.text + "\n")
    assert "Better" in receipt
    assert "compass" in (tmp_path / "a.html").read_text()
    assert json.loads(cli("runs", "show", run.id, "--json")[1]) == run.model_dump(mode="json")
    assert run.versions[0].text in cli("runs", "show", run.id, "--round", "0")[1]


def test_raw_shows_prompts_and_responses_as_text(cli, journal, run):
    call = run.calls[0]._with(reply="ok\x1b[2J [/b]", raw={"content": "\x1b[2J\x9b"})
    journal.save(run._with(calls=(call,)))
    _, shown, _ = cli("runs", "show", run.id, "--raw")
    assert call.messages[-1].content in shown
    assert "ok [/b]" in shown
    assert '"content": "\\u001b[2J\\u009b"' in shown


@pytest.mark.parametrize(
    "arguments",
    [
        "show nope",
        "resume nope",
        "delete nope",
        "list --limit -1",
        "show a --round 9",
        "show a --round 1 --json",
    ],
)
def test_a_mistake_is_one_line(cli, journal, run, arguments):
    journal.save(run._with(id="a"))
    status, out, err = cli("runs", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_delete(cli, journal, run):
    for run_id in "abc":
        journal.save(run._with(id=run_id))
    assert cli("runs", "delete", "a", "c") == (0, "", "Deleted a, c.\n")
    assert [summary["id"] for summary in journal.list()] == ["b"]


def test_resuming_a_finished_run_needs_no_model(cli, journal, run):
    journal.save(run)
    assert cli("runs", "resume", run.id, "--quiet") == (0, run.text + "\n", "")


def test_a_spent_budget_can_be_raised(cli, server):
    stopped = json.loads(cli(*journeys.arguments(server.url), "--budget-tokens", "400")[1])
    assert stopped["stop_reason"] == "budget"
    resumed = json.loads(cli("runs", "resume", stopped["id"], "--json", "--budget-tokens", "99999")[1])
    assert resumed["text"] == journeys.DRAFTS[-1]
    assert len(resumed["calls"]) == len(server.requests)


def test_a_failed_run_goes_on_with_another_model(cli, server):
    server.script.extend([journeys.DRAFTS[0], error(402, "No credit.")])
    status, out, _ = cli(*journeys.arguments(server.url))
    assert status == 3
    assert cli("runs", "resume", json.loads(out)["id"], "--model", "other")[:2] == (
        0,
        journeys.DRAFTS[-1] + "\n",
    )
    assert server.requests[-1].body["model"] == "other"


def test_a_damaged_journal_does_not_cost_the_result(cli, server, journal):
    journal.path.write_text("Not a database. " * 20)
    status, out, err = cli(*journeys.arguments(server.url))
    assert (status, json.loads(out)["text"]) == (0, journeys.DRAFTS[-1])
    assert "not saved" in err


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_stopped_during_a_call_is_resumed(cli, server, journal, stop):
    waiting = threading.Event()

    def stall_at_the_third(request):
        if len(server.requests) != 3:
            return journeys.reply(request)
        waiting.set()
        return Response("Bees", ending="stall")

    server.handler = stall_at_the_third
    command = [sys.executable, "-m", "redraft", *journeys.arguments(server.url)]
    # A test run that was started in the background ignores SIGINT, and would pass that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=heed) as process:
        try:
            assert waiting.wait(120)
            run_id = journal.list()[0]["id"]
            assert "still running" in cli("runs", "resume", run_id)[2]
        finally:
            process.send_signal(stop)
    status, out, _ = cli("runs", "resume", run_id, "--json")
    run = json.loads(out)
    assert (status, run["text"], run["usage"]["partial"]) == (0, journeys.DRAFTS[-1], True)
    assert (run["calls"][2]["status"], run["calls"][2]["usage"]["input_tokens"]) == ("interrupted", None)
    prompts = [request.prompt for request in server.requests]
    assert prompts[2] == prompts[3]
    assert len(set(prompts)) == len(prompts) - 1
    assert journal.load(run_id).model_dump(mode="json") == run
