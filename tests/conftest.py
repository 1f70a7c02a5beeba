import os

import pytest


@pytest.fixture(autouse=True)
def _nothing_of_the_users(tmp_path_factory, monkeypatch):
    """No test sees the user's keys, settings or journal, so none can reach a real provider."""
    for name in list(os.environ):
        private = name.startswith(("REDRAFT_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "OTEL_"))
        if name.endswith("_API_KEY") or (private and name != "REDRAFT_CACHE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("REDRAFT_RETRY_DELAY", "0.001")
    # Away from any .env in the checkout.
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
