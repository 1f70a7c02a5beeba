"""Servers are shared, and nothing outlives its job or its caller."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from redraft.sandbox import Job, Sandbox

# Unconfined, so that it can tell the test where it is while it still runs.
ANNOUNCE = """
import os, time
with open(payload + ".part", "w") as file:
    print(os.getpid(), os.getppid(), os.getcwd(), file=file)
os.rename(payload + ".part", payload)
time.sleep(60)
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def announced(file):
    eventually(file.exists)
    job, server, folder = file.read_text().split(maxsplit=2)
    return int(job), int(server), folder.strip()


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_threads_and_event_loops_share_the_servers():
    def ask(number):
        job = Job("import os; send([payload, os.getppid()])", payload=number)
        return asyncio.run(Sandbox().run(job)).records[0]

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(ask, range(24)))
    assert [number for number, _ in answers] == list(range(24))
    assert len({server for _, server in answers}) <= os.cpu_count()


async def test_a_server_that_was_killed_is_replaced():
    job = Job("import os; send([os.getppid(), os.getcwd()])")
    ((server, folder),) = (await Sandbox().run(job)).records
    os.kill(server, signal.SIGKILL)
    assert (await Sandbox().run(job)).ended == "finished"
    assert not os.path.exists(os.path.dirname(os.path.dirname(folder)))


async def test_cancelling_ends_the_job_and_keeps_the_server(tmp_path):
    sandbox = Sandbox(unconfined=True)
    running = asyncio.create_task(sandbox.run(Job(ANNOUNCE, payload=str(tmp_path / "at"), seconds=60)))
    job, server, folder = await asyncio.to_thread(announced, tmp_path / "at")
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert gone(job)
    assert not os.path.exists(folder)
    assert (await sandbox.run(Job("import os; send(os.getppid())"))).records == [server]


async def test_processes_that_an_unconfined_job_starts_end_with_it():
    script = "import subprocess; send(subprocess.Popen(['sleep', '60']).pid)"
    outcome = await Sandbox(unconfined=True).run(Job(script))
    assert outcome.ended == "finished"
    eventually(lambda: gone(outcome.records[0]))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_nothing_is_left_when_the_caller_is_killed(how, tmp_path):
    program = (
        "import asyncio, signal, sys\nfrom redraft.sandbox import *\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "asyncio.run(Sandbox(unconfined=True).run(Job(sys.argv[1], payload=sys.argv[2], seconds=60)))"
    )
    with tempfile.TemporaryDirectory() as temp:
        command = [sys.executable, "-c", program, ANNOUNCE, tmp_path / "at"]
        with subprocess.Popen(
            command, env={**os.environ, "TMPDIR": temp}, stderr=subprocess.DEVNULL
        ) as caller:
            job, server, _ = announced(tmp_path / "at")
            caller.send_signal(how)
        eventually(lambda: gone(job) and gone(server))
        assert not os.listdir(temp)
