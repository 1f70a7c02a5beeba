import os

import pytest

from redraft.files.secrets import masking
from redraft.models import entailment
from redraft.text.python import parsing
from tests.support.entailment import StandIn

# For fixtures of a wider scope, which are set up before `stand_in`.
os.environ["REDRAFT_MEANING_MODEL"] = "off"


@pytest.fixture(autouse=True)
def _nothing_of_the_users(tmp_path_factory, monkeypatch):
    """No test sees the user's keys, settings or journal, so none can reach a real provider."""
    for name in list(os.environ):
        private = name.startswith(("REDRAFT_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "OTEL_"))
        if name.endswith("_API_KEY") or (private and name != "REDRAFT_CACHE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("REDRAFT_RETRY_DELAY", "0.001")
    # A process remembers the secrets and the Python of each project that it has read.
    for name, empty in (("_unread", []), ("_secrets", {}), ("_index", {})):
        monkeypatch.setattr(masking, name, empty)
    monkeypatch.setattr(parsing, "_projects_python", None)
    # Away from any .env in the checkout.
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture(autouse=True)
def stand_in(_nothing_of_the_users, monkeypatch):
    """No test loads the entailment model unless it asks for `real_reader`. A child process has none."""
    reader = StandIn()
    monkeypatch.setattr(entailment, "reader", lambda: reader)
    monkeypatch.setenv("REDRAFT_MEANING_MODEL", "off")
    return reader


@pytest.fixture
def real_reader(stand_in, monkeypatch):
    monkeypatch.setattr(entailment, "reader", entailment.process.reader)
    monkeypatch.delenv("REDRAFT_MEANING_MODEL")


@pytest.fixture
def no_reader(real_reader, monkeypatch):
    """As if the `meaning` extra were not installed."""
    monkeypatch.setattr(entailment.process, "find_spec", lambda name: None)
