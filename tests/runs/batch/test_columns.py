import csv
import json
from pathlib import Path

import pytest

from tests.support.loopback import Loopback
from tests.support.script import REQUEST, bees


@pytest.fixture
def batch(command, write):
    """Gives the status, stderr and the number of calls."""

    def run(rows, output="out.jsonl"):
        write(rows)
        with Loopback(*[bees(2)] * len(rows)) as server:
            status, _, err = command(server, "batch", "tasks.jsonl", "-o", output, "--strategy", "single")
            return status, err, len(server.requests)

    return run


def test_a_prompt_beside_a_source_is_refused_unless_there_is_a_request_column(batch):
    row = {"id": "1", "prompt": "List the dances.", "source": bees(4), "recipe": "summary"}
    status, err, calls = batch([row])
    assert (status, calls) == (2, 0) and "'prompt'" in err
    assert batch([{**row, "request": ""}])[2] == 1


def test_a_column_that_is_nearly_right_gets_its_spelling(batch):
    meant = {"Requirements": "require", "rules": "require", "sources": "source", "test": "tests"}
    meant |= {"Source 2": "source", "reqiure": "require"}
    others = ["text", "resource", "source_url", "team"]
    _, err, _ = batch([{"request": REQUEST, **dict.fromkeys([*meant, *others], "x")}])
    for column, name in meant.items():
        assert err.partition(f"'{column}'")[2].partition("?")[0].endswith(f"Did you mean '{name}'")
    assert not any(f"'{column}'" in err for column in others)


@pytest.mark.parametrize(
    ("cell", "spelled"),
    [
        ("avoid=flood; words=..10", '["avoid=flood", "words=..10"]'),
        ("words=..10,avoid=flash flood", '["words=..10", "avoid=flash flood"]'),
        ("include=bees starts-with=Honey | json", '["include=bees", "starts-with=Honey", "json"]'),
        ("avoid=a; b=c", None),
    ],
)
def test_rules_on_one_line_get_their_spelling(batch, cell, spelled):
    _, err, _ = batch([{"request": REQUEST, "require": cell}])
    assert spelled in err if spelled else "one rule" not in err


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_a_changed_carried_column_reaches_the_result_with_no_call(batch, output):
    def results():
        with open(output, newline="") as file:
            return list(csv.DictReader(file) if output.endswith("csv") else map(json.loads, file))

    rows = [{"id": name, "request": REQUEST, "team": "red", "text": "mine", "note": "n"} for name in "ab"]
    batch(rows, output)
    before = results()
    rows[0] |= {"team": "blüe,\nteam", "text": "ours"}
    del rows[0]["note"]
    assert batch(rows, output)[::2] == (0, 0)
    changed = {"team": "blüe,\nteam", "task_text": "ours", "note": ""}
    assert [{"note": "", **row} for row in results()] == [
        row | changed if row["id"] == "a" else row for row in before
    ]
    written = Path(output).read_bytes()
    assert batch(rows, output)[::2] == (0, 0) and Path(output).read_bytes() == written
