"""Invented changes to small projects, each with the outcomes that are right for it. All are model-written."""

import json
from pathlib import Path

import redraft
from tests.support.repositories import changed

FOLDER = Path(__file__).parents[1] / "code" / "examine"
CHANGES = {
    row["name"]: row
    for name in ("changes.jsonl", "relatives.jsonl")
    for row in map(json.loads, (FOLDER / name).read_text().splitlines())
}


def reviewed(name):
    """Commits the base in the current folder, lays the change over it, and reviews that."""
    row = CHANGES[name]
    changed(row["base"], row["change"])
    options = {}
    for flag, value in zip(row["flags"][::2], row["flags"][1::2], strict=True):
        options[flag[2:].replace("-", "_")] = float(value) if value.isdigit() else value
    return redraft.review(**options)


def outcome(result):
    return result.cause or result.verdict
