"""Sends one request over HTTP, and hands over whatever comes back, unread."""

import asyncio
import json
import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from redraft.core.errors import UsageError
from redraft.models.providers import PROVIDERS, Endpoint

if TYPE_CHECKING:
    from ssl import SSLContext

    from aiohttp import ClientSession

Receiver = Callable[[bytes | dict[str, Any]], None]
"""This takes the body as it arrives: bytes, or objects that a user's client has already parsed."""

_CONNECT_SECONDS = 10
# Many servers close a connection after five idle seconds, and a request sent just then would be lost.
_IDLE_SECONDS = 4
_LONGEST_HEADER = 100_000
_OPENAI_HEADERS = {"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"}


class Transport(Protocol):
    def open(self) -> None: ...

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        """Posts a request for a completion. An HTTP error is raised with its `response`, already read."""

    async def close(self) -> None: ...


class ErrorResponse(NamedTuple):
    status_code: int
    headers: Mapping[str, str]
    content: bytes


class HttpStatusError(Exception):
    """The server's status was not success. This has the shape of the `openai` SDK's errors."""

    def __init__(self, response: ErrorResponse) -> None:
        super().__init__(f"HTTP {response.status_code}")
        self.response = response


class OwnTransport:
    """Talks to an endpoint through aiohttp, where the user has brought no client."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # Connections belong to an event loop, and runs on several loops may share one model.
        self._sessions: dict[asyncio.AbstractEventLoop, ClientSession] = {}
        self._in_flight = Counter[asyncio.AbstractEventLoop]()

    def open(self) -> None:
        import aiohttp  # noqa: F401 (the slow import must not count against a request's time)

        _tls_for(self._endpoint)

    async def send(self, body: dict[str, Any], receive: Receiver) -> None:
        await self.request("POST", f"{self._endpoint.url}/chat/completions", body, receive)

    async def request(self, method: str, url: str, body: object, receive: Callable[[bytes], None]) -> None:
        """Sends any JSON with the endpoint's credentials, and gives `receive` the response as it arrives."""
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            self._sessions[loop] = _new_session(self._endpoint)
        data = None if body is None else json.dumps(body).encode()
        self._in_flight[loop] += 1
        try:
            async with self._sessions[loop].request(
                method, url, data=data, params=self._endpoint.query, allow_redirects=False
            ) as response:
                if response.status >= 300:
                    raise HttpStatusError(
                        ErrorResponse(response.status, response.headers, await response.read())
                    )
                async for piece in response.content.iter_any():
                    receive(piece)
        finally:
            self._in_flight[loop] -= 1

    async def close(self) -> None:
        loop = asyncio.get_running_loop()
        # Another run may share this model, and will close it in its turn.
        if loop in self._sessions and not self._in_flight[loop]:
            del self._in_flight[loop]
            await self._sessions.pop(loop).close()


def _new_session(endpoint: Endpoint) -> "ClientSession":
    import aiohttp

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            limit=0, ssl=_tls_for(endpoint) or True, keepalive_timeout=_IDLE_SECONDS
        ),
        headers=_headers_for(endpoint),
        proxy=_proxy_for(endpoint),
        timeout=aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS),
        # A load balancer's cookie keeps a run's calls on one node. `unsafe` takes it from an IP address too.
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        max_field_size=_LONGEST_HEADER,
    )


def _headers_for(endpoint: Endpoint) -> dict[str, str]:
    """Returns the headers of a request. Those from the `OPENAI_*` variables go to OpenAI alone."""
    headers = {"accept": "application/json", "content-type": "application/json", "user-agent": "redraft"}
    if endpoint.provider is PROVIDERS["openai"]:
        headers |= {
            header: os.environ[name] for name, header in _OPENAI_HEADERS.items() if name in os.environ
        }
        for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines():
            header, colon, value = line.partition(":")
            if colon:
                headers[header.strip().lower()] = value.strip()
    if endpoint.authorization:
        headers["authorization"] = endpoint.authorization
    return headers


def _proxy_for(endpoint: Endpoint) -> str | None:
    """Returns the proxy that the environment or the system sets for an endpoint, if there is one.

    aiohttp's own `trust_env` would look this up in a thread for each request, and send a login from `.netrc`.
    """
    if endpoint.is_loopback:
        return None  # A proxy cannot reach this machine's own ports.
    from urllib.request import getproxies, proxy_bypass

    address, proxies = urlsplit(endpoint.url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.netloc):
        return None
    if proxy.lower().startswith("socks"):
        raise UsageError(
            f"The proxy for {address.netloc} is a SOCKS proxy, which redraft cannot use. Set HTTPS_PROXY to "
            "an HTTP proxy, add the host to NO_PROXY, or pass your own client= from Python."
        )
    return proxy if "://" in proxy else f"http://{proxy}"


def _tls_for(endpoint: Endpoint) -> "SSLContext | None":
    """Returns the TLS settings, which are slow to load, or None if neither endpoint nor proxy has TLS."""
    if not any(url.startswith("https:") for url in (endpoint.url, _proxy_for(endpoint) or "")):
        return None
    try:
        return _load_certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    except OSError as error:
        raise UsageError(
            f"Cannot load the trusted certificates ({error.strerror}). Correct or unset SSL_CERT_FILE."
        ) from None


@cache
def _load_certificates(file: str | None, folder: str | None) -> "SSLContext":
    """Returns TLS settings that trust the authorities in this file or folder, or else the system's."""
    import ssl

    import truststore

    if file:
        return ssl.create_default_context(cafile=file)
    if folder:
        return ssl.create_default_context(capath=folder)
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
