"""100 streamed runs at once through `redraft serve`, with the `openai` SDK and a loopback model."""

import asyncio
import resource
import sys
import tempfile
import time
from pathlib import Path

import openai

from benchmarks.report import Figures
from redraft.runs.journal import Journal
from tests.support.loopback import PROSE, Loopback
from tests.support.served import Served, chat, command

RUNS = 100
# Long enough for every run to have reached the model before the first is answered.
MODEL_SECONDS = 4.0


async def one_run(client: openai.AsyncOpenAI, number: int) -> tuple[str, int]:
    material = {"redraft": {"source": f"{PROSE} Ada Lovelace kept {number} hives."}}
    options = {"stream": True, "stream_options": {"include_usage": True}, "extra_body": material}
    chunks = [chunk async for chunk in await client.chat.completions.create(**chat(), **options)]
    if failure := chunks[-2].redraft["error"]:
        raise RuntimeError(failure)
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    return text, chunks[-1].usage.total_tokens


async def all_runs(server: Served) -> list[tuple[str, int] | BaseException]:
    async with server.sdk(openai.AsyncOpenAI, max_retries=0) as client:
        return await asyncio.gather(*(one_run(client, n) for n in range(RUNS)), return_exceptions=True)


def main() -> None:
    figures = Figures()
    with tempfile.TemporaryDirectory() as home, Loopback(delay=MODEL_SECONDS) as model:
        with command(model.url, REDRAFT_HOME=home) as server:
            started = time.monotonic()
            outcomes = asyncio.run(all_runs(server))
            seconds = time.monotonic() - started
        with Journal(Path(home)) as journal:
            saved = sum(run["stop_reason"] not in (None, "interrupted") for run in journal.list())
    good = [outcome for outcome in outcomes if isinstance(outcome, tuple) and outcome[0] == PROSE]
    for trouble in {repr(outcome) for outcome in outcomes if outcome not in good}:
        figures.note("error", trouble)
    # The server is the only child, and it has ended.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    unbilled = model.input_tokens + model.output_tokens - sum(tokens for _, tokens in good)
    figures.at_least("runs at the model at once", model.peak, RUNS)
    figures.at_most("errors", RUNS - len(good), 0)
    figures.at_least("runs saved", saved, RUNS)
    figures.at_most("tokens missing from the usage", abs(unbilled), 0)
    figures.at_most("the server's peak memory", peak / 1e6, 400, " MB")
    figures.note(
        "time, against one run's waiting", f"{seconds / (len(model.requests) / RUNS * MODEL_SECONDS):.2f}x"
    )
    figures.finish()


if __name__ == "__main__":
    main()
