import json
from pathlib import Path

import pytest

from redraft.frontends.cli import status_of


@pytest.fixture
def command(capsysbinary):
    """Runs a command against a loopback server, giving (status, stdout, stderr)."""

    def run(server, *arguments):
        status = status_of([*arguments, "--model", "m", "--base-url", server.url])
        out, err = capsysbinary.readouterr()
        return status, out.decode(), " ".join(err.decode().split())

    return run


@pytest.fixture
def write():
    def write(rows, name="tasks.jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    return write


@pytest.fixture
def read():
    return lambda name="out.jsonl": [json.loads(line) for line in Path(name).read_text().splitlines()]
