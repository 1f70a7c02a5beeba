"""Seeded runs on a model that answers at random."""

import random

import redraft
from redraft import ModelError
from redraft.core.calls import Reply
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, SENTENCES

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


def reading(rng):
    quotations = [*SENTENCES, REQUEST, "words of its own", "2 * 3", ""]
    answers = ["asked", "same", "derived", "harm"]
    flags = [
        {"number": number, "answer": rng.choice(answers), "evidence": rng.choice(quotations)}
        for number in range(1, rng.randint(1, 4))
    ]
    pairs = [{"before": rng.choice(quotations), "after": rng.choice(quotations)}]
    said = {
        "flags": flags,
        "pairs": pairs,
        "done": ["Explain"],
        "undone": ["how"],
        "problems": ["It is dull."],
    }
    return {name: value for name, value in said.items() if rng.random() < 0.5}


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
        meaning=sometimes(lambda: reading(rng)),
    )


async def seeded(seed):
    """The run of this seed, with or without a draft."""
    rng = random.Random(seed)
    options = {
        "require": rng.sample(RULES, rng.randint(1, 4)),
        "rounds": rng.randint(0, 6),
        "stop_on_pass": rng.random() < 0.3,
        "judge": rng.random() < 0.8,
        "draft": prose(rng) if rng.random() < 0.3 else None,
        "budget_tokens": rng.choice([None, None, rng.randint(400, 3000)]),
    }
    try:
        return await redraft.arun(REQUEST, model=erratic(rng), **options)
    except ModelError as error:
        return error.run
