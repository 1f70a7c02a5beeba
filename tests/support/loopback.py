"""A real OpenAI-compatible HTTP server on 127.0.0.1 that misbehaves on request.

    with Loopback("A draft.", error(429, "busy"), Response("Cut", ending="drop")) as server:
        redraft.run("Write.", model="any", base_url=server.url)
    server.requests[0].body, server.input_tokens

Scripted responses are served first, then the handler's. `spawn()` runs it in a process of its own.
"""

import argparse
import asyncio
import json
import re
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

PROSE = "Honey bees find their way by the sun. On cloudy days they read polarised light instead."
CODE = "```python\ndef double(number: int) -> int:\n    return 2 * number\n```"


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    """Names in lower case."""
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        return "\n".join(str(message["content"]) for message in self.body.get("messages", ()))

    @property
    def schema(self) -> dict[str, Any] | None:
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass(frozen=True)
class Response:
    """A completion of `text`, streamed if the request asks. `body` or `events` replaces it."""

    text: str = ""
    finish: str | None = "stop"
    usage: dict[str, Any] | Literal["counted"] | None = "counted"
    cost: float | None = None
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    body: Any = None
    """JSON data, or `str` or `bytes` sent as they are."""
    events: list[Any] | None = None
    """JSON data or a `str` for a `data:` line each; `bytes` are sent as they are."""
    ending: Literal["done", "close", "drop", "stall", "keep-alive"] = "done"
    """All but `done` break a completion off before its finish reason: cleanly, with a cut connection,
    with silence, or with comments for ever."""
    delay: float = 0.0
    gap: float = 0.0
    """Seconds between events."""


Handler = Callable[[Received], Response | str]


def error(status: int, message: str, headers: dict[str, str] | None = None, **fields: Any) -> Response:
    return Response(status=status, headers=headers or {}, body={"error": {"message": message, **fields}})


def chunk(text: str | None = None, finish: str | None = None, **top: Any) -> dict[str, Any]:
    delta = {} if text is None else {"content": text}
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "chat-1", "object": "chat.completion.chunk", "choices": [choice], **top}


def example(schema: dict[str, Any], root: dict[str, Any] | None = None) -> Any:
    """The simplest value that fits a JSON Schema."""
    root = root or schema
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema or "enum" in schema:
        return schema["enum"][0] if "enum" in schema else schema["const"]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return example(options[0], root)
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: example(part, root) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [example(schema.get("items", {}), root)] * schema.get("minItems", 0)
    if kind in ("integer", "number"):
        return min(max(7, schema.get("minimum", 7)), schema.get("maximum", 10**9))
    return {"string": "It reads well."[: schema.get("maxLength")], "boolean": True, "null": None}[kind]


def answer(request: Received) -> str:
    """The default handler."""
    if request.schema is not None:
        return json.dumps(example(request.schema))
    return CODE if "python" in request.prompt.lower() else PROSE


class Loopback:
    def __init__(self, *script: Response | str, handler: Handler = answer, delay: float = 0.0) -> None:
        self.script = deque(script)
        self.handler = handler
        self.delay = delay
        self.requests: list[Received] = []
        self.input_tokens = self.output_tokens = 0
        """The sums of the usage that was sent."""
        self.connections = self.peak = 0
        """Connections accepted, and the most requests in progress at once."""
        self._active = 0
        self._socket = _listen()
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def native(self, request: Received) -> Response:
        """Ollama's own routes, which take no turn in the script."""
        return error(404, "not found")

    def _run(self) -> None:
        async def serve() -> None:
            server = await asyncio.start_server(self._converse, sock=self._socket, backlog=2048)
            await self._stop.wait()
            server.close()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections += 1
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
                while await self._respond(await _read_request(reader), reader, writer):
                    await writer.drain()
        finally:
            writer.close()

    async def _respond(
        self, request: Received, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> bool:
        """Returns whether the connection stays open."""
        if request.path == "/stats":
            totals = {name: getattr(self, name) for name in ("input_tokens", "output_tokens", "peak")}
            writer.write(_whole(Response(), totals | {"requests": len(self.requests)}))
            return True
        if request.path.startswith("/api/"):
            response = self.native(request)
            writer.write(_whole(response, response.body))
            return True
        self.requests.append(request)
        response = self.script.popleft() if self.script else self.handler(request)
        response = Response(response) if isinstance(response, str) else response
        self._active += 1
        self.peak = max(self.peak, self._active)
        try:
            if delay := self.delay + response.delay:
                await asyncio.sleep(delay)
        finally:
            self._active -= 1
        streamed = response.events is not None or (response.body is None and request.body.get("stream"))
        if streamed:
            await self._send_events(request, response, writer)
        else:
            body = _completion(request, response) if response.body is None else response.body
            if response.ending == "done":
                self._count(body)
            writer.write(_whole(response, body))
        while response.ending == "keep-alive" and not reader.at_eof():
            writer.write(_frame(b": still working\n\n" if streamed else b"\n"))
            await writer.drain()
            await asyncio.sleep(0.02)
        if response.ending == "stall":
            await reader.read()
        return response.ending in ("done", "close")

    async def _send_events(self, request: Received, response: Response, writer: asyncio.StreamWriter) -> None:
        events = _chunks(request, response) if response.events is None else response.events
        # Usage in a stream is a running total.
        self._count(next((e for e in reversed(events) if isinstance(e, dict) and e.get("usage")), None))
        frames = [_head(response, "text/event-stream"), *(_frame(_event(event)) for event in events)]
        if response.ending == "done":
            frames.append(_frame(_event("[DONE]")))
        if response.ending in ("done", "close"):
            frames.append(_frame(b""))
        for frame in frames if response.gap else [b"".join(frames)]:
            writer.write(frame)
            await asyncio.sleep(response.gap)

    def _count(self, body: Any) -> None:
        usage = body.get("usage") if isinstance(body, dict) else None
        if isinstance(usage, dict):
            read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
            self.input_tokens += read if isinstance(read, int) else 0
            self.output_tokens += written if isinstance(written, int) else 0


@contextmanager
def spawn(delay: float = 0.0) -> Iterator[str]:
    """The URL of a server in its own process. `GET /stats` at its root gives its totals."""
    command = [sys.executable, str(Path(__file__)), "--delay", str(delay)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


_ports_used: set[int] = set()


def _listen() -> socket.socket:
    """Never on the same port twice: redraft remembers what each address has rejected."""
    while (listener := socket.create_server(("127.0.0.1", 0), backlog=2048)).getsockname()[1] in _ports_used:
        listener.close()
    _ports_used.add(listener.getsockname()[1])
    return listener


async def _read_request(reader: asyncio.StreamReader) -> Received:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    data = await reader.readexactly(int(headers.get("content-length", 0)))
    return Received(first.split()[1], headers, json.loads(data or b"{}"))


def _usage(request: Received, response: Response) -> dict[str, Any]:
    usage = response.usage
    if usage == "counted":
        read, written = len(request.prompt) // 4 + 1, len(response.text) // 4 + 1
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    if usage is None:
        return {}
    return {"usage": usage if response.cost is None else usage | {"cost": response.cost}}


def _completion(request: Received, response: Response) -> dict[str, Any]:
    message = {"role": "assistant", "content": response.text}
    choice = {"index": 0, "finish_reason": response.finish, "message": message}
    top = {"id": "chat-1", "object": "chat.completion", "created": 1, "model": request.body.get("model")}
    return top | {"choices": [choice]} | _usage(request, response)


def _chunks(request: Received, response: Response) -> list[Any]:
    chunks = [chunk(piece) for piece in re.findall(r".{1,12}", response.text, re.DOTALL)]
    if response.ending == "done":
        chunks.append(chunk(finish=response.finish))
        if "stream_options" in request.body and (usage := _usage(request, response)):
            chunks.append({"choices": []} | usage)
    return chunks


def _encoded(data: Any) -> bytes:
    return data if isinstance(data, bytes) else (data if isinstance(data, str) else json.dumps(data)).encode()


def _event(event: Any) -> bytes:
    return event if isinstance(event, bytes) else b"data: " + _encoded(event) + b"\n\n"


def _frame(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


def _head(response: Response, content_type: str, length: int | None = None) -> bytes:
    size = {"Transfer-Encoding": "chunked"} if length is None else {"Content-Length": str(length)}
    headers = {"Content-Type": content_type} | size | response.headers
    lines = [f"HTTP/1.1 {response.status} Loopback", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def _whole(response: Response, body: Any) -> bytes:
    data = _encoded(body)
    content_type = "text/html" if data.startswith(b"<") else "application/json"
    if response.ending == "done":
        return _head(response, content_type, len(data)) + data
    half = _frame(data[: len(data) // 2] or b" ")
    return _head(response, content_type) + half + (_frame(b"") if response.ending == "close" else b"")


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints its URL, then serves until its input closes.")
    parser.add_argument("--delay", type=float, default=0.0, help="seconds before each response")
    with Loopback(delay=parser.parse_args().delay) as server:
        print(server.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
