"""The OpenAI-compatible routes. They are public, and stay as they are."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from redraft.brief.rules.formats import load_json
from redraft.core.calls import Usage
from redraft.core.record import Run, warn
from redraft.frontends.server.chat_request import MODELS, ChatRequest, read_chat, recipe_of
from redraft.frontends.server.events import event, keep_alive, stream_of
from redraft.frontends.server.service import RunJob, Service, stopping
from redraft.loop.actions import ACTIONS

# The client has the task already, and is sent no text but the version that was kept.
_NOT_IN_THE_RECEIPT: dict[str, Any] = {
    **dict.fromkeys(("task", "settings", "progress"), True),
    "versions": {"__all__": {"text"}},
    "calls": {"__all__": {"messages", "reply", "raw"}},
}


def routes(service: Service) -> APIRouter:
    """Returns the OpenAI-compatible routes: the list of models, and chat completions."""
    router, started = APIRouter(prefix="/v1"), int(time.time())

    def describe(model: str) -> dict[str, Any]:
        return {"id": model, "object": "model", "created": started, "owned_by": "redraft"}

    @router.get("/models")
    async def models() -> Response:
        return JSONResponse({"object": "list", "data": list(map(describe, MODELS))})

    @router.get("/models/{name:path}")
    async def model(name: str) -> Response:
        recipe_of(name)
        return JSONResponse(describe(name))

    @router.post("/chat/completions")
    async def complete(request: Request) -> Response:
        chat, asked = await asyncio.to_thread(read_chat, await request.body())
        job = await service.start(asked)
        assert job.run is not None
        head = {"id": f"chatcmpl-{job.run.id}", "created": int(time.time()), "model": chat.model}
        if chat.stream:
            return stream_of(_chunks(job, chat, head))
        run, content, finish_reason = await _answered(job, chat)
        message = {"role": "assistant", "content": content, "refusal": None}
        rest = {"usage": _usage(run.usage), "redraft": _receipt(run)}
        choices = _choices(finish_reason, message=message)
        return JSONResponse({**head, "object": "chat.completion", "choices": choices, **rest})

    return router


async def _chunks(job: RunJob, chat: ChatRequest, head: dict[str, Any]) -> AsyncIterator[str]:
    """Yields a streamed completion: keep-alives while the run goes on, then its text and its receipt."""

    def chunk(choices: list[dict[str, Any]], **rest: Any) -> str:
        return event({**head, "object": "chat.completion.chunk", "choices": choices, **rest})

    yield chunk(_choices(delta={"role": "assistant", "content": ""}))
    async for comment in keep_alive(job.task):
        yield comment
    run, content, finish_reason = await _answered(job, chat)
    yield chunk(_choices(delta={"content": content}))
    yield chunk(_choices(finish_reason, delta={}), redraft=_receipt(run))
    if chat.stream_options.include_usage:
        yield chunk([], usage=_usage(run.usage))
    yield "data: [DONE]\n\n"


async def _answered(job: RunJob, chat: ChatRequest) -> tuple[Run, str, str]:
    """Waits for the run, and returns its record, the message and the finish reason."""
    run = await job.result()
    if not run.versions:
        raise stopping()
    whole = _content(run, chat)
    if (content := chat.before_stop(whole)) == whole:
        return run, whole, _finish_reason(run)
    return (
        warn(run, "The message was cut at a stop sequence. The checks saw the whole text."),
        content,
        "stop",
    )


def _choices(finish_reason: str | None = None, **content: Any) -> list[dict[str, Any]]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


def _content(run: Run, chat: ChatRequest) -> str:
    """Returns the run's text for the message, without its code fence if JSON was asked for."""
    # The rule accepts JSON in a code fence, which the client's parser would not.
    if chat.response_format.type != "text" and run.text.lstrip().startswith(("`", "~")):
        with suppress(ValueError):
            return json.dumps(load_json(run.text))
    return run.text


def _finish_reason(run: Run) -> str:
    wrote = [call for call in run.calls if call.version == run.best and ACTIONS[call.step].writes]
    return "length" if wrote and wrote[-1].finish == "length" else "stop"


def _usage(usage: Usage) -> dict[str, Any] | None:
    """Returns a run's token counts in OpenAI's shape, or None if they are unknown."""
    if usage.input_tokens is None or usage.output_tokens is None:
        return None
    counts: dict[str, Any] = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
    if usage.cached_tokens is not None:
        counts["prompt_tokens_details"] = {"cached_tokens": usage.cached_tokens}
    if usage.reasoning_tokens is not None:
        counts["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning_tokens}
    return counts


def _receipt(run: Run) -> dict[str, Any]:
    return run.model_dump(mode="json", exclude=_NOT_IN_THE_RECEIPT)
