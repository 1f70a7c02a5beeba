"""The embedded model as the loop sees it."""

import asyncio
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from redraft.core.calls import Fault, Reply, Request
from redraft.core.errors import ModelError, RedraftError, UsageError, missing_extra
from redraft.models import keys
from redraft.models.local.child import Child
from redraft.models.local.known import DEFAULT, KNOWN, UNMEASURED
from redraft.models.local.names import HubModel, parse_name

# SmolLM2 takes 0.2 MB for each token of window, so this keeps a run on it under 3 GB.
DEFAULT_WINDOW = 7168
_SMALLEST_WINDOW, _LARGEST_WINDOW = 256, 2**24
_TO_RUN = ("xllamacpp",)
_TO_INSTALL = ("filelock", "gguf", "huggingface_hub", "ml_dtypes", "safetensors")


class LocalModel:
    """This is the model that is named `local`, `local:PATH.gguf` or `local:OWNER/REPO[:QUANT]`."""

    def __init__(self, name: str = "local") -> None:
        self.name = DEFAULT.name if name == "local" else name
        """The name is in full, so that a saved run goes on with the same model when the default changes."""
        self.window: int | None = None
        self._source = parse_name(name)
        known = KNOWN.get(self._source.repo) if isinstance(self._source, HubModel) else None
        self.profile = known.profile if known else UNMEASURED
        self._wanted_window = _wanted_window()

    async def open(self) -> None:
        _require(_TO_RUN)
        from redraft.models.local.engine import load

        self.window = (await load(await self.file(), self._wanted_window)).window

    async def file(self) -> Path:
        """Returns the GGUF file, which is downloaded and converted if this is its first use."""
        if isinstance(self._source, Path):
            return self._source
        return self._source.cached() or await _install(self._source)

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        from redraft.models.local.chat import NO_USAGE, chat
        from redraft.models.local.engine import load
        from redraft.models.local.note import with_note

        try:
            endpoint = await load(await self.file(), self._wanted_window)
        except RedraftError as error:
            return Reply(fault=Fault(kind="rejected", message=str(error)), usage=NO_USAGE)
        reply = await chat(endpoint, request, on_text)
        return await with_note(endpoint, request, reply) if request.note else reply

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def close(self) -> None:
        """Does nothing, since the engine stays loaded for the next run until the process ends."""


def _wanted_window() -> int:
    setting = keys.setting("REDRAFT_CONTEXT_TOKENS")
    if not setting:
        return DEFAULT_WINDOW
    if not (
        setting.isdecimal() and len(setting) < 10 and _SMALLEST_WINDOW <= int(setting) <= _LARGEST_WINDOW
    ):
        raise UsageError(
            f"REDRAFT_CONTEXT_TOKENS is {setting!r}. "
            f"Set it to a whole number from {_SMALLEST_WINDOW} to {_LARGEST_WINDOW}, or unset it."
        )
    return int(setting)


def _require(modules: tuple[str, ...]) -> None:
    if not all(map(find_spec, modules)):
        raise missing_extra("local", "The embedded model")


async def _install(model: HubModel) -> Path:
    """Fetches a model in a child process, showing its progress, and returns its file."""
    from redraft.models.local.progress import Display

    _require(_TO_INSTALL)
    child = Child("local.install", model.repo, *filter(None, [model.quant]))
    display = Display()
    try:
        while message := await asyncio.to_thread(child.receive):
            display.show(message)
        if path := model.cached():
            return path
        raise ModelError(f"Fetching {model.repo} stopped early ({child.last_words()}). Run again to retry.")
    finally:
        child.stop()
        display.close()
