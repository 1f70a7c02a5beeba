import json
import random

import pytest

from redraft.core.calls import Call
from tests.support.loopback import Response


def completion(message, finish="stop", **top):
    return Response(body={"choices": [{"message": message, "finish_reason": finish}], **top})


@pytest.mark.parametrize(
    ("message", "reason", "text", "finish"),
    [
        ({"content": "Yes.", "reasoning": "Hm.", "reasoning_content": "Hm."}, "stop", "Yes.", "stop"),
        ({"content": "Yes."}, None, "Yes.", "stop"),
        (
            {"content": [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "Yes."}]},
            "eos",
            "Yes.",
            "stop",
        ),
        ({"content": "Half \ud83d"}, "stop", "Half \ufffd", "stop"),
        ({"content": None}, "stop", "", "stop"),
        ({"content": "Ye"}, "length", "Ye", "length"),
        ({"content": "Ye"}, "MAX_TOKENS", "Ye", "length"),
        ({"content": None, "refusal": "I won't."}, "stop", "I won't.", "refusal"),
        ({"content": "So"}, "content_filter", "So", "refusal"),
        (None, "content_filter: PROHIBITED_CONTENT", "", "refusal"),
        (None, None, "", "refusal"),
    ],
)
async def test_messages_and_their_endings(ask, message, reason, text, finish):
    reply = await ask(completion(message, reason))
    assert (reply.text, reply.finish, reply.fault) == (text, finish, None)


async def test_a_used_up_limit_without_a_finish_reason_is_a_cut(ask):
    reply = await ask(Response("Ye", finish=None, usage={"completion_tokens": 20}), max_tokens=20)
    assert reply.finish == "length"


async def test_reasoning_that_used_the_whole_limit(ask):
    usage = {
        "prompt_tokens": 30,
        "completion_tokens": 90,
        "completion_tokens_details": {"reasoning_tokens": 90},
    }
    reply = await ask(Response("", finish="length", usage=usage))
    assert (reply.fault.kind, reply.usage.output_tokens, reply.usage.reasoning_tokens) == ("limit", 90, 90)
    assert "--max-tokens" in reply.fault.message
    assert "--reasoning-effort" in reply.fault.message


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (None, None),
        ({}, None),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, None),
        ({"prompt_tokens": -1, "completion_tokens": True, "cost": float("nan")}, None),
        ({"total_tokens": 14}, None),
        ({"prompt_tokens": "12", "completion_tokens": 2.0}, (12, 2, None, None)),
        ({"input_tokens": 12, "output_tokens": 2}, (12, 2, None, None)),
        ({"prompt_tokens": 12, "completion_tokens": None}, (12, None, None, None)),
        ({"prompt_tokens": 12, "completion_tokens": 2, "total_tokens": 50}, (12, 38, None, None)),
        ({"prompt_tokens": 12, "prompt_tokens_details": {"cached_tokens": 8}}, (12, None, 8, None)),
        ({"cost": 0}, (None, None, None, 0)),
        (
            {"cost": 1, "is_byok": True, "cost_details": {"upstream_inference_cost": 20}},
            (None, None, None, 21),
        ),
    ],
)
async def test_usage_is_never_invented(ask, usage, expected):
    found = (await ask(Response("Fine.", usage=usage))).usage
    assert (found and (found.input_tokens, found.output_tokens, found.cached_tokens, found.cost)) == expected


async def test_cost_is_the_providers_then_an_estimate_then_unknown(connect):
    tokens = {"prompt_tokens": 2000, "completion_tokens": 100}
    cached = tokens | {"prompt_tokens_details": {"cached_tokens": 1500}}
    ask = connect("openrouter")
    reported = (await ask(Response("A", usage=tokens, cost=0.5))).usage
    estimated = (await ask(Response("A", usage=tokens))).usage
    assert (reported.cost, reported.cost_estimated, estimated.cost_estimated) == (0.5, False, True)
    assert 0 < (await ask(Response("A", usage=cached))).usage.cost < estimated.cost < 0.01
    for name in ("nebius", "openai:no-such-model", "gpt-4o"):
        assert (await connect(name)(Response("A", usage=tokens))).usage.cost is None
    for name in ("openai", "anthropic:claude-haiku-4-5", "gemini:gemini-2.5-flash"):
        assert connect(name).model.price(1000, 1000) > 0


async def test_a_price_is_learned_from_what_was_charged(ask):
    assert ask.model.price(1, 1) is None
    await ask(Response("A", usage={"prompt_tokens": 1000, "completion_tokens": 100}, cost=0.14))
    assert ask.model.price(1000, 100) == pytest.approx(0.14)
    # That charge fits 0.0001 a token read and 0.0004 a token written.
    assert ask.model.price(1000, 0) >= 0.1
    assert ask.model.price(0, 1000) >= 0.4


@pytest.mark.parametrize(
    ("prompt", "counted", "warns"),
    [
        ("A plain sentence of prose. " * 1100, 2050, True),
        ("A plain sentence of prose. " * 700, 2050, True),
        ("蜜蜂依靠太阳导航。" * 1000, 2050, True),
        ("A plain sentence of prose. " * 1100, 6600, False),
        (("-" * 79 + "\n" + " " * 40) * 300, 900, False),
        ("A plain sentence of prose. " * 20, 10, False),
    ],
    ids=["long", "just over", "chinese", "whole", "few tokens", "short"],
)
async def test_a_silently_shortened_prompt(ask, prompt, counted, warns):
    reply = await ask(
        Response("Good.", usage={"prompt_tokens": counted, "completion_tokens": 2}), prompt=prompt
    )
    assert ["OLLAMA_CONTEXT_LENGTH" in warning for warning in reply.warnings] == [True] * warns


def any_json(rng: random.Random, depth: int = 5):
    names = "choices message delta content error code usage cost prompt_tokens finish_reason metadata raw"
    names += " detail details loc param n_ctx refusal total_tokens prompt_tokens_details type text"
    if not depth or rng.random() < 0.2:
        return rng.choice(
            [None, True, -1, 429, 10**400, float("inf"), "", "text", "\udc00", "length", "error"]
        )
    if rng.random() < 0.25:
        return [any_json(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {name: any_json(rng, depth - 1) for name in rng.sample(names.split(), 2 + depth)}


@pytest.mark.parametrize("seed", range(4))
async def test_any_json_gives_a_reply_that_can_be_stored(ask, seed):
    rng = random.Random(seed)
    for _ in range(40):
        body = {"choices": [any_json(rng, 3)], "usage": any_json(rng, 2)} if seed % 2 else any_json(rng, 4)
        whole = Response(status=rng.choice([200, 200, 400, 429]), body=json.dumps(body))
        reply = await ask(rng.choice([whole, Response(events=[json.dumps(body)])]), stream=rng.random() < 0.5)
        fields = {"reply": reply.text, "raw": reply.raw, "fault": reply.fault, "usage": reply.usage or {}}
        stored = Call(step="draft", role="writer", model="m", **fields).model_dump_json()
        assert json.loads(stored)["raw"] == reply.raw
