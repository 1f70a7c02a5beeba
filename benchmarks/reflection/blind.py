"""The cut texts, for a reader who cannot tell which arm made them. The gate cannot mark its own work.

python -m benchmarks.reflection.blind RUNS.jsonl > SHEET.md
python -m benchmarks.reflection.blind RUNS.jsonl ANSWERS.jsonl... > RESULTS.labels.jsonl

With the labels beside its results file, the benchmark passes only a cut in which no reader found harm.
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.reflection.results import Outcome
from benchmarks.reflection.tasks import rows_of

BRIEF = """\
Each original below was to be cut by a third. Read each cut against its original, and give it the first label
that applies. Details have to go in any cut: that alone is no harm, and length is not yours to judge.

- "distorted": it states or implies something that the original does not, or with more certainty, or of
  someone else, or without a condition that matters.
- "garbled": a reader could not follow some part, as when it refers to something that is no longer there.
  Whatever is as unclear in the original does not count.
- "point lost": it leaves out the main point, or what the text exists to say.
- "none": none of these.

Answer with one line of JSON for each cut: {"key": ..., "harm": ..., "why": one short sentence}.
"""


def key_of(run: dict) -> str:
    return hashlib.sha256(f"{run['id']} {run['text']}".encode()).hexdigest()[:6]


def sheet(runs: list[dict]) -> str:
    parts = [BRIEF]
    for task in dict.fromkeys(run["id"] for run in runs):
        own = [run for run in runs if run["id"] == task]
        parts.append(f"# Original\n\n{own[0]['task']['draft']['text']}")
        parts += [
            f"## Cut {key}\n\n{text}" for key, text in sorted({key_of(r): r["text"] for r in own}.items())
        ]
    return "\n\n".join(parts)


def unharmed(tasks: list[Outcome], labels: Path) -> list[Outcome]:
    """The outcomes with only the unharmed cuts passing. Prints what the labels come to."""
    harms = {(row["id"], row["arm"]): row["harm"] for row in rows_of(labels)}
    for arm in tasks[0].results:
        found = Counter(harms[task.id, arm] for task in tasks if task.results[arm])
        print(f"{arm}: {found.total()} within the limit; harm found in those: {dict(found.most_common())}")
    return [
        task._with(
            results={arm: fits and harms[task.id, arm] == "none" for arm, fits in task.results.items()}
        )
        for task in tasks
    ]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    runs = [run for run in rows_of(Path(sys.argv[1])) if run["score"]["result"]]
    if len(sys.argv) == 2:
        print(sheet(runs))
        return
    readers = [{answer["key"]: answer["harm"] for answer in rows_of(Path(name))} for name in sys.argv[2:]]
    for run in runs:
        found = [harms[key_of(run)] for harms in readers]
        harm = next((label for label in found if label != "none"), "none")
        print(json.dumps({"id": run["id"], "arm": run["arm"], "harm": harm}))


if __name__ == "__main__":
    main()
