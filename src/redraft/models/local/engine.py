"""Loaded models. Each is loaded once a process, and belongs to no run and no event loop."""

import asyncio
import atexit
import os
import re
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

import httpx2

from redraft.core.errors import ModelError, RedraftError, UsageError
from redraft.models.local.child import Child
from redraft.models.local.names import check_gguf, remedy_for_damage

_LOAD_ERROR = re.compile(r"error loading model[^:]*: (?:error loading model[^:]*: )?(.+)")
_NO_MEMORY = re.compile(r"failed to allocate|unable to allocate|bad_alloc|^Killed")


@dataclass(frozen=True, slots=True)
class EngineAddress:
    url: str
    key: str = field(repr=False)
    window: int

    def client(self) -> httpx2.AsyncClient:
        # No proxy must see this traffic, there is no TLS to verify, and a queued call may wait long.
        headers = {"Authorization": f"Bearer {self.key}"}
        return httpx2.AsyncClient(
            base_url=self.url, headers=headers, trust_env=False, verify=False, timeout=None
        )


class _Engine:
    def __init__(self, path: Path, window: int) -> None:
        check_gguf(path)
        self._path = path
        self.child = Child("local.server", str(path), str(window))
        self.ready: Future[EngineAddress] = Future()
        # Once running it cannot be cancelled, so a caller who gives up does not fail the others.
        self.ready.set_running_or_notify_cancel()
        threading.Thread(target=self._load, daemon=True).start()

    def _load(self) -> None:
        """Waits for the child to load the model, and sets `ready` to its address or its error."""
        try:
            address = self.child.receive()
            if address is None:
                raise self._failure()
            self.ready.set_result(asyncio.run(_describe(address["url"], address["key"])))
        except Exception as error:
            self.child.stop()
            known = isinstance(error, RedraftError)
            self.ready.set_exception(error if known else ModelError(stopped_message(error), "unavailable"))

    def _failure(self) -> RedraftError:
        """Makes the error that explains, from its log, why the engine did not load."""
        log, last_words = self.child.log(), self.child.last_words()
        if any(map(_NO_MEMORY.search, [*log, last_words])):
            return ModelError(
                f"There is not enough memory for {self._path.name}. "
                "Lower REDRAFT_CONTEXT_TOKENS, or name a smaller model."
            )
        if last_words.startswith(("ImportError", "ModuleNotFoundError", "Illegal instruction")):
            return ModelError(
                f"llama.cpp does not run here ({last_words}). Reinstall xllamacpp, or use a hosted model."
            )
        reasons = (match[1].strip()[:160] for match in map(_LOAD_ERROR.search, log) if match)
        return UsageError(
            f"{self._path} is damaged, or is not a model that llama.cpp can load "
            f"({next(reasons, last_words)}). {remedy_for_damage(self._path)}"
        )


_engines: dict[tuple[int, str, int], _Engine] = {}
_starting = threading.Lock()


async def load(path: Path, window: int) -> EngineAddress:
    """Returns the address of the engine for this file, starting it if it is not running."""
    key = (os.getpid(), os.path.realpath(path), window)
    with _starting:
        if not _engines:
            atexit.register(unload)
        engine = _engines.get(key)
        if engine is None or not engine.child.alive:
            engine = _engines[key] = _Engine(path, window)
    return await asyncio.wrap_future(engine.ready)


def unload() -> None:
    """Stop the engines that this process started; a forked one leaves its parent's alone."""
    for key in [key for key in _engines if key[0] == os.getpid()]:
        _engines.pop(key).child.stop()


def stopped_message(error: Exception) -> str:
    """Words the error for an engine that stopped answering."""
    return (
        f"The embedded model stopped answering ({type(error).__name__}), perhaps for want of memory. "
        "Lower REDRAFT_CONTEXT_TOKENS, or name a smaller model."
    )


async def _describe(url: str, key: str) -> EngineAddress:
    """Asks a newly started engine for its real window, and returns its address with that."""
    # llama.cpp lowers the window to what the model was trained for.
    async with EngineAddress(url, key, 0).client() as client:
        properties = (await client.get("/props")).json()
    return EngineAddress(url, key, properties["default_generation_settings"]["n_ctx"])
