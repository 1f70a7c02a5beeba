"""Whole runs against a loopback server on which 30% of calls fail, in mixed ways.

python -m benchmarks.faults [--runs 1000] [--seed 0]
"""

import argparse
import asyncio
import json
import os
import random
import traceback
from collections import Counter
from dataclasses import dataclass, field, replace

from benchmarks.report import Figures
from redraft.api.running import finish
from redraft.core.errors import ModelError
from redraft.core.protocols import Event
from redraft.runs.session import Session
from tests.support.loopback import Loopback, Received, Response, chunk, error

FAILURE_RATE = 0.3
AT_ONCE = 32
KEY = "sk-benchmark-0123456789"
REQUEST = "Explain how honey bees navigate."
SENTENCES = (
    "Honey bees navigate mainly by the position of the sun.",
    "Under cloud they read the pattern of polarised light.",
    "Near the hive, landmarks such as hedges guide them home.",
    "A forager judges distance by how fast the ground slides past.",
    "Her dance then tells other bees which way to fly.",
)
OPINION = {
    "summary": "It is too long.",
    "problems": [{"issue": "It runs over the limit.", "suggestion": "Cut a sentence.", "severity": "major"}],
    "reason": "Neither is clearer.",
    "winner": "tie",
}


@dataclass
class Ledger:
    """The server's own account of one run."""

    rng: random.Random
    tokens: Counter[str] = field(default_factory=Counter)
    served: Counter[str] = field(default_factory=Counter)
    texts: list[str] = field(default_factory=list)
    """The prose that was delivered whole."""

    def respond(self, request: Received) -> Response:
        wants_json = '"problems"' in request.prompt or '"winner"' in request.prompt
        prose = " ".join(self.rng.sample(SENTENCES, self.rng.randint(2, 5)))
        usage = {"prompt_tokens": len(request.prompt) // 3, "completion_tokens": self.rng.randint(1, 200)}
        sound = Response(json.dumps(OPINION) if wants_json else prose, usage=usage)
        name, response = "sound", sound
        if self.rng.random() < FAILURE_RATE:
            choices = failures(sound, request)
            (name,) = self.rng.choices(list(choices), [weight for weight, _ in choices.values()])
            response = choices[name][1]
        self.served[name] += 1
        if name in ("sound", "no usage") and not wants_json:
            self.texts.append(prose)
        if name == "sound" or name.startswith("billed"):
            self.tokens.update(usage)
        return response


def failures(sound: Response, request: Received) -> dict[str, tuple[int, Response]]:
    """Each with its weight. Those named "billed" report usage."""
    half, usage = sound.text[: len(sound.text) // 2], sound.usage
    lost = {"code": 502, "message": "upstream lost"}
    failed_choice = {"message": {"content": half}, "finish_reason": "error", "error": lost}
    found = {
        "429": (6, error(429, f"slow down, {KEY}", {"Retry-After": "0"})),
        "500": (4, error(500, "internal error")),
        "503 as a list": (2, Response(status=503, body=[{"error": {"code": 503, "message": "overloaded"}}])),
        "502 as a page": (2, Response(status=502, body="<html><title>Bad gateway</title></html>")),
        "429 inside 200": (3, error(200, "busy", code=429)),
        "page as 200": (2, Response(body="<html><h1>Sign in</h1></html>")),
        "blank 200": (2, Response(body="")),
        "dropped": (4, replace(sound, ending="drop")),
        "ended early": (3, replace(sound, ending="close")),
        "stalled": (1, Response(events=[chunk(half)], ending="keep-alive")),
        "garbled event": (2, Response(events=[chunk(half), '{"choi', chunk(finish="stop")])),
        "no usage": (2, replace(sound, usage=None)),
        "spent credit": (1, error(429, "no balance", type="insufficient_quota")),
        "bad key": (1, error(401, f"unknown key {KEY}")),
        "overflow": (1, error(400, "too long", code="context_length_exceeded")),
        "billed failed choice": (3, Response(body={"choices": [failed_choice], "usage": usage})),
        "billed error event": (3, Response(events=[chunk(half), {"error": lost, "usage": usage}])),
        "billed cut off": (2, replace(sound, text=half, finish="length")),
        "billed empty": (2, replace(sound, text="")),
        "billed all reasoning": (1, replace(sound, text="", finish="length")),
        "billed filtered": (1, replace(sound, text="", finish="content_filter")),
    }
    for name in ("temperature", "response_format"):
        if name in request.body:
            found[f"{name} rejected"] = (2, error(400, "not supported", param=name))
    return found


async def attempt(url: str, name: str, ledger: Ledger, stream: bool) -> Counter[str]:
    events: list[Event] = []
    options = {"model": name, "base_url": url, "require": "words=..25", "temperature": 0.5}
    outcome: Counter[str] = Counter()
    text = ""
    try:
        text = (await finish(Session.new(REQUEST, options), [events.append], save=False, stream=stream)).text
    except ModelError:
        outcome["no draft"] = 1
    except Exception:
        traceback.print_exc()
        return Counter(tracebacks=1)
    run = events[-1].run
    usage = (run.usage.input_tokens or 0, run.usage.output_tokens or 0)
    outcome["tracebacks"] = run.error_kind == "internal"
    outcome["stopped"] = bool(text and run.error)
    outcome["lost"] = bool(ledger.texts) and text not in ledger.texts
    outcome["misbilled"] = usage != (ledger.tokens["prompt_tokens"], ledger.tokens["completion_tokens"])
    outcome["miscounted"] = run.usage.calls != ledger.served.total()
    outcome["leaks"] = KEY in run.model_dump_json()
    outcome["tokens"] = sum(usage)
    return outcome


async def attempt_all(url: str, ledgers: dict[str, Ledger]) -> Counter[str]:
    totals: Counter[str] = Counter()
    waiting = enumerate(ledgers.items())

    async def work() -> None:
        for index, (name, ledger) in waiting:
            totals.update(await attempt(url, name, ledger, stream=index % 2 == 0))

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    os.environ.update(REDRAFT_API_KEY=KEY, REDRAFT_RETRY_DELAY="0.001", REDRAFT_STALL_SECONDS="3")
    # A model name for each run tells the server whose account a request belongs to.
    ledgers = {f"run-{i}": Ledger(random.Random(f"{arguments.seed}/{i}")) for i in range(arguments.runs)}
    with Loopback(handler=lambda request: ledgers[request.body["model"]].respond(request)) as server:
        totals = asyncio.run(attempt_all(server.url, ledgers))
    served = sum((ledger.served for ledger in ledgers.values()), Counter())
    figures = Figures()
    figures.note("runs", len(ledgers))
    failed = 1 - served["sound"] / served.total()
    figures.note("calls", f"{served.total()}, {failed:.1%} failing in {len(served) - 1} ways")
    figures.note("runs that ended before a draft, with a one-line error", totals["no draft"])
    figures.note("runs that ended early with their best version", totals["stopped"])
    figures.note(
        "tokens", f"{totals['tokens']} reported, {server.input_tokens + server.output_tokens} served"
    )
    figures.at_most("tracebacks", totals["tracebacks"], 0)
    figures.at_most("lost drafts", totals["lost"], 0)
    figures.at_most("runs whose tokens differ from the server's", totals["misbilled"], 0)
    figures.at_most("runs whose calls differ from the server's", totals["miscounted"], 0)
    figures.at_most("records that hold the key", totals["leaks"], 0)
    figures.finish()


if __name__ == "__main__":
    main()
