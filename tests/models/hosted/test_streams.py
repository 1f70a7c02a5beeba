import asyncio
import json
import random

import pytest

from redraft.core.calls import Message, Request
from redraft.models import hosted
from redraft.models.body import Body
from redraft.models.resolve import resolve_models
from tests.support.loopback import Response, chunk

USAGE = {"prompt_tokens": 12, "completion_tokens": 2}
WHOLE = {"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}], "usage": USAGE}
REQUEST = Request("draft", (Message(role="user", content="Write."),))


@pytest.mark.parametrize(
    "response",
    [
        Response(events=[chunk("Do"), chunk("ne.", "stop"), {"choices": [], "usage": USAGE}]),
        Response(events=[{"choices": []}, b": busy\n\n", "", chunk("Done.", "stop", usage=USAGE), chunk()]),
        Response(events=[chunk("Do", usage=USAGE | {"completion_tokens": 1}), chunk("ne.", usage=USAGE)]),
        Response(events=[chunk("Done.", "stop", usage=USAGE)], ending="close"),
        Response(events=[chunk("Done.", "stop", usage=USAGE)], ending="drop"),
        Response(events=[chunk("Done.", "stop", usage=USAGE), "[DONE]"], ending="stall"),
        Response(events=[chunk("Done.", "stop"), {"choices": None, "usage": USAGE}, {"usage": None}]),
        Response(events=[b": busy\n\n", json.dumps(WHOLE).encode()], ending="close"),
        Response(body=WHOLE),
        Response(body=WHOLE | {"error": {"code": 0, "message": None}}),
        Response(body=b"\n \n" + json.dumps(WHOLE, indent=1).encode()),
    ],
)
@pytest.mark.parametrize("stream", [True, False])
async def test_complete_replies_however_they_come(ask, response, stream):
    reply = await ask(response, stream=stream)
    assert (reply.text, reply.finish, reply.fault) == ("Done.", "stop", None)
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.partial) == (12, 2, False)
    assert reply.raw["choices"][0]["message"]["content"] == "Done."
    assert "".join(ask.pieces) == ("Done." if stream else "")


@pytest.mark.parametrize(
    ("events", "ending", "kind"),
    [
        ([], "close", "unavailable"),
        ([], "drop", "unavailable"),
        ([{"error": {"code": 429, "message": "busy"}}], "done", "rate_limit"),
        ([{"error": {"code": 402}, **chunk(finish="error")}], "close", "credit"),
        ([b'event: error\ndata: {"type": "overloaded_error"}\n\n'], "done", "unavailable"),
        ([b"error: out of memory\n\n"], "done", "unavailable"),
        (['{"choices": [{"del', chunk(finish="stop")], "done", "unavailable"),
        ([chunk(finish="abort")], "done", "unavailable"),
    ],
)
async def test_a_broken_stream_is_a_fault_with_its_text(ask, events, ending, kind):
    reply = await ask(Response(events=[chunk("Three reasons"), *events], ending=ending), stream=True)
    assert (reply.fault.kind, reply.text, reply.usage) == (kind, "Three reasons", None)


@pytest.mark.parametrize("last", [[], [{"error": {"message": "lost"}}]])
async def test_the_running_total_of_a_broken_stream_is_a_lower_bound(ask, last):
    reply = await ask(Response(events=[chunk("Three", usage=USAGE), *last], ending="drop"), stream=True)
    assert (reply.usage.output_tokens, reply.usage.partial) == (2, True)


async def test_a_server_that_never_marks_the_end_can_be_trusted(connect, monkeypatch):
    unmarked = Response("Done.", ending="close")
    assert "REDRAFT_TRUST_STREAM_END" in (await connect()(unmarked, stream=True)).fault.message
    monkeypatch.setenv("REDRAFT_TRUST_STREAM_END", "1")
    assert (await connect()(unmarked, stream=True)).fault is None
    assert (await connect()(Response("Do", ending="drop"), stream=True)).fault.kind == "unavailable"


@pytest.mark.parametrize(
    "response",
    [
        Response("Three", ending="stall"),
        Response("Three", ending="keep-alive"),
        Response("", ending="keep-alive"),
        Response(events=[chunk("Three"), *[chunk("")] * 10_000], gap=0.01),
    ],
)
async def test_a_stall_is_noticed(connect, monkeypatch, response):
    monkeypatch.setenv("REDRAFT_STALL_SECONDS", "0.1")
    reply = await connect()(response, stream=True)
    assert reply.fault.kind == "unavailable"
    assert "REDRAFT_STALL_SECONDS" in reply.fault.message


def test_reasoning_is_progress_but_not_text():
    pieces = []
    body = Body(pieces.append)
    body.feed({"choices": [{"delta": {"reasoning_content": "Hm."}}]})
    assert (body.progress, pieces) == (1, [])
    assert body.end()["choices"][0]["message"]["reasoning_content"] == "Hm."


async def test_an_endless_reply_is_cut(ask, monkeypatch):
    monkeypatch.setattr(hosted, "MAX_BYTES", 1000)
    assert (await ask(Response("word " * 1000, ending="stall"), stream=True)).fault.kind == "unavailable"


async def test_a_character_split_between_events(ask):
    reply = await ask(Response(events=[chunk("A \ud83d"), chunk("\udc1d", "stop")]), stream=True)
    assert reply.text == "".join(ask.pieces) == "A 🐝"


@pytest.mark.parametrize("seed", range(40))
def test_events_read_the_same_wherever_the_bytes_are_cut(seed):
    rng = random.Random(seed)
    words = rng.choices(["bee", " 蜜蜂", "\n\n", "data: [DONE]", "\u2028", "🐝"], k=12)
    lines = []
    for word in words:
        data = json.dumps(chunk(word), ensure_ascii=False, indent=rng.choice([None, 1]))
        lines += [rng.choice(["data: ", "data:"]) + line for line in data.split("\n")]
        lines += rng.choice([[""], ["", ": ping", ""], ["id: 1", ""]])
    wire = (
        rng.choice(["\n", "\r\n", "\r"])
        .join([*lines, "data: [DONE]"])
        .encode(rng.choice(["utf-8", "utf-8-sig"]))
    )
    pieces = []
    body = Body(pieces.append)
    while wire:
        size = rng.choice([1, 2, 7, 300])
        body.feed(wire[:size])
        wire = wire[size:]
    assert body.end()["choices"][0]["message"]["content"] == "".join(pieces) == "".join(words)
    assert (body.done, body.garbled) == (True, False)


async def test_a_failing_listener_does_not_lose_the_reply(ask, server):
    def closed_pipe(_):
        raise BrokenPipeError("closed")

    server.script.append("The whole reply, in several pieces.")
    reply = await ask.model.complete(REQUEST, closed_pipe)
    assert (reply.text, reply.fault, len(reply.warnings)) == ("The whole reply, in several pieces.", None, 1)


async def test_a_cancelled_call_leaves_the_model_usable(ask, server):
    server.script.append(Response("Three", ending="stall"))
    started = asyncio.Event()
    call = asyncio.create_task(ask.model.complete(REQUEST, lambda _: started.set()))
    await started.wait()
    await ask.model.close()
    assert not call.done()
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert (await ask("Next.")).text == "Next."


async def test_connections_are_reused(ask, server):
    for stream in (True, False, True, False):
        await ask(stream=stream)
    assert server.connections == 1


def test_a_model_serves_one_event_loop_after_another(server):
    model = resolve_models({"writer": "m"}, base_url=server.url)["writer"]

    async def use():
        await model.open()
        reply = await model.complete(REQUEST, None)
        await model.close()
        return reply.fault

    assert [asyncio.run(use()) for _ in range(3)] == [None] * 3
