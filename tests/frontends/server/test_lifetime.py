"""Clients that leave, overload, heavy input, and the command's start and end."""

import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from redraft.frontends.cli import status_of
from redraft.frontends.server import limits
from redraft.prose import unusable
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.loopback import PROSE, Loopback, Response
from tests.support.script import CLEAN, bees
from tests.support.served import chat, command, eventually, served

STALL = Response("…", ending="stall")


def stop_reasons():
    with Journal() as journal:
        return [run["stop_reason"] for run in journal.list()]


def send(server, body, path="/v1/chat/completions", *, missing=0):
    """A connection that has made its request, and reads nothing."""
    data = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
    connection = socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=60)
    connection.sendall(f"{head}Content-Length: {len(data) + missing}\r\n\r\n".encode() + data)
    return connection


@pytest.mark.parametrize(
    "asked", [(chat(),), (chat(stream=True),), ({"recipe": "text", "request": "On bees."}, "/page/runs")]
)
def test_a_client_that_leaves_cancels_its_run(asked):
    with Loopback(PROSE, STALL) as model, served(model="any", base_url=model.url) as server:
        with send(server, *asked):
            eventually(lambda: len(model.requests) == 2)
        eventually(lambda: stop_reasons() == ["interrupted"])
        assert len(model.requests) == 2


def test_a_body_that_never_ends_is_timed_out(monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    with served(model=ScriptedModel()) as server, send(server, chat(), missing=1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_overload_is_a_429_until_a_run_ends(monkeypatch):
    monkeypatch.setattr(limits, "MOST_RUNS", 1)
    with Loopback(STALL) as model, served(model="any", base_url=model.url) as server:
        with send(server, chat()):
            eventually(lambda: model.requests)
            busy = server.post(stream=True)
        assert (busy.status_code, busy.headers["retry-after"]) == (429, "1")
        assert "limit of 1" in busy.json()["error"]["message"]
        eventually(lambda: stop_reasons() == ["interrupted"])
        statuses = [server.post(**fields).status_code for fields in ({}, {"request": ""}, {}, {})]
    assert statuses == [200, 400, 200, 200]


def test_a_check_that_does_not_end_holds_up_nobody_else(monkeypatch):
    entered, release, real = threading.Event(), threading.Event(), unusable.unusable_prose

    def heavy(task, *rest):
        if task.request == "Heavy.":
            entered.set()
            release.wait()
        return real(task, *rest)

    monkeypatch.setattr(unusable, "unusable_prose", heavy)
    with served(model=ScriptedModel(draft=bees(3), critique=CLEAN)) as server:
        try:
            with send(server, chat("Heavy.")):
                assert entered.wait(60)
                assert server.post().status_code == 200
            eventually(lambda: "interrupted" in stop_reasons())
        finally:
            release.set()


def test_concurrent_runs_keep_to_their_own_texts():
    def answer(number):
        return server.post(redraft={"draft": f"{bees(2)} Hive {number}."}).json()["redraft"]["text"]

    with served(model=ScriptedModel(critique=CLEAN), rounds=0) as server, ThreadPoolExecutor(12) as pool:
        assert list(pool.map(answer, range(12))) == [f"{bees(2)} Hive {number}." for number in range(12)]
    assert len(stop_reasons()) == 12


@pytest.mark.parametrize(
    ("number", "variables"), [(signal.SIGINT, {}), (signal.SIGTERM, {"REDRAFT_SERVER_TOKEN": "chosen-by-me"})]
)
def test_stopping_the_command_saves_its_runs_and_hands_over_their_drafts(number, variables):
    with (
        Loopback(PROSE, STALL) as model,
        command(model.url, **variables) as server,
        ThreadPoolExecutor() as pool,
    ):
        waiting = pool.submit(server.post)
        eventually(lambda: len(model.requests) == 2)
        server.process.send_signal(number)
        assert (server.process.wait(60), server.process.stderr.read()) == (130, "")
        receipt = waiting.result().json()["redraft"]
    assert (receipt["text"], receipt["stop_reason"], stop_reasons()) == (
        PROSE,
        "interrupted",
        ["interrupted"],
    )
    assert server.banner.count(server.token) == (0 if variables else 1)


@pytest.fixture
def complaint(capsys):
    def serve(*arguments):
        assert status_of(["serve", "--port=0", "--model=any", f"--base-url={model.url}", *arguments]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    with Loopback() as model:
        yield serve


def test_a_bad_start_is_one_line(complaint, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in complaint(f"--port={taken.getsockname()[1]}")
    assert "--port is 70000" in complaint("--port=70000")
    assert "--rounds is -1" in complaint("--rounds=-1")
    monkeypatch.setenv("REDRAFT_SERVER_TOKEN", "two words")
    assert "REDRAFT_SERVER_TOKEN cannot" in complaint()
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "[server] extra" in complaint()
