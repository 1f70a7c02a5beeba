"""A model that answers each distinct request once, and repeats that answer, usage included, from a file.

Every request here has a seed, so an equal request stands for an equal reply. Arms that go the same way for a
while then cost nothing twice, and an interrupted run loses one call at most.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from redraft.core.calls import Reply, Request
from redraft.core.protocols import Model

_REQUEST, _REPLY = TypeAdapter(Request), TypeAdapter(Reply)


class Replaying:
    def __init__(self, model: Model, path: Path) -> None:
        self.name, self.window = model.name, model.window
        self.profile = model.profile
        self.price, self.close = model.price, model.close
        self._model, self._path = model, path
        # What follows the last line break is empty, or was cut short.
        lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        self._known = dict(map(json.loads, lines))

    async def open(self) -> None:
        await self._model.open()
        self.window, self.profile = self._model.window, self._model.profile

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        key = hashlib.sha256(self.name.encode() + _REQUEST.dump_json(request)).hexdigest()
        if key in self._known:
            return _REPLY.validate_python(self._known[key])
        reply = await self._model.complete(request, on_text)
        if reply.fault is None:
            self._known[key] = _REPLY.dump_python(reply, mode="json")
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps([key, self._known[key]]) + "\n")
        return reply
