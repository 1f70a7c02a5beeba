"""A model behind an OpenAI-compatible service: one request in, one `Reply` out."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from redraft.core.calls import Fault, Finish, Reply, Request, Usage
from redraft.core.profile import Profile
from redraft.models import keys
from redraft.models.body import MAX_BYTES, Body, as_dict, choice_of, parse, text_of
from redraft.models.faults import (
    MORE_OUTPUT,
    error_in,
    explain,
    kind_of,
    page_title,
    read_complaint,
    short_line,
)
from redraft.models.parameters import Parameters, limit_of
from redraft.models.prices import Prices
from redraft.models.providers import Endpoint
from redraft.models.sanitize import RedactedStream, scrub
from redraft.models.transport import Transport
from redraft.models.usage import NOTHING_USED, cache_writes, read_usage, was_shortened

_TIMEOUT_SECONDS = 600
_STALL_SECONDS = 60
# Reading a long prompt and unseen reasoning both come before the first word.
_STALLS_BEFORE_FIRST_WORD = 5
_SECONDS_FOR_USAGE = 10
_SECONDS_TO_CLOSE = 0.25
_MAX_RAW_TEXT = 10_000

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii")
_ABORTED = ("error", "abort", "cancel", "insufficient_system_resource", "network_error")

# Errors are known by their classes' names, since they come from aiohttp or from a user's own client.
_NOT_CONNECTED = {
    *("ClientConnectorError", "ConnectionTimeoutError", "ClientHttpProxyError"),
    *("ConnectError", "ConnectTimeout", "ProxyError"),
}
_BROKEN_OFF = {"ClientError", "HttpProcessingError", "APIError", "RequestError", "OSError", "JSONDecodeError"}


class _TooLargeError(OSError):
    """The reply passed the most that is read."""


class _SilenceError(TimeoutError):
    """The service sent nothing new for as long as it is waited for."""


class HostedModel:
    def __init__(self, name: str, model: str, endpoint: Endpoint, transport: Transport) -> None:
        self.name = name
        self.window = int(keys.number("REDRAFT_CONTEXT_TOKENS") or 0) or None
        self.profile = Profile()
        self._model = model
        self._endpoint = endpoint
        self._transport = transport
        self._parameters = Parameters(endpoint, model)
        self._prices = Prices(endpoint, model)
        self._timeout = keys.number("REDRAFT_TIMEOUT_SECONDS") or _TIMEOUT_SECONDS
        self._stall = min(keys.number("REDRAFT_STALL_SECONDS") or _STALL_SECONDS, self._timeout)
        trust = (keys.setting("REDRAFT_TRUST_STREAM_END") or "").lower()
        self._trust_stream_end = trust in ("1", "true", "yes", "on")

    def __repr__(self) -> str:
        return f"HostedModel({self.name!r})"

    async def open(self) -> None:
        self._transport.open()

    async def close(self) -> None:
        await self._transport.close()

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._prices.at_most(input_tokens, output_tokens)

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """Makes exactly one request. Any failure comes back as a reply with a fault."""
        sent = self._parameters.body(request, stream=on_text is not None)
        warnings = self._parameters.left_out(request)
        stream = RedactedStream(on_text) if on_text else None
        body = Body(stream.write if stream else lambda _: None)
        error = await self._exchange(sent, body)
        response: Any = getattr(error, "response", None)
        if response is not None and response.status_code >= 300:
            raw = scrub(parse(response.content))
            reply = self._complaint(raw, response.status_code, response.headers, request, sent)
        else:
            reply = self._read(body, error, request, sent)
        if reply.fault and isinstance(error, _SilenceError):
            reply = replace(reply, fault=reply.fault._with(timed_out=True))
        if stream:
            stream.flush()
            if stream.error:
                warnings.append(f"The reply could not be shown as it came: {_cause(stream.error)}.")
        if reply.usage and not reply.fault and was_shortened(request.messages, reply.usage):
            warnings.append(
                f"{self._model} counted far fewer tokens than the {request.step} prompt has, so it "
                "probably saw only part of the draft. Raise the server's window (for Ollama, "
                "OLLAMA_CONTEXT_LENGTH)."
            )
        raw = reply.raw[:_MAX_RAW_TEXT] if isinstance(reply.raw, str) else reply.raw
        return replace(reply, raw=raw, warnings=(*warnings, *reply.warnings))

    async def _exchange(self, sent: dict[str, Any], body: Body) -> Exception | None:
        """Fill `body`. The error is returned, never raised, since its chain can hold the key."""
        now = asyncio.get_running_loop().time
        wait = self._timeout
        if "stream" in sent:
            wait = min(wait, self._stall * _STALLS_BEFORE_FIRST_WORD)
        timer = asyncio.timeout(wait)

        def receive(data: bytes | dict[str, Any]) -> None:
            """Takes a piece of the response, and renews the time limit if it shows progress."""
            before = (body.progress, body.finished, body.done or body.failed)
            body.feed(data)
            if body.size > MAX_BYTES:
                raise _TooLargeError(f"the reply passed {MAX_BYTES // 1_000_000} MB")
            if (body.progress, body.finished, body.done or body.failed) != before and not timer.expired():
                timer.reschedule(now() + self._patience(body))

        try:
            async with timer:
                await self._transport.send(sent, receive)
        except Exception as error:
            if timer.expired() and body.progress:
                return _SilenceError(f"it stalled for {self._stall:g} s; REDRAFT_STALL_SECONDS sets the wait")
            if timer.expired():
                name = "REDRAFT_TIMEOUT_SECONDS" if wait == self._timeout else "REDRAFT_STALL_SECONDS"
                return _SilenceError(f"it timed out after {wait:g} s; {name} sets the wait")
            return error
        return None

    def _patience(self, body: Body) -> float:
        """Returns how many seconds to wait for more of a reply, given how far it has come."""
        if body.done:
            return _SECONDS_TO_CLOSE
        return min(self._stall, _SECONDS_FOR_USAGE) if body.finished or body.failed else self._stall

    def _read(self, body: Body, error: Exception | None, request: Request, sent: dict[str, Any]) -> Reply:
        """Makes a reply, or a fault, of a response whose status was success."""
        raw = body.end()
        if details := getattr(error, "body", None):
            # The SDK has already taken the error out of a stream that a wrapper was reading.
            raw = as_dict(raw) | {"error": details}
        raw = scrub(raw)
        if error_in(raw):
            return self._complaint(raw, None, {}, request, sent)
        choice = choice_of(raw)
        if error and not choice:
            return self._no_reply(error, raw)
        message = as_dict(choice.get("message"))
        text = text_of(message.get("content"))
        reason = str(choice.get("finish_reason") or "").lower()
        usage = self._usage(raw, text)
        if problem := self._incomplete(body, error, raw, reason):
            fault = Fault(kind="unavailable", message=f"{self._endpoint.title} {problem}")
            return Reply(text, usage=_so_far(usage, reason), fault=fault, raw=raw)
        self._parameters.accepted(request, sent)
        finish = _finish(choice, reason, usage, limit_of(sent))
        if finish == "refusal":
            return Reply(text_of(message.get("refusal")) or text, finish, usage, raw=raw)
        if finish == "length" and not text.strip():
            fault = Fault(
                kind="limit", message=f"{self._model} hit its output limit before answering. {MORE_OUTPUT}"
            )
            return Reply(text, finish, usage, fault, raw)
        thought = text_of(message.get("reasoning_content") or message.get("reasoning")).strip()
        if request.schema is not None and thought and not text.strip():
            # LM Studio holds a model's reasoning to the schema, and then stops. JSON amid other
            # reasoning may be a try that the model went on to discard, so it is not taken.
            if isinstance(parse(thought.encode(errors="replace")), dict):
                return Reply(thought, finish, usage, raw=raw)
            if change := self._parameters.unanswered(sent):
                return _adjusted(change, usage, raw)
        return Reply(text, finish, usage, raw=raw)

    def _incomplete(self, body: Body, error: Exception | None, raw: Any, reason: str) -> str | None:
        """Says how a response falls short of a whole completion, or returns None if it is one."""
        if not choice_of(raw):
            what = short_line(page_title(raw)) if isinstance(raw, str) else "no choices" if raw else "nothing"
            return f"sent no completion ({what}). Try again, or check that {self._endpoint.url} is its API."
        if reason.startswith(_ABORTED):
            return f"abandoned the reply (finish reason {short_line(reason)}). Try again."
        if body.garbled:
            return "sent a stream with an unreadable part, so the reply is incomplete. Try again."
        if reason or body.done or not body.is_stream:
            return None
        if error:
            return f"left the reply incomplete ({_cause(error)}). Try again."
        if self._trust_stream_end:
            return None
        return (
            "ended the stream early, so the reply is incomplete. Try again; "
            "if this server never marks the end of a reply, set REDRAFT_TRUST_STREAM_END=1."
        )

    def _complaint(
        self, raw: Any, status: int | None, headers: Mapping[str, str], request: Request, sent: dict[str, Any]
    ) -> Reply:
        """Makes a failed reply of a service's error, first learning what to leave out of the next try."""
        complaint = read_complaint(raw, status, headers)
        choice = choice_of(raw)
        text = text_of(as_dict(choice.get("message")).get("content"))
        usage = self._usage(raw, text)
        if text and "stream" in sent:
            usage = _so_far(usage, choice.get("finish_reason") or "")
        if kind_of(complaint) == "limit":
            # The model has read the prompt and reasoned, so this is not free.
            return Reply(text, "length", usage, explain(complaint, self._endpoint, self._model), raw)
        if usage is None and (status or (not choice and (complaint.status or 500) < 500)):
            usage = NOTHING_USED
        if not text and (change := self._parameters.adjust(complaint, request, sent)):
            return _adjusted(change, usage, raw)
        fault = explain(complaint, self._endpoint, self._model)
        self.window = fault.window or self.window
        return Reply(text, usage=usage, fault=fault, raw=raw)

    def _no_reply(self, error: Exception, raw: Any) -> Reply:
        """Makes a failed reply of an exception that came before any completion, such as a
        failed connection.
        """
        names = {kind.__name__ for cause in _chain(error) for kind in type(cause).__mro__}
        url, title = self._endpoint.url, self._endpoint.title
        if "SSLCertVerificationError" in names:
            advice = "If you trust it, point SSL_CERT_FILE at its authority's certificate."
            fault = Fault(kind="rejected", message=f"Cannot verify {url} ({_cause(error)}). {advice}")
        elif names & _NOT_CONNECTED:
            advice = (
                "that the server is running" if self._endpoint.is_loopback else "the address and the network"
            )
            fault = Fault(
                kind="unavailable", message=f"Cannot connect to {url} ({_cause(error)}). Check {advice}."
            )
        elif "LocalProtocolError" in names:
            # Its text quotes the header.
            advice = f"Check {self._endpoint.key_name} for a line break."
            fault = Fault(kind="auth", message=f"A header of the request cannot be sent. {advice}")
        elif raw or names & _BROKEN_OFF:
            fault = Fault(kind="unavailable", message=f"{title} gave no reply ({_cause(error)}). Try again.")
            return Reply(usage=_so_far(self._usage(raw, ""), ""), fault=fault, raw=raw)
        else:
            advice = "Check the client, and any proxy or certificate settings."
            fault = Fault(kind="rejected", message=f"The request to {url} failed ({_cause(error)}). {advice}")
            return Reply(fault=fault)
        return Reply(usage=NOTHING_USED, fault=fault)

    def _usage(self, raw: Any, text: str) -> Usage | None:
        usage = read_usage(raw, has_text=bool(text))
        return usage and self._prices.bill(usage, cache_writes(raw))


def _adjusted(change: str, usage: Usage | None, raw: Any) -> Reply:
    """Makes the reply that has a request tried again at once, with this change."""
    return Reply(usage=usage, fault=Fault(kind="adjusted", message=change), raw=raw, warnings=(change,))


def _finish(choice: dict[str, Any], reason: str, usage: Usage | None, limit: int | None) -> Finish:
    """Says whether a completion stopped by itself, was cut off, or was refused."""
    if reason in _CUT_OFF:
        return "length"
    message = choice.get("message")
    if message is None or as_dict(message).get("refusal") or reason.startswith(_FILTERED):
        return "refusal"
    used_up = limit is not None and usage is not None and (usage.output_tokens or 0) >= limit
    return "length" if used_up and not reason else "stop"


def _so_far(usage: Usage | None, reason: str) -> Usage | None:
    """Marks the usage of a stream that has no finish reason as a lower bound."""
    return usage if usage is None or reason else usage.model_copy(update={"partial": True})


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yields an exception and the first few of its causes."""
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _cause(error: Exception) -> str:
    """Words what lies behind an error, leaving out the wrappers that say less than their cause."""
    causes = [
        cause for cause in _chain(error) if not type(cause).__module__.startswith(("openai", "aiohttp"))
    ]
    telling = next((cause for cause in causes if str(cause)), error)
    return short_line(str(getattr(telling, "message", "") or telling)) or type(telling).__name__
