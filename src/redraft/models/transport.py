"""Sends one request through the `openai` SDK and hands over whatever comes back, unread."""

import asyncio
import json
import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from redraft.core.errors import UsageError
from redraft.models.providers import PROVIDERS, Endpoint
from redraft.models.sanitize import guard_logs

if TYPE_CHECKING:
    from ssl import SSLContext

    from httpx2 import AsyncClient, Response

Receiver = Callable[[bytes | dict[str, Any]], None]
"""Takes the body as it arrives: bytes, or objects that a user's client has already parsed."""

_CONNECT_SECONDS = 10
# The HTTP pool walks all its connections on every request, so many small pools beat a large one.
_CALLS_PER_POOL = 8
_JSON = "application/json"


class Transport(Protocol):
    def open(self) -> None: ...

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        """Raises the SDK's and the HTTP library's errors."""

    async def close(self) -> None: ...


class OwnTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._free: dict[asyncio.AbstractEventLoop, list[_ConnectionPool]] = {}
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
            free += [_ConnectionPool(self._endpoint)] * _CALLS_PER_POOL
        pool = free.pop()
        try:
            await pass_on(await pool.post(json.dumps(body).encode()), receive)
        finally:
            free.append(pool)

    async def close(self) -> None:
        free = self._free.pop(asyncio.get_running_loop(), [])
        for pool in set(free):
            await pool.client.close()


def http_client(endpoint: Endpoint) -> "AsyncClient":
    import httpx2

    # A proxy cannot reach this machine's own ports.
    return httpx2.AsyncClient(verify=_tls(), trust_env=not endpoint.is_loopback)


class _ConnectionPool:
    """An SDK client and its connections."""

    def __init__(self, endpoint: Endpoint) -> None:
        import httpx2
        from openai import AsyncOpenAI, omit

        self._url = f"{endpoint.url}/chat/completions"
        self.client = client = AsyncOpenAI(
            # Without a key of its own, the SDK would take OpenAI's from the environment.
            api_key="unused",
            base_url=endpoint.url,
            default_query=dict(endpoint.query),
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client(endpoint),
        )
        # The SDK's headers describe this machine, and hold OPENAI_* variables, which are for OpenAI alone.
        is_openai = endpoint.provider is PROVIDERS["openai"]
        unwanted = (
            name for name in client.default_headers if not is_openai or name.startswith("X-Stainless")
        )
        self._headers: dict[str, Any] = {name.lower(): omit for name in unwanted}
        if not is_openai:
            self._headers |= {"accept": _JSON, "content-type": _JSON, "user-agent": client.user_agent}
        self._headers["authorization"] = endpoint.authorization or omit

    async def post(self, content: bytes) -> "Response":
        """The response, unread. Any status but success raises an error that holds it, read."""
        import httpx2

        return await self.client.post(
            self._url,
            cast_to=httpx2.Response,
            content=content,
            options={"headers": self._headers},
            stream=True,
        )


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
