"""Grounding on DeFacto's summaries, with no model: python -m benchmarks.defacto DATA_DIR"""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import redraft
from benchmarks.report import Figures


def is_flagged(summary: str, source: str) -> bool:
    findings = redraft.check(summary, source=source).findings
    return any(finding.check == "grounding" and finding.status == "fail" for finding in findings)


def main(folder: Path) -> None:
    lines = (folder / "defacto.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in lines]
    faulty = [row for row in rows if row["has_error"]]
    sound = [row for row in rows if not row["has_error"]]
    caught = 100 * mean(is_flagged(row["summary"], row["source"]) for row in faulty)
    cleared = 100 * mean(not is_flagged(row["summary"], row["source"]) for row in sound)
    verdicts = Counter(
        redraft.compare(row["summary"], row["corrected"], source=row["source"]).verdict for row in faulty
    )

    figures = Figures()
    figures.note("faulty summaries flagged", f"{caught:.1f}% of {len(faulty)}")
    figures.note("sound summaries passed", f"{cleared:.1f}% of {len(sound)}")
    figures.at_least("balanced accuracy", (caught + cleared) / 2, 77, "%")
    figures.at_least("compare prefers the correction", 100 * verdicts["better"] / len(faulty), 60, "%")
    figures.at_most("compare prefers the faulty summary", 100 * verdicts["worse"] / len(faulty), 2, "%")
    figures.finish()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
