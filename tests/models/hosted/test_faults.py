import socket
import time
from email.utils import formatdate

import pytest

from redraft.core.errors import UsageError
from tests.support.loopback import Loopback, Response, error


def raw(status, body):
    return Response(status=status, body=body)


def google(status, name, message, **more):
    return raw(status, [{"error": {"code": status, "status": name, "message": message, **more}}])


@pytest.mark.parametrize(("stream", "earlier"), [(False, 0), (True, 0), (False, 1)])
@pytest.mark.parametrize(
    ("response", "kind", "shown"),
    [
        (error(401, "no such key"), "auth", "REDRAFT_API_KEY"),
        (error(403, "not for you"), "auth", "not for you"),
        (google(400, "INVALID_ARGUMENT", "API key not valid"), "auth", "not valid"),
        (raw(402, {"detail": "budget spent"}), "credit", "budget spent"),
        (error(200, "top up", code=402), "credit", "billing"),
        (error(429, "empty", type="insufficient_quota", code="other"), "credit", "billing"),
        (error(429, "empty", code="credit_balance_exhausted"), "credit", "empty"),
        (error(429, "empty", code="project_spend_limit_exceeded"), "credit", "empty"),
        (error(429, "empty", type="billing_not_active"), "credit", "empty"),
        (error(400, "Your credit balance is too low"), "credit", "too low"),
        (error(429, "slow down"), "rate_limit", "slow down"),
        (google(429, "RESOURCE_EXHAUSTED", "Over quota; check billing"), "rate_limit", "Over quota"),
        (error(200, "busy", code=429, metadata={"raw": "no free worker"}), "rate_limit", "no free worker"),
        (error(200, "busy", code="rate_limit_exceeded"), "rate_limit", "busy"),
        (error(403, "no", metadata={"flagged_input": "..."}), "refused", "Reword"),
        (error(400, "no", code="content_filter"), "refused", "Reword"),
        (raw(404, {"detail": "no such model"}), "rejected", "any-model"),
        (raw(400, {"object": "error", "message": "bad roles", "code": 400}), "rejected", "bad roles"),
        (Response(status=307, headers={"Location": "/v2"}, body=""), "rejected", "redirects"),
        (error(503, "gone", availability={"retryable": False}), "rejected", "gone"),
        (error(404, "warming", availability={"retryable": True}), "unavailable", "warming"),
        (error(500, "gone", {"x-should-retry": "false"}), "rejected", "gone"),
        (error(408, "slow"), "unavailable", "408"),
        (error(529, "over\x1b[2J\nloaded"), "unavailable", "loaded"),
        (raw(502, "<html><title>Bad gateway</title><p>...</html>"), "unavailable", "502: Bad gateway)"),
        (raw(500, {"error": "runner died"}), "unavailable", "runner died"),
        (raw(503, b"\xff\x00"), "unavailable", "503"),
        (raw(504, ""), "unavailable", "504"),
    ],
)
async def test_errors_of_every_shape(ask, server, response, kind, shown, stream, earlier):
    for _ in range(earlier):
        await ask("Fine.")
    reply = await ask(response, stream=stream)
    assert reply.fault.kind == kind
    assert shown in reply.fault.message
    assert reply.fault.message.isprintable()
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost) == (0, 0, None)
    assert len(server.requests) == 1 + earlier


@pytest.mark.parametrize("name", ["openai:m", "any-model"])
async def test_calls_share_a_connection_and_its_cookies(connect, server, name):
    ask = connect(name) if ":" in name else connect(base_url=f"{server.url}?api-version=1")
    await ask("One.")
    await ask(Response("Two.", headers={"Set-Cookie": "node=7"}))
    reply = await ask("Three.", prompt="A longer one, in Ελληνικά.")
    first, second, third = server.requests
    assert first == second
    assert (third.path, third.headers["cookie"], reply.text) == (first.path, "node=7", "Three.")
    assert "Ελληνικά" in third.prompt
    assert server.connections == 1


async def test_a_service_that_goes_away_after_a_reply(connect):
    with Loopback() as server:
        ask = connect(base_url=server.url)
        assert (await ask()).fault is None
    faults = [(await ask()).fault for _ in range(2)]
    assert [fault.kind for fault in faults] == ["unavailable"] * 2
    assert "Cannot connect" in faults[1].message


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "body",
    ["", " \n", "<html><h1>Sign in</h1>", "null", "[]", '{"choices": [', "[" * 100_000, {"choices": None}],
    ids=lambda body: str(body)[:20],
)
async def test_a_success_that_is_no_completion(ask, body, stream):
    reply = await ask(raw(200, body), stream=stream)
    assert (reply.fault.kind, reply.usage) == ("unavailable", None)


@pytest.mark.parametrize(
    ("response", "window"),
    [
        (error(400, "too much", code="context_length_exceeded"), None),
        (error(400, "This model's maximum context length is 8,192 tokens."), 8192),
        (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), 200_000),
        (error(400, "too much", type="exceed_context_size_error", n_ctx=2048, n_prompt_tokens=3000), 2048),
        (google(400, "X", "The input token count (99999) exceeds the tokens allowed (32768)."), 32768),
        (error(400, "maximum context length is 4096 tokens (5000 in the messages, 900 in the reply)"), 4096),
        (raw(413, ""), None),
    ],
)
async def test_an_overflow_names_the_window(ask, response, window):
    fault = (await ask(response, max_tokens=900)).fault
    assert (fault.kind, fault.window, ask.model.window) == ("overflow", window, window)


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (error(429, "", {"Retry-After": "7"}), 7),
        (error(503, "", {"Retry-After": "0"}), 0),
        (error(429, "", {"Retry-After": "7", "retry-after-ms": "250"}), 0.25),
        (error(429, "", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        (error(429, "", {"Retry-After": "-1"}), None),
        (error(429, "", {"Retry-After": "inf"}), None),
        (google(429, "RESOURCE_EXHAUSTED", "", details=[{}, {"retryDelay": "12.5s"}]), 12.5),
    ],
)
async def test_retry_after(ask, response, seconds):
    assert (await ask(response)).fault.retry_after == seconds


async def test_a_long_wait_is_named(ask):
    assert "3,600 s" in (await ask(error(429, "", {"Retry-After": "3600"}))).fault.message


async def test_retry_after_as_a_date(ask):
    later = formatdate(time.time() + 3600, usegmt=True)
    assert 3000 < (await ask(error(429, "", {"Retry-After": later}))).fault.retry_after <= 3600


@pytest.mark.parametrize(
    "ending",
    [{"finish_reason": "error"}, {"finish_reason": "stop", "error": {"code": 502, "message": "lost"}}],
)
async def test_a_failed_choice_keeps_its_text_and_its_bill(ask, ending):
    usage = {"prompt_tokens": 9, "completion_tokens": 4, "cost": 0.01}
    reply = await ask(raw(200, {"choices": [{"message": {"content": "{}"}, **ending}], "usage": usage}))
    assert (reply.fault.kind, reply.text) == ("unavailable", "{}")
    assert (reply.usage.output_tokens, reply.usage.cost) == (4, 0.01)


async def test_a_missing_model_on_ollama_and_a_retired_one_on_nebius(connect):
    assert "ollama pull tiny" in (await connect("ollama:tiny")(error(404, "not found"))).fault.message
    assert "nebius:Qwen/" in (await connect("nebius:old/model")(error(404, "not found"))).fault.message


async def test_no_server_costs_nothing(connect):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        reply = await connect(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")()
    assert (reply.fault.kind, reply.usage.input_tokens) == ("unavailable", 0)
    assert "server is running" in reply.fault.message


@pytest.mark.parametrize("ending", ["drop", "close", "stall", "keep-alive"])
async def test_half_a_body_has_an_unknown_cost(connect, monkeypatch, ending):
    monkeypatch.setenv("REDRAFT_TIMEOUT_SECONDS", "0.3" if ending in ("stall", "keep-alive") else "60")
    reply = await connect()(Response("Never all there.", ending=ending))
    assert (reply.fault.kind, reply.usage) == ("unavailable", None)


async def test_missing_certificates_are_named_before_any_request(connect, server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(UsageError, match="SSL_CERT_FILE"):
        await connect(base_url=server.url.replace("http:", "https:"))()
    assert (await connect()()).fault is None


async def test_a_proxy_carries_the_calls_to_any_other_host(connect, server, monkeypatch):
    elsewhere = server.url.replace("127.0.0.1", "localhost.")
    with Loopback() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1").replace("//", "//user:secret@"))
        monkeypatch.setenv("no_proxy", "")
        assert (await connect(base_url=elsewhere)()).fault is None
    [request] = proxy.requests
    assert (request.path, server.requests) == (f"{elsewhere}/chat/completions", [])
    assert request.headers["proxy-authorization"] == "Basic dXNlcjpzZWNyZXQ="
    monkeypatch.setenv("http_proxy", proxy.url.replace("http:", "socks5:"))
    with pytest.raises(UsageError, match="SOCKS"):
        await connect(base_url=elsewhere)()


async def test_a_proxy_is_not_used_for_this_machine(connect, monkeypatch):
    with Loopback() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert ((await connect()()).fault, proxy.requests) == (None, [])
