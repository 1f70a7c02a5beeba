"""Server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from starlette.responses import StreamingResponse

from redraft.frontends.server import limits
from redraft.frontends.server.error_responses import api_error_for


def event(data: object) -> str:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n"


async def keep_alive(until: "asyncio.Future[Any]") -> AsyncIterator[str]:
    """Yields comments until the future is done. Clients skip them, and do not time out."""
    while not (await asyncio.wait([until], timeout=limits.KEEP_ALIVE_SECONDS))[0]:
        yield ": keep-alive\n\n"


def stream_of(events: AsyncIterator[str]) -> StreamingResponse:
    """Returns a response of these events. A failure is its last event, since the status has been sent."""

    async def to_the_end() -> AsyncIterator[str]:
        try:
            async for item in events:
                yield item
        except Exception as error:
            yield event(api_error_for(error).body)

    return StreamingResponse(to_the_end(), media_type="text/event-stream")
