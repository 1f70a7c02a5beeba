"""Keeps every key that this process has seen out of text, data, streams and the HTTP stack's logs."""

import logging
import re
import threading
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from redraft.inputs.encoding import well_formed

MARK = "[redacted]"

# Words like these stand in for a key, in examples and for servers that need none. They are no secret.
_PLACEHOLDER = re.compile(
    r"[a-z]{0,7}|[0-9]{0,7}|anything|whatever|password|required|placeholder|localhost|lm-?studio"
    r"|llama[.-]?cpp|api[-_]?key|not?[-_](?:key|needed|used|required)"
    r"|change[-_]?me|(?:sk-)?(?:[x.*]+|your[-_][a-z_-]+)",
    re.IGNORECASE,
)
_USER_INFO = re.compile(r"(?:[a-z]+://)?([^/?#]*)@", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"key|token|secret|sig|pass|auth|code", re.IGNORECASE)

_lock = threading.Lock()
_secrets: tuple[str, ...] = ()


def remember(secret: str) -> None:
    global _secrets
    if len(secret) < 6 or secret in _secrets or _PLACEHOLDER.fullmatch(secret):
        return
    with _lock:
        spellings = {*_secrets, secret, quote(secret, safe="", errors="replace")}
        # Longest first, since one key may contain another.
        _secrets = tuple(sorted(spellings, key=len, reverse=True))


def remember_url(url: str) -> None:
    """Remember the credentials inside a URL, even a malformed one."""
    if found := _USER_INFO.match(url):
        user, _, password = found[1].partition(":")
        remember(password or user)
        remember(unquote(password or user))
        remember(basic_credentials(user, password))
        remember(found[1])
    for pair in url.partition("?")[2].split("&"):
        name, _, value = pair.partition("=")
        if _SECRET_PARAMETER.search(name):
            remember(value)
            remember(unquote(value))


def basic_credentials(user: str, password: str) -> str:
    return b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, MARK)
    return text


def scrub(data: Any, depth: int = 32) -> Any:
    """JSON data from a server, made safe to store: no key, no lone surrogate, no endless nesting."""
    if isinstance(data, str):
        return redact(well_formed(data))
    if isinstance(data, dict):
        return {scrub(key): scrub(value, depth - 1) for key, value in data.items()} if depth else None
    if isinstance(data, list):
        return [scrub(value, depth - 1) for value in data] if depth else None
    return data


class RedactedStream:
    """Passes text on, holding back any ending that the next piece could turn into a key."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.error: Exception | None = None
        """What the listener raised. It hears no more, but the reply is paid for and is read to its end."""
        self._on_text = on_text
        self._held = ""

    def write(self, piece: str) -> None:
        text = self._held + piece
        half_pair = text[-1:] if "\ud800" <= text[-1:] <= "\udbff" else ""
        text = scrub(text.removesuffix(half_pair))
        cut = min((_start_of_prefix(text, secret) for secret in _secrets), default=len(text))
        self._held = text[cut:] + half_pair
        self._send(text[:cut])

    def flush(self) -> None:
        self._send(scrub(self._held))
        self._held = ""

    def _send(self, text: str) -> None:
        if text and self.error is None:
            try:
                self._on_text(text)
            except Exception as error:
                self.error = error


@cache
def guard_logs() -> None:
    """The HTTP stack logs URLs and response headers, either of which can hold a key."""
    for name in ("httpx2", "httpcore2.http11", "httpcore2.http2", "openai._base_client"):
        logging.getLogger(name).addFilter(_redact_record)


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True


def _start_of_prefix(text: str, secret: str) -> int:
    """Where the longest ending of `text` that begins `secret` starts; its length if there is none."""
    start = text.find(secret[0], max(0, len(text) - len(secret) + 1))
    while start >= 0 and not secret.startswith(text[start:]):
        start = text.find(secret[0], start + 1)
    return len(text) if start < 0 else start
