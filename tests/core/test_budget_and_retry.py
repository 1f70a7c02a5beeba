import asyncio

import pytest

import redraft
from redraft import ModelError, UsageError
from redraft.core.calls import Call, Fault, Reply, Usage, total
from redraft.core.retry import RetryPolicy
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, prefers, steps_of


class Priced(ScriptedModel):
    """A dollar for a thousand tokens read, and two for a thousand written."""

    def __init__(self, **script):
        super().__init__(**script)
        self.limits = []

    def price(self, input_tokens, output_tokens):
        return (input_tokens + 2 * output_tokens) / 1000

    async def complete(self, request, on_text):
        self.limits.append(request.max_tokens)
        reply = await super().complete(request, on_text)
        written = min(reply.usage.output_tokens, request.max_tokens or 10**6)
        usage = reply.usage._with(output_tokens=written, cost=self.price(reply.usage.input_tokens, written))
        return Reply(reply.text, "length" if written == request.max_tokens else "stop", usage)


def endless():
    return Priced(draft=bees(6), critique=FAULTY, revise=[bees(5), bees(4), bees(3)])


@pytest.mark.parametrize("budget", range(300, 1800, 250))
def test_budgets_are_never_passed_and_bound_each_reply(budget):
    model = endless()
    run = redraft.run(REQUEST, model=model, require="words=..30", budget_tokens=budget)
    assert run.stop_reason == "budget" and run.error is None and run.text
    assert run.usage.input_tokens + run.usage.output_tokens <= budget
    assert model.limits == sorted(model.limits, reverse=True) and model.limits[0] < budget
    assert all(version.checked for version in run.versions)
    run = redraft.run(REQUEST, model=endless(), require="words=..30", budget_usd=budget / 1000)
    assert run.stop_reason == "budget" and run.usage.cost <= budget / 1000


def test_no_limit_is_sent_unless_one_was_set():
    model = endless()
    redraft.run(REQUEST, model=model, strategy="single")
    redraft.run(REQUEST, model=model, strategy="single", max_tokens=99, budget_tokens=10**6)
    assert model.limits == [None, 99]


def test_a_budget_too_small_for_a_draft_is_bad_usage():
    with pytest.raises(UsageError, match="--budget-tokens is too small"):
        redraft.run(REQUEST, model=endless(), budget_tokens=10)


def test_a_cost_limit_that_cannot_be_enforced_says_so():
    run = redraft.run(REQUEST, model=ScriptedModel(draft=Reply(bees(2))), strategy="single", budget_usd=1)
    assert "cannot be enforced" in run.warnings[0]
    assert (run.usage.cost, run.usage.input_tokens, run.usage.partial) == (None, None, True)


def test_the_time_budget_cuts_a_call_short_and_its_usage_is_unknown():
    class Hanging(ScriptedModel):
        async def complete(self, request, on_text):
            await asyncio.Event().wait()

    run = redraft.run("Tidy it.", draft=bees(2), model=Hanging(), budget_seconds=1.5)
    assert (run.stop_reason, run.text) == ("budget", bees(2))
    assert all(call.status == "interrupted" and call.usage.input_tokens is None for call in run.calls)


def test_passing_faults_are_retried_and_counted():
    busy = ModelError("busy", "rate_limit")
    run = redraft.run(REQUEST, model=ScriptedModel(draft=[busy, busy, bees(2)], critique=CLEAN))
    assert steps_of(run) == ["draft", "draft", "draft", "critique"]
    assert (run.usage.calls, run.error) == (4, None)
    run = redraft.run(REQUEST, model=ScriptedModel(draft=bees(2), critique=busy))
    assert (run.error, steps_of(run).count("critique")) == ("busy (6 tries)", 6)


def failure(kind, seconds=0.0, **fault):
    return Call(
        step="draft",
        role="writer",
        model="m",
        usage=Usage(),
        seconds=seconds,
        fault=Fault(kind=kind, message="", **fault),
    )


def test_waits_grow_with_jitter_and_obey_retry_after():
    policy, down = RetryPolicy(), failure("unavailable")
    waits = [policy.wait([down] * 3) for _ in range(50)]
    assert 1 <= min(waits) < max(waits) <= 2
    assert 7 <= policy.wait([failure("rate_limit", retry_after=7)]) < 7.2
    assert policy.wait([failure("adjusted")]) == 0


def test_retrying_ends_at_the_deadline_and_never_starts_for_keys_or_credit():
    policy = RetryPolicy(deadline=60)
    assert policy.allows([failure("unavailable", 25)] * 2)
    assert not policy.allows([failure("unavailable", 25)] * 3)
    assert not policy.allows([failure("rate_limit", retry_after=3600)])
    assert not policy.allows([failure("auth")]) and not policy.allows([failure("credit")])


def test_totals_keep_unknown_apart_from_zero():
    paid, refused = Usage(input_tokens=5, output_tokens=2, cost=0.1), Usage(input_tokens=0, output_tokens=0)
    assert total([paid, refused]) == paid._with(calls=2)
    assert total([paid, Usage()]) == paid._with(calls=2, partial=True)
    assert total([refused, Usage()]).input_tokens is None


def test_a_revision_that_the_budget_left_unjudged_is_judged_on_resuming():
    script = {"draft": bees(3), "critique": FAULTY, "revise": bees(3, 1), "judge": prefers("Its length")}
    whole = redraft.run(REQUEST, model=ScriptedModel(**script), rounds=1)
    before_judging = sum(call.usage.input_tokens + call.usage.output_tokens for call in whole.calls[:3])
    cut = redraft.run(REQUEST, model=ScriptedModel(**script), rounds=1, budget_tokens=before_judging + 40)
    assert (cut.stop_reason, cut.verdict, steps_of(cut)) == ("budget", "same", steps_of(whole)[:3])

    resumed = asyncio.run(
        Session.resume(cut, {"model": ScriptedModel(**script), "budget_tokens": 10**6}).finish()
    )
    assert (resumed.verdict, resumed.text, steps_of(resumed)) == ("better", whole.text, steps_of(whole))
