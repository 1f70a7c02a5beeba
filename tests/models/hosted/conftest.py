import os
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field

import pytest

from redraft.core.calls import Message, Reply, Request
from redraft.core.protocols import Model
from redraft.files.secrets import masking
from redraft.models.providers import PROVIDERS
from redraft.models.resolve import resolve_models
from tests.support.loopback import Loopback, Response


@pytest.fixture(autouse=True)
def blank_slate(monkeypatch: pytest.MonkeyPatch) -> None:
    """No provider's setting, no `.env` further up, and no key seen by an earlier test."""
    for name in list(os.environ):
        if name.startswith(tuple(map(str.upper, PROVIDERS))):
            monkeypatch.delenv(name)
    monkeypatch.setattr(masking, "_keys", ())
    os.mkdir(".git")


@pytest.fixture
def server(monkeypatch: pytest.MonkeyPatch, blank_slate: None) -> Iterator[Loopback]:
    """A server that every provider's preset points at."""
    with Loopback() as server:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
        for name in PROVIDERS:
            monkeypatch.setenv(f"{name.upper()}_BASE_URL", server.url)
        yield server


@dataclass
class Caller:
    model: Model
    server: Loopback
    pieces: list[str] = field(default_factory=list)

    async def __call__(
        self, *responses: Response | str, stream: bool = False, prompt: str = "Write.", **options
    ) -> Reply:
        self.server.script.extend(responses)
        self.pieces.clear()
        messages = (Message(role="system", content="Be exact."), Message(role="user", content=prompt))
        await self.model.open()
        on_text = self.pieces.append if stream else None
        return await self.model.complete(Request("critique", messages, **options), on_text)

    @property
    def sent(self) -> dict:
        """The last request, less what every request has."""
        return {k: v for k, v in self.server.requests[-1].body.items() if k not in ("model", "messages")}


@pytest.fixture
async def connect(server: Loopback, monkeypatch: pytest.MonkeyPatch) -> AsyncIterator[Callable[..., Caller]]:
    models = []

    def connect(name: str = "any-model", **options) -> Caller:
        provider = name.partition(":")[0]
        if provider not in PROVIDERS:
            options = options or {"base_url": server.url}
        elif provider != "ollama":
            monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"key-for-{provider}")
        models.append(resolve_models({"writer": name}, **options)["writer"])
        return Caller(models[-1], server)

    yield connect
    for model in models:
        await model.close()


@pytest.fixture
def ask(connect: Callable[..., Caller]) -> Caller:
    return connect()
