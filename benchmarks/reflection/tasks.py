"""The fixed tasks: which rows are measured, and which are left for tuning."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import mutants, quixbugs
from benchmarks.reflection import constraints
from redraft.runs.batch.task_list import TaskRow
from redraft.runs.eval.scoring import Scorer

MOST_WORDS, WORDS_A_SENTENCE = 200, 15
REPAIR, CUT = "Fix the bug in `{}`.", "Cut this by a third, to at most {} words."
WORDS_TO_CUT, ARTICLES = range(100, 221), 28
# An answer that had to be all capitals, say, or JSON, is no ordinary text to cut.
_PLAIN = ("keywords", "length_constraints:number_w", "length_constraints:number_s", "detectable_content")


@dataclass(frozen=True)
class TaskSet:
    tasks: list[dict[str, str]]
    scorer: Scorer | None = None


def rows_of(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def task_set(data: Path, name: str, *, tuning: bool) -> TaskSet:
    return SETS[name](data, tuning)


def _part(rows: list[Any], count: int, tuning: bool) -> list[Any]:
    """Every other row, from the second, is measured; all the rest are for tuning."""
    measured = rows[1::2][:count]
    return [row for row in rows if row not in measured] if tuning else measured


def _humaneval(data: Path, tuning: bool) -> list[dict[str, Any]]:
    rows = sorted(rows_of(data / "humaneval.jsonl"), key=lambda row: int(row["task_id"].partition("/")[2]))
    return _part(rows, 40, tuning)


def _code(data: Path, tuning: bool) -> TaskSet:
    rows = _humaneval(data, tuning)
    return TaskSet(
        [{"id": r["task_id"], "request": r["request"], "hidden_tests": r["hidden_test"]} for r in rows]
    )


def _repair(data: Path, tuning: bool) -> TaskSet:
    """All of QuixBugs is measured, so tuning plants a bug in one line of each other HumanEval solution."""
    if tuning:
        return TaskSet([task for row in _humaneval(data, tuning) if (task := _planted(row))])
    rows = rows_of(data / "quixbugs.jsonl")
    return TaskSet([_to_repair(r["name"], r["name"], r["buggy"], quixbugs.tests_for(r)) for r in rows])


def _planted(row: dict[str, Any]) -> dict[str, str] | None:
    bugs = list(mutants.edits(row["reference"], mutants.mutations, one_line=True))
    tests = "\n".join(row["visible_tests"])
    if not (bugs and tests):
        return None
    return _to_repair(row["task_id"], row["entry_point"], Random(row["task_id"]).choice(bugs), tests)


def _to_repair(name: str, function: str, draft: str, tests: str) -> dict[str, str]:
    return {"id": name, "request": REPAIR.format(function), "draft": draft, "tests": tests}


def _briefs(data: Path, tuning: bool) -> TaskSet:
    rows = sorted(rows_of(data / "ifeval.jsonl"), key=lambda row: row["key"])
    chosen = _part([row for row in rows if all(map(_is_everyday_and_short, row["constraints"]))], 30, tuning)
    labels = {str(row["key"]): row["constraints"] for row in chosen}

    async def scorer(row: TaskRow, text: str) -> list[str]:
        return constraints.broken(text, labels[row.id])

    return TaskSet([{"id": str(row["key"]), "request": row["request"]} for row in chosen], scorer)


def _is_everyday_and_short(constraint: constraints.Constraint) -> bool:
    args = constraint["args"]
    words = args.get("num_words", 0) + WORDS_A_SENTENCE * args.get("num_sentences", 0)
    too_long = args.get("relation") == "at least" and words > MOST_WORDS
    return constraint["kind"] in constraints.EVERYDAY and not too_long


def _cutting(data: Path, tuning: bool) -> TaskSet:
    """News, abstracts, earnings calls and a model's answers. Only the length is scored here."""

    def texts(name: str, field: str, fit: Callable[[dict[str, Any]], bool]) -> list[tuple[str, str]]:
        rows = enumerate(rows_of(data / f"{name}.jsonl"), 1)
        found = [(f"{name}:{line}", row[field].strip()) for line, row in rows if fit(row)]
        return [(place, text) for place, text in found if len(text.split()) in WORDS_TO_CUT]

    pool = [
        *texts("defacto", "source", bool)[:ARTICLES],
        # A full stop that stands alone divides the turns of a dialogue.
        *texts("summedits", "source", lambda row: "." not in row["source"].split()[:20]),
        *texts(
            "ifeval", "response", lambda row: all(c["kind"].startswith(_PLAIN) for c in row["constraints"])
        ),
    ]
    drafts = dict(_part(pool, 30, tuning))
    limits = {place: 2 * words(text) // 3 for place, text in drafts.items()}

    async def scorer(row: TaskRow, text: str) -> list[str]:
        return ["too long"] * (words(text) > limits[row.id])

    tasks = [{"id": at, "request": CUT.format(limits[at]), "draft": text} for at, text in drafts.items()]
    return TaskSet(tasks, scorer)


def words(text: str) -> int:
    return sum(any(map(str.isalnum, piece)) for piece in text.split())


SETS = {"code": _code, "repair": _repair, "briefs": _briefs, "cutting": _cutting}
