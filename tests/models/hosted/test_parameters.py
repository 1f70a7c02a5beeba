import asyncio

import pytest

from tests.support.loopback import Response, error

SCHEMA = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
NO_COMPRESSION = {"plugins": [{"id": "context-compression", "enabled": False}]}
MARKED_ONLY = {"prompt_cache_options": {"mode": "explicit"}}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openrouter", {"reasoning_effort": "none"} | NO_COMPRESSION | MARKED_ONLY),
        ("openrouter:other/model", NO_COMPRESSION),
        ("nebius", {"temperature": 0.2}),
        ("nebius:other/model", {}),
        ("openai", {"reasoning_effort": "none"} | MARKED_ONLY),
        ("openai:gpt-4.1", {}),
        ("anthropic:m", {}),
        ("gemini:m", {}),
        ("ollama:m", {}),
        ("bare", {}),
    ],
)
async def test_only_the_preset_is_sent(connect, name, expected):
    ask = connect(name)
    await ask(Response("Fine.", usage=None))
    assert ask.sent == expected


@pytest.mark.parametrize(
    ("name", "limit"),
    [("nebius", "max_tokens"), ("ollama:m", "max_tokens"), ("openai:o3", "max_completion_tokens")],
)
async def test_the_users_settings_win(connect, name, limit):
    ask = connect(name)
    await ask(Response("Fine.", usage=None), temperature=0.0, seed=0, reasoning_effort="low", max_tokens=50)
    assert ask.sent == {"temperature": 0, "seed": 0, "reasoning_effort": "low", limit: 50}


@pytest.mark.parametrize(
    ("name", "rejection"),
    [
        ("temperature", error(400, "cannot be changed", param="temperature", code="unsupported_value")),
        ("temperature", error(400, "`temperature` is deprecated for this model")),
        (
            "temperature",
            error(400, "Provider error", metadata={"raw": '{"error": {"param": "temperature"}}'}),
        ),
        ("temperature", error(200, "Unsupported parameter: temperature", code=400)),
        ("seed", Response(status=400, body=[{"error": {"code": 400, "message": 'Unknown name "seed"'}}])),
        (
            "seed",
            Response(status=422, body={"detail": [{"loc": ["seed"], "msg": "no", "input": "temperature"}]}),
        ),
        ("reasoning_effort", error(400, '"any-model" does not support thinking')),
        ("reasoning_effort", error(400, "Reasoning is mandatory for this endpoint")),
        ("stream_options", error(400, "Unknown field: stream_options")),
    ],
)
async def test_a_rejected_option_is_dropped_once(connect, name, rejection):
    ask, options = connect(), {"temperature": 0.7, "seed": 3, "reasoning_effort": "low", "stream": True}
    first = await ask(rejection, **options)
    before = set(ask.sent)
    assert (first.fault.kind, first.usage.input_tokens) == ("adjusted", 0)
    assert name in first.warnings[0]
    ask = connect()
    again = await ask(rejection, **options)
    assert before - set(ask.sent) == {name}
    assert again.fault.kind == "rejected"


async def test_a_lesson_holds_for_one_model_and_value(connect):
    ask = connect()
    first = await ask(error(400, "no", param="reasoning_effort"), reasoning_effort="none")
    assert (await ask(reasoning_effort="none")).warnings == first.warnings
    await ask(reasoning_effort="high")
    assert ask.sent == {"reasoning_effort": "high"}
    other = connect("other-model")
    await other(reasoning_effort="none")
    assert other.sent == {"reasoning_effort": "none"}


async def test_calls_in_flight_together_learn_one_lesson(ask, server):
    def picky(request):
        return error(400, "json_schema is not available") if request.schema else "{}"

    server.handler, server.delay = picky, 0.05
    first = await asyncio.gather(*(ask(schema=SCHEMA) for _ in range(128)))
    assert {reply.fault.kind for reply in first} == {"adjusted"}
    assert (await ask(schema=SCHEMA)).fault is None
    assert ask.sent == {"response_format": {"type": "json_object"}}


async def test_json_modes_fall_back_once_each(ask, server):
    rejection = error(400, "response_format is not available here")
    kinds = [(await ask(rejection, schema=SCHEMA)).fault.kind for _ in range(3)]
    modes = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert kinds == ["adjusted", "adjusted", "rejected"]
    assert modes == ["json_schema", "json_object", None]
    assert server.requests[0].body["response_format"]["json_schema"]["strict"] is True
    assert "JSON" in server.requests[1].prompt


async def test_the_json_mode_can_be_set(connect, monkeypatch):
    monkeypatch.setenv("REDRAFT_JSON_MODE", "prompt")
    ask = connect()
    await ask(schema=SCHEMA)
    assert ask.sent == {}


@pytest.mark.parametrize(
    "unrelated",
    [
        error(400, "messages must alternate"),
        error(400, "We could not parse the JSON body"),
        error(400, "seed-1.6 is not a valid model"),
        error(400, "a temperature reading is too long", param="messages"),
        error(429, "too many requests with response_format"),
        error(502, "unknown error: unexpected end of stream"),
    ],
)
async def test_other_errors_change_nothing(connect, server, unrelated):
    ask, options = connect("seed-1.6"), {"schema": SCHEMA, "seed": 1, "temperature": 1.0, "stream": True}
    assert (await ask(unrelated, **options)).fault.kind != "adjusted"
    await ask(**options)
    assert server.requests[0].body == server.requests[1].body


async def test_a_rejected_limit_is_renamed_and_never_dropped(ask):
    rejection = error(
        400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens' instead", param="max_tokens"
    )
    assert (await ask(rejection, max_tokens=500)).fault.kind == "adjusted"
    await ask(max_tokens=500)
    assert ask.sent == {"max_completion_tokens": 500}
    assert (
        await ask(error(400, "no", param="max_completion_tokens"), max_tokens=500)
    ).fault.kind == "rejected"
    await ask(max_tokens=500)
    assert ask.sent == {"max_tokens": 500}


@pytest.mark.parametrize(
    ("message", "least", "most"),
    [
        ("max_tokens is too large: 16384. This model supports at most 4096 completion tokens", 4096, 4096),
        ("max_tokens: 16384 > 8192, the maximum for claude-3-5-haiku-20241022", 8192, 8192),
        (
            "maximum context length is 8192 tokens; you asked for (900 in the messages, 16384 in the",
            6000,
            7292,
        ),
        ("maximum context length is 17000 tokens; 16384 output and at least 617 input tokens", 15000, 16000),
        ("max_tokens=16384 cannot be greater than max_model_len=8192", 6000, 7292),
    ],
)
async def test_a_limit_that_is_too_high_is_lowered(ask, message, least, most):
    options = {"max_tokens": 16384, "prompt": "word " * 700}
    assert (await ask(error(400, message), **options)).fault.kind == "adjusted"
    assert (await ask(error(400, message), **options)).fault.kind != "adjusted"
    assert least <= ask.sent["max_tokens"] <= most


async def test_credit_held_for_an_unlimited_reply(connect):
    ask = connect("openrouter")
    short = error(402, "Needs more credits, or fewer max_tokens: up to 65536, but can only afford 9000.")
    assert (await ask(short)).fault.kind == "adjusted"
    assert (await ask(short)).fault.kind == "credit"
    assert ask.sent["max_tokens"] == 4500
    spent = error(402, "Needs more credits, or fewer max_tokens: up to 65536, but can only afford 12.")
    assert (await connect("openrouter")(spent)).fault.kind == "credit"


async def test_a_model_that_cannot_stream_still_shows_its_text(ask):
    await ask(error(400, "Verify your organization first", param="stream"), stream=True)
    await ask("All at once.", stream=True)
    assert (ask.sent, ask.pieces) == ({}, ["All at once."])


async def test_a_model_without_a_system_role(ask, server):
    await ask(error(400, "System role not supported"))
    await ask()
    assert server.requests[1].body["messages"] == [{"role": "user", "content": "Be exact.\n\nWrite."}]
