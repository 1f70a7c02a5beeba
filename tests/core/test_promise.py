"""Whatever the model does, the result passes every required check that the draft passed."""

import random

import pytest

import redraft
from redraft import Run
from redraft.core import history
from redraft.core.versions import harms_of, passes
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.erratic import RULES, SEEDS, prose, seeded
from tests.support.script import FAULTY, REQUEST


async def test_the_promise_holds_for_any_sequence_of_candidates_and_failures():
    seen = set()
    for seed in SEEDS:
        run = await seeded(seed)
        if run.versions:
            draft, result = run.versions[0], run.versions[run.best]
            assert passes(draft) <= passes(result), seed
            assert run.text == result.text and run.verdict != "worse", seed
            assert run.best == 0 or not result.unusable, seed
            assert (run.verdict == "same") == (run.text == draft.text), seed
            written = [version for version in run.versions if not history.restorations(run, version)]
            assert len(written) <= 1 + run.settings.rounds, seed
            assert not harms_of(result), seed
            assert run.error_kind != "internal" or "adapter" in run.error, seed
            held = run.held_back
            assert not held or (held.reasons and held.text != run.text), seed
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
