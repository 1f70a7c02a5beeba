import asyncio
from types import SimpleNamespace

import openai
import pytest

from redraft.core.calls import Message, Request
from redraft.models.resolve import resolve_models
from tests.support.loopback import Response, chunk, error

KEY = "client-5ecret-key"


def plain(kind):
    return lambda url: kind(base_url=url, api_key=KEY)


def azure(kind):
    return lambda url: kind(azure_endpoint=url.removesuffix("/v1"), api_key=KEY, api_version="2026-01-01")


def traced(kind):
    def build(url):
        return pytest.importorskip("langsmith.wrappers").wrap_openai(plain(kind)(url))

    return build


def proxied(url):
    """As a wrapper library would: its own object, which reads the stream itself."""
    inner = plain(openai.OpenAI)(url)

    def create(**body):
        result = inner.with_options(max_retries=0).chat.completions.create(**body)
        return (piece for piece in result) if body.get("stream") else result

    completions = SimpleNamespace(create=create)
    return SimpleNamespace(chat=SimpleNamespace(completions=completions), api_key=KEY, base_url=url)


CLIENTS = {
    "sync": plain(openai.OpenAI),
    "async": plain(openai.AsyncOpenAI),
    "azure": azure(openai.AzureOpenAI),
    "async azure": azure(openai.AsyncAzureOpenAI),
    "traced": traced(openai.OpenAI),
    "async traced": traced(openai.AsyncOpenAI),
    "proxied": proxied,
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_client_makes_one_request_a_call_and_is_left_as_it_was(connect, server, kind, stream):
    client = CLIENTS[kind](server.url)
    ask = connect("org/model", client=client)
    reply = await ask("A reply in several pieces.", stream=stream)
    assert (reply.text, reply.usage.output_tokens) == ("A reply in several pieces.", server.output_tokens)
    assert "".join(ask.pieces) == (reply.text if stream else "")
    failures = {
        "rate_limit": error(429, f"busy for {KEY}"),
        "credit": Response(events=[chunk("So"), {"error": {"code": 402}}])
        if stream
        else error(200, "", code=402),
        "unavailable": Response("Cut short.", ending="drop"),
    }
    for expected, response in failures.items():
        reply = await ask(response, stream=stream)
        assert (reply.fault.kind, KEY in repr(reply)) == (expected, False)
    await ask.model.close()
    assert len(server.requests) == 4
    if kind != "proxied":
        assert (client.max_retries, client.is_closed()) == (2, False)


async def test_a_forwarding_proxy_has_its_retries_off_and_its_other_keys_hidden(connect, server):
    class Proxy:
        def __getattr__(self, name):
            return getattr(inner, name)

    inner = openai.AzureOpenAI(
        azure_endpoint=server.url.removesuffix("/v1"),
        azure_ad_token="ad-5ecret",
        api_version="2026-01-01",
        default_headers={"X-Gateway-Key": "gateway-5ecret"},
    )
    reply = await connect(client=Proxy())(error(429, "busy for ad-5ecret and gateway-5ecret"))
    assert (len(server.requests), inner.max_retries, "5ecret" in repr(reply)) == (1, 2, False)


async def test_a_patched_create_sees_the_call(connect, server):
    client, seen = plain(openai.OpenAI)(server.url), []
    create = client.chat.completions.create
    client.chat.completions.create = lambda **body: seen.append(body["model"]) or create(**body)
    await connect(client=client)()
    assert seen == ["any-model"]


def test_an_async_client_outlives_an_event_loop(server):
    model = resolve_models({"writer": "m"}, client=plain(openai.AsyncOpenAI)(server.url))["writer"]
    request = Request("draft", (Message(role="user", content="Write."),))
    assert [asyncio.run(model.complete(request, None)).fault for _ in range(3)] == [None] * 3


async def test_a_clients_key_with_a_line_end_is_not_shown(connect, server):
    reply = await connect(client=openai.OpenAI(base_url=server.url, api_key=KEY + "\r"))()
    assert reply.fault.kind == "auth"
    assert "5ecret" not in repr(reply)
