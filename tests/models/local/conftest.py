import threading

import pytest

from redraft.models.local import engine
from redraft.models.local.convert import Converter
from tests.support.hub import Hub, tiny_llama


@pytest.fixture(scope="module", autouse=True)
def _unload_engines():
    yield
    engine.unload()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty hub, with empty caches in front of it."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("REDRAFT_CACHE", str(tmp_path / "cache"))
    for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.proceed.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def convert(tmp_path):
    """Converts the tiny model, with changes to its configuration, and gives the file."""

    def converted(quant="Q4_0", **changes):
        for name, data in tiny_llama(**changes).items():
            (tmp_path / name).write_bytes(data)
        target = tmp_path / "tiny model.gguf"
        Converter(tmp_path).write(sorted(tmp_path.glob("*.safetensors")), quant, target, lambda *_: None)
        return target

    return converted
