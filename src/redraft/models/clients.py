"""Sends requests through a user's own SDK client: sync or async, plain, Azure or wrapped."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, aclosing, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

from redraft.core.errors import UsageError
from redraft.files.secrets.masking import remember
from redraft.models.providers import Endpoint, url_endpoint
from redraft.models.sanitize import guard_logs
from redraft.models.transport import Receiver


class ClientTransport:
    """This is the user's own client. Calls go through its `create`, which is where tracing wrappers sit."""

    def __init__(self, client: Any) -> None:
        completions = getattr(getattr(client, "chat", None), "completions", None)
        if not callable(getattr(completions, "create", None)):
            raise UsageError(
                f"client is a {type(client).__name__}, which has no chat.completions.create. "
                "Pass an openai.OpenAI or openai.AsyncOpenAI."
            )
        self._client = client
        is_patched = "create" in getattr(completions, "__dict__", ())
        self._is_wrapped = is_patched or not type(client).__module__.startswith("openai.")
        url = str(getattr(client, "base_url", ""))
        key_name = "the client's api_key"
        self.endpoint = (
            url_endpoint(url, "the client's base_url", key_name=key_name)
            if url.startswith("http")
            else Endpoint(f"client://{type(client).__name__}", key_name=key_name)
        )
        _remember_keys(client)

    def open(self) -> None:
        guard_logs()

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        """Makes the request through the user's client with its retries off, and passes on the result."""
        from openai import AsyncOpenAI

        # A copy would lose a wrapper that was patched onto the original.
        client = self._client if self._is_wrapped else self._client.with_options(max_retries=0)
        retries: AbstractContextManager[None] = _retries_off(client) if self._is_wrapped else nullcontext()
        create = partial(client.chat.completions.create, **body)
        try:
            with retries:
                if isinstance(client, AsyncOpenAI):
                    # A kept connection would belong to this event loop, and break the client's next use.
                    result = create(extra_headers={"Connection": "close"})
                else:
                    result = await _in_thread(create)
                if inspect.isawaitable(result):
                    result = await result
            await _pass_on_result(result, receive)
        finally:
            # A client that fetches its key on demand has one only now.
            _remember_keys(client)

    async def close(self) -> None:
        """Does nothing, since the client is the user's to close."""


def _remember_keys(client: Any) -> None:
    """Has the keys in a user's client, its headers and its query masked from now on."""
    values = [getattr(client, "api_key", None)]
    for options in (
        getattr(client, name, None) for name in ("auth_headers", "default_headers", "default_query")
    ):
        if isinstance(options, dict):
            secret = ("key", "authorization", "token", "secret", "auth")
            values += [value for name, value in options.items() if name.lower().endswith(secret)]
    for value in values:
        if isinstance(value, str):
            remember(value.removeprefix("Bearer ").strip())


async def _pass_on_result(result: Any, receive: Receiver) -> None:
    """Gives `receive` what a client's `create` returned: a whole completion, or any kind of stream."""
    from openai import AsyncStream, Stream

    if type(result) is AsyncStream:
        async with aclosing(result.response) as response:
            async for data in response.aiter_bytes():
                receive(data)
    elif hasattr(result, "__aiter__") and inspect.iscoroutinefunction(getattr(result, "close", None)):
        async with result:
            async for chunk in result:
                receive(_as_data(chunk))
    elif hasattr(result, "__anext__"):
        async for chunk in result:
            receive(_as_data(chunk))
    elif hasattr(result, "__next__"):
        chunks = result.response.iter_bytes() if type(result) is Stream else result
        try:
            while (chunk := await _in_thread(partial(next, chunks, None))) is not None:
                receive(_as_data(chunk))
        finally:
            with suppress(Exception):
                result.close()
    else:
        receive(_as_data(result))


def _as_data(value: Any) -> bytes | dict[str, Any]:
    """Returns a chunk from a user's client as bytes or as JSON data."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json", exclude_unset=True, warnings=False)
    if isinstance(value, bytes | dict):
        return value
    return (value if isinstance(value, str) else json.dumps(value, default=_as_data)).encode(errors="replace")


async def _in_thread(function: Callable[[], Any]) -> Any:
    """Awaits a function on a new thread, which unlike an executor's limits no batch and
    holds up no Ctrl-C.
    """
    from concurrent.futures import Future
    from contextvars import copy_context

    future: Future[Any] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(future)


_borrow_lock = threading.Lock()
_borrowed: dict[int, tuple[int, int]] = {}
"""For each client whose retries are off, this has its own setting and the number of calls under way."""


@contextmanager
def _retries_off(client: Any) -> Iterator[None]:
    """Turns a client's own retries off while any call is under way, and then restores them."""
    # A proxy hands attribute reads on to the real client, but would keep a write to itself.
    client = getattr(getattr(client, "with_options", None), "__self__", client)
    if not isinstance(getattr(client, "max_retries", None), int):
        yield
        return
    with _borrow_lock:
        retries, calls = _borrowed.get(id(client), (client.max_retries, 0))
        _borrowed[id(client)] = (retries, calls + 1)
        client.max_retries = 0
    try:
        yield
    finally:
        with _borrow_lock:
            calls = _borrowed.pop(id(client))[1] - 1
            if calls:
                _borrowed[id(client)] = (retries, calls)
            else:
                client.max_retries = retries
