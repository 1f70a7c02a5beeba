"""Seeded runs on a model that answers at random, and a record of how each went.

After a change that is meant to alter prompts, steps or verdicts, write the record again and read its diff:

    python -m tests.support.erratic
"""

import asyncio
import hashlib
import json
import os
import random
from pathlib import Path

import redraft
from redraft import ModelError
from redraft.core.calls import Reply
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, SENTENCES

RECORD = Path(__file__).parents[1] / "core" / "seeds.jsonl"
SEEDS = range(400)
RULES = ["words=..45", "words=20..", "sentences=2..4", "include=dance", "include=light", "avoid=rivers"]
FAULTS = [ModelError("down", kind) for kind in ("unavailable", "rate_limit", "auth", "overflow", "rejected")]
JUNK = [
    "",
    "I'm sorry, but I can't help with that.",
    '{"summary": ',
    Reply("Bees fi", "length"),
    Reply("", "refusal"),
]


def prose(rng):
    return " ".join(rng.sample(SENTENCES, rng.randint(1, 6)))


def erratic(rng):
    def sometimes(good):
        def reply(prompt):
            roll = rng.random()
            if roll < 0.01 and "<draft>" in prompt:
                raise RuntimeError("a bug in the model's adapter")
            return rng.choice(FAULTS) if roll < 0.12 else rng.choice(JUNK) if roll < 0.25 else good()

        return reply

    return ScriptedModel(
        draft=sometimes(lambda: prose(rng)),
        revise=sometimes(lambda: prose(rng)),
        critique=sometimes(lambda: rng.choice([FAULTY, FAULTY, CLEAN])),
        judge=sometimes(lambda: {"reason": "", "winner": rng.choice(["A", "B", "tie"])}),
    )


async def seeded(seed):
    """The run of this seed, with or without a draft, and the kinds of the steps that it took."""
    rng = random.Random(seed)
    options = {
        "require": rng.sample(RULES, rng.randint(1, 4)),
        "rounds": rng.randint(0, 6),
        "stop_on_pass": rng.random() < 0.3,
        "judge": rng.random() < 0.8,
        "draft": prose(rng) if rng.random() < 0.3 else None,
        "budget_tokens": rng.choice([None, None, rng.randint(400, 3000)]),
    }
    steps = []
    try:
        async for event in redraft.stream(REQUEST, model=erratic(rng), **options):
            if event.kind == "step":
                steps.append(event.step.kind)
    except ModelError as error:
        return error.run, steps
    return event.run, steps


def summary(seed, run, steps):
    prompts = json.dumps([[message.content for message in call.messages] for call in run.calls])
    return {
        "seed": seed,
        "steps": " ".join(steps),
        "prompts": hashlib.sha256(prompts.encode()).hexdigest()[:12],
        "verdicts": [version.decision and version.decision.verdict for version in run.versions[1:]],
        "end": [run.verdict, run.best, run.stop_reason],
    }


async def write_record():
    lines = [json.dumps(summary(seed, *await seeded(seed))) for seed in SEEDS]
    RECORD.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    os.environ["REDRAFT_RETRY_DELAY"] = "0.001"
    asyncio.run(write_record())
