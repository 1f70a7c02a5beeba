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
        try:
            _tls()
        except OSError as error:
            raise UsageError(
                f"Cannot load the trusted certificates ({error.strerror}). Correct or unset SSL_CERT_FILE."
            ) from None

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        import httpx2
        from openai import omit

        free = self._free.setdefault(asyncio.get_running_loop(), [])
        if not free:
            free += [self._connect()] * _CALLS_PER_POOL
        client = free.pop()
        try:
            response = await client.post(
                f"{self._endpoint.url}/chat/completions",
                cast_to=httpx2.Response,
                content=json.dumps(body).encode(),
                options={"headers": {"Authorization": self._endpoint.authorization or omit}},
                stream=True,
            )
            await pass_on(response, receive)
        finally:
            free.append(client)

    async def close(self) -> None:
        free = self._free.pop(asyncio.get_running_loop(), [])
        for client in set(free):
            await client.close()

    def _connect(self) -> "AsyncOpenAI":
        import httpx2
        from openai import AsyncOpenAI, omit

        endpoint = self._endpoint
        http = httpx2.AsyncClient(
            verify=_tls(),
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
