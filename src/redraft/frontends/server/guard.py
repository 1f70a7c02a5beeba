"""What every request passes through: who may ask, how much they may send, and whether they stay."""

import asyncio
import hmac
import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from redraft.frontends.server import limits
from redraft.frontends.server.error_responses import ApiError

# Any port, so that a tunnel works. It is the name that stops DNS rebinding.
_PORT = re.compile(r":[0-9]{1,5}\Z")
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """`public` paths hold the page's own files, which a browser must load before it can send the token."""

    def __init__(self, app: ASGIApp, token: str, public: frozenset[str], hosts: Collection[str]) -> None:
        self._app, self._token, self._public = app, token.encode(), public
        self._hosts = {*_LOOPBACK, *hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request = Request(scope, receive)
        try:
            _check_host_and_origin(request.headers, self._hosts)
            if scope["method"] != "GET" or scope["path"] not in self._public:
                self._check_token(request.headers)
            body = await _body(request)
        except ApiError as refusal:
            await refusal.response()(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        else:
            await self._answer(scope, body, receive, send_with_headers)

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(given.strip().encode("latin-1"), self._token)
        if not (matches and scheme.lower() == "bearer"):
            raise ApiError(
                401,
                "invalid_api_key",
                "The token is missing or wrong. Use the server's token as the API key: it is "
                "REDRAFT_SERVER_TOKEN, or else in the link that `redraft serve` printed.",
            )

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Answers a request in a task of its own, which is cancelled if its client leaves."""
        replay: asyncio.Queue[Message] = asyncio.Queue()
        replay.put_nowait({"type": "http.request", "body": body})
        answering = asyncio.ensure_future(self._app(scope, replay.get, send))
        leaving = asyncio.ensure_future(receive())
        try:
            await asyncio.wait((answering, leaving), return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            answering.cancel()
        if answering.done():
            answering.result()


def _check_host_and_origin(headers: Headers, hosts: Collection[str]) -> None:
    """Refuses a request that names another host, or that comes from another site's page."""
    host = ",".join(headers.getlist("host")).lower()
    if _PORT.sub("", host) not in hosts:
        remedy = "Use 127.0.0.1 or localhost, or start the server with --allow-host NAME."
        raise ApiError(403, "bad_host", f"The Host is not this machine. {remedy}")
    if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")):
        raise ApiError(403, "bad_origin", "Pages from another origin may not use this server. Use its own.")


async def _body(request: Request) -> bytes:
    """Reads a request's body, refusing one that is too large or too slow."""
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                _check_size(len(body))
    except TimeoutError:
        late = f"The body did not arrive within {limits.BODY_SECONDS:g} seconds. Send it again."
        raise ApiError(408, "request_timeout", late) from None
    return bytes(body)


def _check_size(size: int) -> None:
    if size > limits.MOST_BODY_BYTES:
        limit = f"{limits.MOST_BODY_BYTES / 10**6:g} MB"
        raise ApiError(413, "request_too_large", f"The request is over the limit of {limit}. Send less text.")
