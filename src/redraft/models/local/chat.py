"""One request to a loaded engine. Text is always streamed, since hanging up is how to stop it."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx2

from redraft.core.calls import Fault, Finish, Reply, Request, Usage
from redraft.models.local.bans import banned_tokens
from redraft.models.local.endings import end_of_code_reply, is_stuck
from redraft.models.local.engine import EngineAddress, stopped_message
from redraft.models.local.grammar import bounded_schema, grammar_for
from redraft.models.local.odds import ONE_TOKEN, odds_of

TEMPERATURE = 0.2
FRESH_TEMPERATURE = 0.8
# It stops a prose draft from looping, which a higher temperature does not. But it steers a model away from
# words that it has to repeat, so code, revisions and drafts with required words go without.
_AGAINST_LOOPS = {"repeat_penalty": 1.1, "repeat_last_n": 128}
NO_USAGE = Usage(input_tokens=0, output_tokens=0, cost=0.0)


async def chat(endpoint: EngineAddress, request: Request, on_text: Callable[[str], None] | None) -> Reply:
    """Sends one request to the engine, and returns its reply or its fault."""
    body = request_body(request)
    stream = _StreamedReply(on_text)
    try:
        async with endpoint.client() as client:
            if request.avoid:
                body["logit_bias"] = [[token, False] for token in await banned_tokens(client, request.avoid)]
            async with client.stream("POST", "/v1/chat/completions", content=_encoded(body)) as response:
                if response.is_error:
                    error = json.loads(await response.aread())["error"]
                    return Reply(fault=_fault(error, endpoint.window), usage=NO_USAGE, raw={"error": error})
                if request.choices:
                    return _choice(json.loads((await response.aread()).decode(errors="replace")), request)
                return await _read(response, stream, endpoint.window, request)
    except httpx2.HTTPError as error:
        return stream.reply(Fault(kind="unavailable", message=stopped_message(error)))


def request_body(request: Request) -> dict[str, Any]:
    """Returns the JSON that asks llama.cpp's server for this request, with its sampling and grammar."""
    limit = request.max_tokens or request.expected_tokens
    usual = FRESH_TEMPERATURE if request.fresh else TEMPERATURE
    thinks = request.reasoning_effort not in (None, "none") and not request.choices
    body: dict[str, Any] = {
        "messages": [message.model_dump() for message in request.messages],
        "max_tokens": limit,
        "temperature": usual if request.temperature is None else request.temperature,
        "stream": True,
        "cache_prompt": True,
        # Puts the token counts in every chunk, so they are known for a reply that is cut short.
        "timings_per_token": True,
        # Thinking would use up a limit that was meant for the answer.
        "chat_template_kwargs": {"enable_thinking": thinks},
    }
    if request.own_words:
        body |= _AGAINST_LOOPS
    if request.seed is not None:
        body["seed"] = request.seed % (2**32 - 1)  # llama.cpp's seeds are 32 bits, and the last is "random".
    if request.schema:
        room = min(limit, request.expected_tokens)
        body["grammar"] = grammar_for(
            request.schema if request.users_schema else bounded_schema(request.schema, room)
        )
    return body | ONE_TOKEN if request.choices else body


def _encoded(body: dict[str, Any]) -> bytes:
    # A lone surrogate, from a badly encoded argument, is not valid in llama.cpp's JSON.
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


class _StreamedReply:
    """Gathers the chunks of a reply as they come."""

    def __init__(self, on_text: Callable[[str], None] | None) -> None:
        self.text = ""
        self.finish: Finish | None = None
        self._timings: dict[str, Any] = {}
        self._on_text = on_text

    def add(self, chunk: dict[str, Any]) -> None:
        """Takes a chunk's text, finish reason and timings."""
        self._timings = chunk.get("timings", self._timings)
        for choice in chunk.get("choices", ()):
            if reason := choice.get("finish_reason"):
                self.finish = "length" if reason == "length" else "stop"
            if piece := choice["delta"].get("content"):
                self.text += piece
                if self._on_text:
                    self._on_text(piece)

    def reply(self, fault: Fault | None = None) -> Reply:
        usage = Usage(cost=0.0)
        if timings := self._timings:
            usage = Usage(
                input_tokens=timings["prompt_n"] + timings["cache_n"],
                cached_tokens=timings["cache_n"],
                output_tokens=timings["predicted_n"],
                cost=0.0,
            )
        choice = {"message": {"role": "assistant", "content": self.text}, "finish_reason": self.finish}
        raw = {"choices": [choice], "timings": timings}
        return Reply(self.text, self.finish or "stop", usage, fault, raw)


def _choice(answer: dict[str, Any], request: Request) -> Reply:
    """Makes a reply of a one-token answer: the likeliest of the request's choices, with the odds of each."""
    first = (answer["choices"][0].get("logprobs") or {}).get("content") or [{}]
    odds = odds_of(request.choices, first[0].get("top_logprobs", ()))
    stream = _StreamedReply(None)
    stream.add({"timings": answer["timings"]})
    if not odds:
        wanted = " or ".join(request.choices)
        return stream.reply(Fault(kind="unreadable", message=f"It did not begin with {wanted}."))
    stream.text, stream.finish = max(odds, key=odds.__getitem__), "stop"
    return replace(stream.reply(), odds=odds)


async def _read(response: httpx2.Response, stream: _StreamedReply, window: int, request: Request) -> Reply:
    """Reads a streamed reply, and hangs up early if the code is complete or the model is looping."""
    pending = b""
    # Split as bytes: `aiter_lines` also breaks at U+2028, which JSON leaves bare inside a string.
    async for received in response.aiter_bytes():
        *lines, pending = (pending + received).split(b"\n")
        for line in lines:
            if not line.startswith(b"data: {"):
                continue
            chunk = json.loads(line.removeprefix(b"data: ").decode(errors="replace"))
            if "error" in chunk:
                return stream.reply(_fault(chunk["error"], window))
            stream.add(chunk)
            if request.code and (end := end_of_code_reply(stream.text)):
                stream.text, stream.finish = stream.text[:end], "stop"
                return stream.reply()
            if not request.schema and stream.finish is None and is_stuck(stream.text):
                stream.finish = "length"
                return stream.reply()
    if stream.finish is None:
        raise httpx2.ReadError("the stream ended early")
    return stream.reply()


def _fault(error: dict[str, Any], window: int) -> Fault:
    """Makes a fault of llama.cpp's error: an overflow of the window, or else a rejection."""
    if error.get("type") == "exceed_context_size_error":
        message = (
            f"The prompt is {error['n_prompt_tokens']:,} tokens, and the embedded model's window is "
            f"{window:,}. Shorten the input, or raise REDRAFT_CONTEXT_TOKENS if the model allows more."
        )
        return Fault(kind="overflow", message=message, window=window)
    why = " ".join(str(error.get("message")).split())[:200]
    return Fault(kind="rejected", message=f"llama.cpp failed on the request ({why}). Try another model.")
