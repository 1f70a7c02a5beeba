import pytest

from redraft.runs.journal import Journal
from tests.support import saved_runs


@pytest.fixture
def events():
    return saved_runs.events()


@pytest.fixture
def run(events):
    return events[-1].run


@pytest.fixture
def journal():
    with Journal(patience=0.05) as opened:
        yield opened
