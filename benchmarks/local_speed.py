"""Where a local run's time goes, and the embedded engine against llama.cpp's own server on the same file.

python -m benchmarks.local_speed [PATH_TO_LLAMA_SERVER]
"""

import asyncio
import json
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx2

from benchmarks.report import Figures
from redraft.core.calls import Message, Request
from redraft.models.local import LocalModel
from redraft.models.local.chat import request_body
from redraft.models.local.cores import usable_cores

REQUEST = "Write a Python function that returns the nth Fibonacci number."
TRIES = 15


def profile(figures: Figures) -> None:
    options = ["--model", "local", "--seed", "1", "--json", "--quiet", "--no-save"]
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "redraft", "code", REQUEST, *options], stdout=subprocess.PIPE
    )
    whole = time.perf_counter() - started
    run = json.loads(done.stdout)
    timings = [call["raw"]["timings"] for call in run["calls"]]
    engine = sum(timing["prompt_ms"] + timing["predicted_ms"] for timing in timings) / 1000
    figures.note("the whole command", f"{whole:.0f} s, {len(timings)} calls")
    figures.note("starting and loading the model", f"{whole - run['seconds']:.1f} s")
    figures.at_most("outside the engine, once loaded", 100 * (1 - engine / run["seconds"]), 15, "%")
    figures.at_most("outside the engine, start-up and loading included", 100 * (1 - engine / whole), 15, "%")


def question(number: int) -> Request:
    # Each starts differently, so that none is answered from the cache.
    text = f"{number}. " + "Rivers carry silt to the sea, and deltas grow. " * 12 + "Write an essay on that."
    return Request("draft", (Message(role="user", content=text),), max_tokens=48, temperature=0)


async def against_server(program: str, model: LocalModel, file: Path, figures: Figures) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    await model.open()
    options = ["--port", port, "-c", model.window, "-np", 1, "-t", usable_cores(), "--load-mode", "none"]
    server = subprocess.Popen([program, "-m", file, *map(str, options)], stderr=subprocess.DEVNULL)
    ours, theirs = [], []
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client:
            wait_until_ready(client, server)
            for request in map(question, range(TRIES)):
                ours.append((await model.complete(request, None)).raw["timings"])
                body = request_body(request) | {"stream": False}
                theirs.append(client.post("/v1/chat/completions", json=body).json()["timings"])
    finally:
        server.terminate()
        server.wait()
    for name, rate in (("reading", "prompt_per_second"), ("writing", "predicted_per_second")):
        embedded, own = (statistics.median(timing[rate] for timing in side) for side in (ours, theirs))
        figures.note(f"{name}, tokens a second", f"{embedded:.1f} embedded, {own:.1f} llama-server")
        # Neighbours in time share the machine's noise.
        ratio = statistics.median(a[rate] / b[rate] for a, b in zip(ours, theirs, strict=True))
        figures.at_least(f"{name}, embedded over llama-server", ratio, 0.9, "x")


def wait_until_ready(client: httpx2.Client, server: subprocess.Popen[bytes]) -> None:
    while server.poll() is None:
        try:
            if client.get("/health").is_success:
                return
        except httpx2.ConnectError:
            pass
        time.sleep(0.2)
    sys.exit("llama-server stopped before it was ready. Run it by hand to see why.")


def main() -> None:
    figures, model = Figures(), LocalModel()
    file = asyncio.run(model.file())
    profile(figures)
    if sys.argv[1:]:
        asyncio.run(against_server(sys.argv[1], model, file, figures))
    figures.finish()


if __name__ == "__main__":
    main()
