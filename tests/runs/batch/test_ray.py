import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from redraft.core.probes import Probe
from redraft.runs.batch.ray.cluster import Cluster
from redraft.runs.batch.ray.worker import RayWorker
from redraft.runs.tasks import task_from
from tests.runs.batch.cluster import SETTINGS, two_nodes
from tests.support.loopback import Loopback, answer

KEYS = ("first-node-secret-1", "second-node-secret-2")


@pytest.mark.slow
def test_two_nodes_share_a_batch_and_one_may_die():
    pytest.importorskip("ray")
    code = {"request": "Write double(number) in Python.", "tests": "assert double(2) == 4\nassert double(0)"}
    tasks = [
        {"id": "code", **code},
        *({"id": f"n{n}", "request": f"Explain honey bees, {n}."} for n in range(30)),
    ]
    Path("tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))
    seconds = []

    def handler(request):
        if request.headers["authorization"].endswith(KEYS[1]):
            seconds.append(request)
            if len(seconds) == 2:
                cluster.kill_second_node()
        return answer(request)

    with (
        two_nodes(*({"REDRAFT_API_KEY": key} for key in KEYS)) as cluster,
        Loopback(handler=handler) as server,
    ):
        command = [sys.executable, "-m", "redraft", "batch", "tasks.jsonl", "-o", "out.jsonl", "--jobs", "4"]
        command += [
            "--ray",
            cluster.address,
            "--model",
            "m",
            "--base-url",
            server.url,
            "--strategy",
            "single",
        ]
        done = subprocess.run(command, env=os.environ | SETTINGS, capture_output=True, text=True, timeout=300)

    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    text = Path("out.jsonl").read_text()
    results = [json.loads(line) for line in text.splitlines()]
    assert sorted(result["id"] for result in results) == sorted(task["id"] for task in tasks)
    assert not any(result["error"] for result in results)
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {k}" for k in KEYS}
    assert not any(key in text for key in KEYS)
    faults = [call["fault"]["message"] for result in results for call in result["calls"] if call["fault"]]
    assert any("node was lost" in fault for fault in faults)
    [findings] = [result["versions"][0]["findings"] for result in results if result["id"] == "code"]
    assert [f["status"] for f in findings if f["check"].startswith("test")] == ["pass", "fail"]


async def test_a_critics_probe_runs_on_the_node():
    class OneNode:
        cores, worker = 1, RayWorker()

        def choose(self, wanted):
            return self.worker

        async def send(self, node, *call):
            return await node.do(*call)

    checker = Cluster(OneNode()).checker(task_from("Write double(number) in Python.", {"recipe": "code"}))
    probe = Probe(name="twice", source="from solution import double\nprint(double(21))")
    [seen] = await checker.probe("def double(number):\n    return 2 * number\n", [probe])
    assert (seen.ran, seen.output.strip()) == (True, "42")


def test_a_wrong_address_is_refused_at_once():
    pytest.importorskip("ray")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(redraft.UsageError, match="Nothing answers"):
            redraft.batch([{"request": "Write."}], ray=f"127.0.0.1:{unused.getsockname()[1]}")
    with pytest.raises(redraft.UsageError, match="HOST:PORT"):
        redraft.batch([{"request": "Write."}], ray="local")
