"""A model served by Ollama, which cuts a long prompt in silence and so must be asked for its window."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from redraft.core.profile import Profile
from redraft.models import keys
from redraft.models.body import as_dict, parse
from redraft.models.hosted import HostedModel
from redraft.models.providers import Endpoint
from redraft.models.transport import HttpStatusError, OwnTransport
from redraft.models.usage import amount

_LEAST_DEFAULT_WINDOW = 4096
_SMALL_BELOW_PARAMETERS = 2e9
_UNITS = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


class OllamaModel(HostedModel):
    def __init__(self, name: str, model: str, endpoint: Endpoint) -> None:
        self._http = OwnTransport(endpoint)
        super().__init__(name, model, endpoint, self._http)
        self._window_is_given, self._answered = self.window is not None, False
        self.window = self.window or int(keys.number("OLLAMA_CONTEXT_LENGTH") or _LEAST_DEFAULT_WINDOW)

    async def open(self) -> None:
        await super().open()
        if self._answered:
            return
        from aiohttp import ClientError

        # If Ollama is down or lacks the model, the first call says so.
        try:
            with suppress(ClientError, HttpStatusError, OSError):
                self._learn(await self._running_entry() or await self._entry_after_loading())
        finally:
            await self._http.close()

    async def _entry_after_loading(self) -> dict[str, Any]:
        """Has Ollama load the model, since only then does it settle on a window, by the free memory."""
        await self._ask("POST", "generate", {"model": self._model, "stream": False})
        return await self._running_entry()

    async def _running_entry(self) -> dict[str, Any]:
        """Returns the model's entry in Ollama's list of loaded models, or an empty one."""
        running = as_dict(await self._ask("GET", "ps")).get("models")
        names = (self._model.lower(), f"{self._model.lower()}:latest")
        entries = map(as_dict, running if isinstance(running, list) else ())
        return next((entry for entry in entries if str(entry.get("name")).lower() in names), {})

    async def _ask(self, method: str, route: str, body: object = None) -> Any:
        """Returns the JSON that one of Ollama's own routes answers with."""
        url, answer = f"{self._endpoint.url.removesuffix('/v1')}/api/{route}", bytearray()
        async with asyncio.timeout(self._timeout if body else self._stall):
            await self._http.request(method, url, body, answer.extend)
        return parse(bytes(answer))

    def _learn(self, entry: dict[str, Any]) -> None:
        """Takes the window, and whether the model is small, from its entry in Ollama's list."""
        self._answered = bool(entry)
        if not self._window_is_given:
            self.window = int(amount(entry.get("context_length")) or 0) or self.window
        if size := re.fullmatch(
            r"([\d.]+)([KMBT])", str(as_dict(entry.get("details")).get("parameter_size"))
        ):
            self.profile = Profile(small=float(size[1]) * _UNITS[size[2]] < _SMALL_BELOW_PARAMETERS)
