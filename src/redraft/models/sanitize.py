"""Keeps redraft's own keys out of what a server sends back, and out of the HTTP stack's logs."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from redraft.files.reading.encoding import well_formed
from redraft.files.secrets.masking import own_keys, redact


def scrub(data: Any, depth: int = 32) -> Any:
    """Makes JSON data from a server safe to store: no key, no lone surrogate, no endless nesting."""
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
        """This is what the listener raised.

        It hears no more, but the reply is paid for and is read to its end.
        """
        self._on_text = on_text
        self._held = ""

    def write(self, piece: str) -> None:
        """Passes on the text so far with its keys masked, less any ending that may be the start of one."""
        text = self._held + piece
        half_pair = text[-1:] if "\ud800" <= text[-1:] <= "\udbff" else ""
        text = scrub(text.removesuffix(half_pair))
        cut = min((_start_of_prefix(text, secret) for secret in own_keys()), default=len(text))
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
    """Masks keys in the logs of the SDK's HTTP stack, which show URLs and response headers."""
    for name in ("httpx2", "httpcore2.http11", "httpcore2.http2", "openai._base_client"):
        logging.getLogger(name).addFilter(_redact_record)


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True


def _start_of_prefix(text: str, secret: str) -> int:
    """Returns where the longest ending of `text` that begins `secret` starts, or else its length."""
    start = text.find(secret[0], max(0, len(text) - len(secret) + 1))
    while start >= 0 and not secret.startswith(text[start:]):
        start = text.find(secret[0], start + 1)
    return len(text) if start < 0 else start
