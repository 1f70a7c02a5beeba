"""Whatever the model does, the result passes every required check that the draft passed."""

import random
from contextlib import suppress

import pytest

import redraft
from redraft import ModelError, Run
from redraft.core.calls import Reply
from redraft.core.record import passes
from redraft.session import Session
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, SENTENCES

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


async def test_the_promise_holds_for_any_sequence_of_candidates_and_failures():
    seen = set()
    for seed in range(400):
        rng = random.Random(seed)
        options = {
            "require": rng.sample(RULES, rng.randint(1, 4)),
            "rounds": rng.randint(0, 6),
            "stop_on_pass": rng.random() < 0.3,
            "judge": rng.random() < 0.8,
            "draft": prose(rng) if rng.random() < 0.3 else None,
            "budget_tokens": rng.choice([None, None, rng.randint(400, 3000)]),
        }
        with suppress(ModelError):
            run = await redraft.arun(REQUEST, model=erratic(rng), **options)
            draft, result = run.versions[0], run.versions[run.best]
            assert passes(draft) <= passes(result), seed
            assert run.text == result.text and run.verdict != "worse", seed
            assert run.best == 0 or not result.unusable, seed
            assert (run.verdict == "same") == (run.text == draft.text), seed
            assert len(run.versions) <= 1 + options["rounds"], seed
            assert Run.model_validate_json(run.model_dump_json()) == run, seed
            seen |= {run.stop_reason, run.verdict}
    assert seen >= {"error", "budget", "rounds", "passed", "no_gain", "nothing_to_fix", "better", "unproven"}


@pytest.mark.parametrize("strategy", ["gated", "classic", "best-of"])
async def test_a_run_resumed_from_any_event_ends_the_same(strategy):
    def model():
        def write(prompt):
            return prose(random.Random(prompt))

        return ScriptedModel(draft=write, revise=write, critique=FAULTY)

    events = [e async for e in redraft.stream(REQUEST, model=model(), require=RULES[:4], strategy=strategy)]
    whole = events[-1].run
    for event in (event for event in events if event.kind in ("call", "update")):
        stored = Run.model_validate_json(event.run.model_dump_json())
        resumed = await Session.resume(stored, {"model": model()}).finish()
        assert (resumed.versions, resumed.stop_reason) == (whole.versions, whole.stop_reason)
        assert len(resumed.calls) == len(whole.calls) + (event.kind == "call")
        assert resumed.usage.partial == (event.kind == "call")
