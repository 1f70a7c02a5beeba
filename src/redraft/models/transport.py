"""Sends one request through the `openai` SDK and hands over whatever comes back, unread."""

import asyncio
import json
import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from redraft.core.errors import UsageError
from redraft.models.providers import Endpoint
from redraft.models.redaction import guard_logs

if TYPE_CHECKING:
    from ssl import SSLContext

    from httpx2 import AsyncClient, Request, Response
    from openai import AsyncOpenAI

Receiver = Callable[[bytes | dict[str, Any]], None]
"""Takes the body as it arrives: bytes, or objects that a user's client has already parsed."""

_CONNECT_SECONDS = 10
# The HTTP pool walks all its connections on every request, so many small pools beat a large one.
_CALLS_PER_POOL = 8
_PER_REQUEST = (b"content-length", b"cookie")


class Transport(Protocol):
    def open(self) -> None: ...

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        """Raises the SDK's and the HTTP library's errors."""

    async def close(self) -> None: ...


class OwnTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._free: dict[asyncio.AbstractEventLoop, list[_Pool]] = {}
        """A pool is listed once for each further call that it has room for."""

    def open(self) -> None:
        import openai  # noqa: F401 (the slow import must not count against a request's time)

        guard_logs()
        try:
            _tls()
        except OSError as error:
            raise UsageError(
                f"Cannot load the trusted certificates ({error.strerror}). Correct or unset SSL_CERT_FILE."
            ) from None

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        free = self._free.setdefault(asyncio.get_running_loop(), [])
        if not free:
            free += [_Pool(self._endpoint)] * _CALLS_PER_POOL
        pool = free.pop()
        try:
            await pass_on(await pool.post(json.dumps(body).encode()), receive)
        finally:
            free.append(pool)

    async def close(self) -> None:
        free = self._free.pop(asyncio.get_running_loop(), [])
        for pool in set(free):
            await pool.close()


class _Pool:
    """An SDK client and its connections.

    Building a request is much of the SDK's work on a call, and only the body ever differs. So once
    one has been accepted, the next ones are copies of it, sent over the same connections.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        import httpx2

        self._endpoint = endpoint
        # A proxy cannot reach this machine's own ports.
        self._http = httpx2.AsyncClient(verify=_tls(), trust_env=not endpoint.is_loopback)
        self._client = _client(endpoint, self._http)
        self._accepted: Request | None = None

    async def post(self, content: bytes) -> "Response":
        """The response, unread. Any status but success raises an error that holds it, read."""
        if self._accepted is None:
            return await self._first(content)
        response = await self._http.send(self._like(self._accepted, content), stream=True)
        if not response.is_success:
            try:
                await response.aread()
            finally:
                await response.aclose()
            response.raise_for_status()
        return response

    async def close(self) -> None:
        await self._client.close()

    async def _first(self, content: bytes) -> "Response":
        import httpx2
        from openai import omit

        response = await self._client.post(
            f"{self._endpoint.url}/chat/completions",
            cast_to=httpx2.Response,
            content=content,
            options={"headers": {"Authorization": self._endpoint.authorization or omit}},
            stream=True,
        )
        self._accepted = response.request
        return response

    def _like(self, first: "Request", content: bytes) -> "Request":
        from httpx2 import ByteStream, Request

        headers = [pair for pair in first.headers.raw if pair[0].lower() not in _PER_REQUEST]
        headers.append((b"Content-Length", b"%d" % len(content)))
        return Request(
            first.method,
            first.url,
            headers=headers,
            cookies=self._http.cookies,
            stream=ByteStream(content),
            extensions=first.extensions,
        )


def _client(endpoint: Endpoint, http: "AsyncClient") -> "AsyncOpenAI":
    import httpx2
    from openai import AsyncOpenAI, omit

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
    # The SDK describes this machine in headers that no service needs, at a cost to every call.
    unwanted = {name: omit for name in client.default_headers if name.startswith("X-Stainless")}
    client._custom_headers = {**client._custom_headers, **unwanted}  # type: ignore[dict-item]
    return client


def _tls() -> "SSLContext":
    return _load_certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _load_certificates(*_places: str | None) -> "SSLContext":
    import httpx2

    return httpx2.create_ssl_context()


async def pass_on(response: Any, receive: Receiver) -> None:
    try:
        async for data in response.aiter_bytes():
            receive(data)
    finally:
        await response.aclose()
