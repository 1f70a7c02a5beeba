"""Sends one request through the `openai` SDK and hands over whatever comes back, unread."""

import asyncio
import inspect
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Protocol

from redraft.core.errors import UsageError
from redraft.models.providers import Endpoint, url_endpoint
from redraft.models.redaction import guard_logs, remember

if TYPE_CHECKING:
    from ssl import SSLContext

    from openai import AsyncOpenAI

Receiver = Callable[[bytes | dict[str, Any]], None]
"""Takes the body as it arrives: bytes, or objects that a user's client has already parsed."""

_CONNECT_SECONDS = 10
# The HTTP pool walks all its connections on every request, so many small pools beat a large one.
_CALLS_PER_POOL = 8


class Transport(Protocol):
    def open(self) -> None: ...

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        """Raises the SDK's and the HTTP library's errors."""

    async def close(self) -> None: ...


class OwnTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._free: dict[asyncio.AbstractEventLoop, list[AsyncOpenAI]] = {}
        """A client is listed once for each further call that it has room for."""

    def open(self) -> None:
        import openai  # noqa: F401 (the slow import must not count against a request's time)

        guard_logs()

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        import httpx2
        from openai import omit

        free = self._free.setdefault(asyncio.get_running_loop(), [])
        if not free:
            free += [self._connect()] * _CALLS_PER_POOL
        client = free.pop()
        try:
            response = await client.post(
                "/chat/completions",
                cast_to=httpx2.Response,
                content=json.dumps(body).encode(),
                options={"headers": {"Authorization": self._endpoint.authorization or omit}},
                stream=True,
            )
            await _pass_on(response, receive)
        finally:
            free.append(client)

    async def close(self) -> None:
        free = self._free.pop(asyncio.get_running_loop(), [])
        for client in set(free):
            await client.close()

    def _connect(self) -> "AsyncOpenAI":
        import httpx2
        from openai import AsyncOpenAI

        endpoint = self._endpoint
        http = httpx2.AsyncClient(
            verify=_tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
            # A proxy cannot reach this machine's own ports.
            trust_env=not endpoint.is_loopback,
        )
        client = AsyncOpenAI(
            # Without a key of its own, the SDK would take OpenAI's from the environment.
            api_key="unused",
            base_url=endpoint.url,
            default_query=dict(endpoint.query),
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http,
        )
        if endpoint.provider is None or endpoint.provider.name != "openai":
            # These come from OPENAI_* variables, and the SDK has no switch to leave them unread.
            client.organization = client.project = None
            client._custom_headers = {}
        return client


class ClientTransport:
    """The user's own client. Calls go through its `create`, which is where tracing wrappers sit."""

    def __init__(self, client: Any) -> None:
        completions = getattr(getattr(client, "chat", None), "completions", None)
        if not callable(getattr(completions, "create", None)):
            raise UsageError(
                f"client is a {type(client).__name__}, which has no chat.completions.create. "
                "Pass an openai.OpenAI or openai.AsyncOpenAI."
            )
        self._client = client
        self._own_retries = "create" in getattr(completions, "__dict__", ()) or not hasattr(
            type(client), "with_options"
        )
        url = str(getattr(client, "base_url", ""))
        key_name = "the client's api_key"
        self.endpoint = (
            url_endpoint(url, "the client's base_url", key_name=key_name)
            if url.startswith("http")
            else Endpoint(f"client://{type(client).__name__}", key_name=key_name)
        )
        self._remember_keys()

    def open(self) -> None:
        guard_logs()

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        from openai import AsyncOpenAI

        # A copy would lose a wrapper that was patched onto the original.
        client = self._client if self._own_retries else self._client.with_options(max_retries=0)
        retries: AbstractContextManager[None] = _retries_off(client) if self._own_retries else nullcontext()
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
            self._remember_keys(client)

    async def close(self) -> None:
        """The client is the user's to close."""

    def _remember_keys(self, client: Any = None) -> None:
        client = client or self._client
        values = [getattr(client, name, None) for name in ("api_key", "_azure_ad_token")]
        for options in (getattr(client, name, None) for name in ("_custom_headers", "_custom_query")):
            if isinstance(options, dict):
                secret = ("key", "authorization", "token", "secret", "auth")
                values += [value for name, value in options.items() if name.lower().endswith(secret)]
        for value in values:
            if isinstance(value, str):
                remember(value.removeprefix("Bearer ").strip())


@cache
def _tls(*_certificates: str | None) -> "SSLContext":
    import httpx2

    return httpx2.create_ssl_context()


async def _pass_on(response: Any, receive: Receiver) -> None:
    try:
        async for data in response.aiter_bytes():
            receive(data)
    finally:
        await response.aclose()


async def _pass_on_result(result: Any, receive: Receiver) -> None:
    from openai import AsyncStream, Stream

    if type(result) is AsyncStream:
        await _pass_on(result.response, receive)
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
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json", exclude_unset=True, warnings=False)
    if isinstance(value, bytes | dict):
        return value
    return (value if isinstance(value, str) else json.dumps(value, default=_as_data)).encode(errors="replace")


async def _in_thread(function: Callable[[], Any]) -> Any:
    """Unlike an executor's, this thread neither limits a batch's calls nor holds up Ctrl-C."""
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
"""For each client whose retries are off: its own setting, and the number of calls under way."""


@contextmanager
def _retries_off(client: Any) -> Iterator[None]:
    # A proxy hands attribute reads on to the real client, but would keep a write to itself.
    client = getattr(client.chat.completions, "_client", client)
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
