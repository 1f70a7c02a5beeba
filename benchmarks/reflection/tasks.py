"""The fixed tasks: which rows are measured, and which are left for tuning."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.reflection import constraints
from redraft.experiments.scoring import Scorer
from redraft.inputs.task_list import Row

MEASURED = {"code": 40, "prose": 30}
MOST_WORDS, WORDS_A_SENTENCE = 200, 15


@dataclass(frozen=True)
class TaskSet:
    tasks: list[dict[str, str]]
    scorer: Scorer | None = None


def rows_of(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def task_set(data: Path, name: str, *, tuning: bool) -> TaskSet:
    rows = _code(data) if name == "code" else _prose(data)
    # Every other row, from the second, is measured; all the rest are for tuning.
    measured = rows[1::2][: MEASURED[name]]
    chosen = [row for row in rows if row not in measured] if tuning else measured
    if name == "code":
        return TaskSet(
            [{"id": r["task_id"], "request": r["request"], "hidden_tests": r["hidden_test"]} for r in chosen]
        )
    labels = {str(row["key"]): row["constraints"] for row in chosen}

    async def scorer(row: Row, text: str) -> list[str]:
        return constraints.broken(text, labels[row.id])

    return TaskSet([{"id": str(row["key"]), "request": row["request"]} for row in chosen], scorer)


def _code(data: Path) -> list[dict[str, Any]]:
    return sorted(rows_of(data / "humaneval.jsonl"), key=lambda row: int(row["task_id"].partition("/")[2]))


def _prose(data: Path) -> list[dict[str, Any]]:
    rows = sorted(rows_of(data / "ifeval.jsonl"), key=lambda row: row["key"])
    return [row for row in rows if all(map(_is_everyday_and_short, row["constraints"]))]


def _is_everyday_and_short(constraint: constraints.Constraint) -> bool:
    args = constraint["args"]
    words = args.get("num_words", 0) + WORDS_A_SENTENCE * args.get("num_sentences", 0)
    too_long = args.get("relation") == "at least" and words > MOST_WORDS
    return constraint["kind"] in constraints.EVERYDAY and not too_long
