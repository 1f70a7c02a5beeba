"""Reads a response as it arrives, JSON or server-sent events, into the shape of one completion."""

import json
import math
from collections.abc import Callable
from typing import Any

MAX_BYTES = 128_000_000

_EVENT_FIELDS = (b"data:", b":", b"event:", b"id:", b"retry:")
_TEXT_FIELDS = ("content", "refusal", "reasoning", "reasoning_content")
_BLANK = b"\xef\xbb\xbf \t\r\n"


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_decoder = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


def parse(data: bytes) -> Any:
    """Returns the bytes as JSON data, or as text if they are not JSON."""
    text = data.decode("utf-8-sig", "replace")
    try:
        return _decoder.decode(text)
    except (ValueError, RecursionError):
        return text


def as_dict(value: Any) -> dict[str, Any]:
    """Returns an object, or the first of a list of them. Anything else gives an empty one."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def text_of(content: Any) -> str:
    """Returns a message's content as text, whether it is a string or a list of typed parts."""
    if isinstance(content, list):
        parts = (part for part in content if as_dict(part).get("type", "text") in ("text", "output_text"))
        texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


class Body:
    """Reads a response by what its bytes are, since servers answer with the wrong kind and content type."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.size = 0
        self.progress = 0
        """This grows when the model produces something. Keep-alives and empty chunks leave it alone."""
        self.is_stream = False
        self.done = False
        """The stream's closing `[DONE]` arrived."""
        self.garbled = False
        """An event could not be read, so text may be missing."""
        self._on_text = on_text
        self._whole: Any = None
        self._is_events: bool | None = None
        self._buffer = bytearray()
        self._broken_lines: list[bytes] = []
        self._event = b""
        self._top: dict[str, Any] = {}
        self._choice: dict[str, Any] = {}
        self._texts: dict[str, list[str]] = {}

    @property
    def finished(self) -> bool:
        return bool(self._choice.get("finish_reason"))

    @property
    def failed(self) -> bool:
        return bool(self._top.get("error") or self._choice.get("error"))

    def feed(self, data: bytes | dict[str, Any]) -> None:
        """Takes the next piece of the response, and reads any whole lines of events that it completes."""
        if isinstance(data, dict):
            self._take(data)
            return
        self.size += len(data)
        self._buffer += data if self._buffer or self._is_events else data.lstrip(_BLANK)
        if self._is_events is None and len(self._buffer) >= len(b"event:"):
            self._is_events = self.is_stream = self._buffer.startswith(_EVENT_FIELDS)
            data = bytes(self._buffer)
        if not self._is_events:
            return
        # A closing CR may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1))
        if end >= 0:
            end += len(self._buffer) - len(data) + 1
            lines = bytes(self._buffer[:end]).splitlines()
            del self._buffer[:end]
            for line in lines:
                self._read_line(line)

    def end(self) -> Any:
        """Returns all that came: a completion, an error, or text that is neither."""
        rest = bytes(self._buffer)
        if self._is_events:
            self._read_line(rest.strip())
            self._read_line(b"")
        elif rest:
            self._whole = parse(rest)
        if self._whole is not None or not self.is_stream:
            self.is_stream = False
            self._on_text(text_of(as_dict(choice_of(self._whole).get("message")).get("content")))
            return self._whole
        message = {"role": "assistant", "content": ""} | {k: "".join(v) for k, v in self._texts.items()}
        choice = {"index": 0, "finish_reason": None, **self._choice, "message": message}
        return self._top | {"choices": [choice] if self._texts or self._choice else []}

    def _read_line(self, line: bytes) -> None:
        """Reads one line of a stream of server-sent events."""
        field, _, value = line.partition(b":")
        value = value.strip()
        if self.done:
            return
        if not line:
            self._end_event()
        elif field == b"event":
            self._event = value
        elif field == b"error" or (field == b"data" and self._event == b"error"):
            error = parse(value)
            self._merge(error if as_dict(error).get("error") else {"error": error or "unexplained"})
        elif field == b"data" and value == b"[DONE]":
            self._end_event()
            self.done = True
        elif field == b"data" and value and self._event != b"ping":
            self._read_data(value)
        elif line.startswith(b"{"):
            self._read_data(line)

    def _read_data(self, data: bytes) -> None:
        """Takes an event's line of data as a chunk, or keeps it if it is only part of one."""
        # Events are not always set apart by blank lines, so a line that stands alone is read at once.
        chunk = None if self._broken_lines else parse(data)
        if isinstance(chunk, dict | list):
            self._take(as_dict(chunk))
        elif self._broken_lines or data not in (b"null", b"ping", b"keep-alive"):
            self._broken_lines.append(data)

    def _end_event(self) -> None:
        """Reads an event whose data came on several lines, and notes if that is garbled."""
        lines, self._broken_lines, self._event = self._broken_lines, [], b""
        if lines:
            chunk = parse(b"\n".join(lines))
            if isinstance(chunk, dict):
                self._take(chunk)
            elif not self.finished:
                self.garbled = True

    def _take(self, chunk: dict[str, Any]) -> None:
        """Keeps a whole completion as it is, and merges a chunk of a stream."""
        choice = choice_of(chunk)
        is_whole = "message" in choice and "delta" not in choice
        if is_whole and not self._texts:
            self._whole = chunk
        else:
            self._merge(chunk)

    def _merge(self, chunk: dict[str, Any]) -> None:
        """Adds a stream's chunk to what has come so far, and passes its text on."""
        self.is_stream = True
        # Usage can be a running total on every chunk, so the last one stands.
        self._top.update((key, value) for key, value in chunk.items() if value)
        choice = choice_of(chunk)
        self._choice.update((key, value) for key, value in choice.items() if value and key != "delta")
        delta = as_dict(choice.get("delta"))
        for name in _TEXT_FIELDS:
            if text := text_of(delta.get(name)):
                self._texts.setdefault(name, []).append(text)
                if name == "content":
                    self._on_text(text)
        if any(value for name, value in delta.items() if name != "role"):
            self.progress += 1


def choice_of(completion: Any) -> dict[str, Any]:
    return as_dict(as_dict(completion).get("choices"))
