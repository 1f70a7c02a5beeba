import threading

import pytest

from tests.support.hub import Hub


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
