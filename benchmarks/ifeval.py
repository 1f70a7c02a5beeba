"""How often `check` with only a request fails the responses that break its constraints, and no others.

python -m benchmarks.ifeval DATA_DIR
"""

import argparse
import json
from pathlib import Path

import redraft
from benchmarks.report import Figures

EVERYDAY = {
    "length_constraints:number_words",
    "length_constraints:number_sentences",
    "length_constraints:number_paragraphs",
    "detectable_format:number_bullet_lists",
    "detectable_format:json_format",
    "keywords:existence",
    "keywords:forbidden_words",
    "keywords:frequency",
    "punctuation:no_comma",
    "change_case:english_lowercase",
    "change_case:english_capital",
    "startend:end_checker",
}


def percent_failed(rows: list[dict]) -> float:
    failed = sum(not redraft.check(row["response"], request=row["request"]).passed for row in rows)
    return 100 * failed / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ifeval.jsonl")
    with (parser.parse_args().data / "ifeval.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    broken = [{each["kind"] for each in row["constraints"] if not each["followed"]} for row in rows]
    breaking = [row for row, kinds in zip(rows, broken, strict=True) if kinds & EVERYDAY]
    following = [row for row, kinds in zip(rows, broken, strict=True) if not kinds]

    figures = Figures()
    figures.at_least(
        f"failed, of {len(breaking)} that break an everyday constraint", percent_failed(breaking), 80, "%"
    )
    figures.at_most(
        f"failed, of {len(following)} that follow every constraint", percent_failed(following), 5, "%"
    )
    figures.finish()


if __name__ == "__main__":
    main()
