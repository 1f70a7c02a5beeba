import pytest

from tests.support.agents import Agent


@pytest.fixture
def agent_of(capfd, monkeypatch):
    return lambda host, *arguments: Agent(host, capfd, monkeypatch, *arguments)


@pytest.fixture
def agent(agent_of):
    return agent_of("claude")
