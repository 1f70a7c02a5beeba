"""A model served by Ollama, which cuts a long prompt in silence and so must be asked for its window."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from redraft.core.profile import Profile
from redraft.models import keys
from redraft.models.body import as_dict
from redraft.models.hosted import HostedModel
from redraft.models.providers import Endpoint
from redraft.models.transport import OwnTransport, http_client
from redraft.models.usage import amount

if TYPE_CHECKING:
    from httpx2 import AsyncClient

_LEAST_DEFAULT_WINDOW = 4096
_SMALL_BELOW_PARAMETERS = 2e9
_UNITS = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


class OllamaModel(HostedModel):
    def __init__(self, name: str, model: str, endpoint: Endpoint) -> None:
        super().__init__(name, model, endpoint, OwnTransport(endpoint))
        self._window_is_given, self._answered = self.window is not None, False
        self.window = self.window or int(keys.number("OLLAMA_CONTEXT_LENGTH") or _LEAST_DEFAULT_WINDOW)

    async def open(self) -> None:
        import httpx2

        await super().open()
        if self._answered:
            return
        # If Ollama is down or lacks the model, the first call says so.
        with suppress(httpx2.HTTPError, ValueError):
            async with http_client(self._endpoint) as http:
                self._learn(await self._listed(http) or await self._loaded(http))

    async def _loaded(self, http: "AsyncClient") -> dict[str, Any]:
        """`/api/show` has only the trained window. The one in use is settled on loading, by the memory."""
        await self._ask(http, "POST", "generate", {"model": self._model, "stream": False})
        return await self._listed(http)

    async def _listed(self, http: "AsyncClient") -> dict[str, Any]:
        running = as_dict(await self._ask(http, "GET", "ps")).get("models")
        names = (self._model.lower(), f"{self._model.lower()}:latest")
        entries = map(as_dict, running if isinstance(running, list) else ())
        return next((entry for entry in entries if str(entry.get("name")).lower() in names), {})

    async def _ask(self, http: "AsyncClient", method: str, route: str, body: object = None) -> Any:
        endpoint = self._endpoint
        response = await http.request(
            method,
            f"{endpoint.url.removesuffix('/v1')}/api/{route}",
            json=body,
            params=endpoint.query,
            headers={"Authorization": endpoint.authorization} if endpoint.authorization else None,
            timeout=self._timeout if body else self._stall,
        )
        return response.raise_for_status().json()

    def _learn(self, entry: dict[str, Any]) -> None:
        self._answered = bool(entry)
        if not self._window_is_given:
            self.window = int(amount(entry.get("context_length")) or 0) or self.window
        if size := re.fullmatch(
            r"([\d.]+)([KMBT])", str(as_dict(entry.get("details")).get("parameter_size"))
        ):
            self.profile = Profile(small=float(size[1]) * _UNITS[size[2]] < _SMALL_BELOW_PARAMETERS)
