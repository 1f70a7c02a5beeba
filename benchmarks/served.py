"""The embedded model's requests, put to a llama.cpp server that has its file and takes many at once."""

from collections.abc import Callable

from redraft.core.calls import Reply, Request
from redraft.models.local import LocalModel
from redraft.models.local.chat import chat
from redraft.models.local.engine import EngineAddress
from redraft.models.local.model import DEFAULT_WINDOW
from redraft.models.local.note import with_note

HELP = "a llama-server with the same file, several slots and, for JSON, llguidance"


class Served(LocalModel):
    def __init__(self, name: str, url: str) -> None:
        super().__init__(name)
        self._server = EngineAddress(url, "none", DEFAULT_WINDOW)

    async def open(self) -> None:
        self.window = DEFAULT_WINDOW

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        reply = await chat(self._server, request, on_text)
        return await with_note(self._server, request, reply) if request.note else reply
