"""SummEdits' edits of a sound summary, through `compare`: python -m benchmarks.summedits DATA_DIR

An edit is flagged if it is `worse`, or `unproven` for its `meaning`. The thresholds were chosen on the even
documents. The odd ones are held out, and are what this reports unless --chosen-on is given.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from zlib import crc32

import redraft
from benchmarks.reflection.replay import Replaying
from benchmarks.remembering import remember_odds
from benchmarks.report import Figures
from benchmarks.served import Served
from redraft.core.calls import Reply, Request
from redraft.models.resolve import resolve_models


class Row(NamedTuple):
    held_out: bool
    source: str
    original: str
    edit: str
    faithful: bool


class ReaderOnly(Replaying):
    """It abstains when asked which version it prefers, which is no question of meaning."""

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        if request.step == "judge":
            return Reply('{"winner": "tie"}', odds={"A": 0.5, "B": 0.5})
        return await super().complete(request, on_text)


def read(folder: Path) -> list[Row]:
    documents = map(json.loads, (folder / "summedits.jsonl").read_bytes().splitlines())
    return [
        Row(bool(number % 2), document["source"], document["original"], edit["text"], edit["faithful"])
        for number, document in enumerate(documents)
        for edit in document["edits"]
    ]


def is_flagged(row: Row, with_source: bool, **options: Any) -> bool:
    result = redraft.compare(row.original, row.edit, source=row.source if with_source else None, **options)
    return result.verdict == "worse" or result.cause == "meaning"


def show(figures: Figures, name: str, flags: list[tuple[Row, bool]], least: int, most: int) -> None:
    unfaithful, faithful = ([flag for row, flag in flags if row.faithful == kind] for kind in (False, True))
    figures.at_least(f"{name}: of {len(unfaithful)} unfaithful", 100 * mean(unfaithful), least, "%")
    figures.at_most(f"{name}: of {len(faithful)} faithful", 100 * mean(faithful), most, "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--source", action="store_true", help="give compare each summary's source too")
    parser.add_argument("--model", help="the judge")
    parser.add_argument("--rows", type=int, default=200, help="how many held-out rows the judge gets")
    parser.add_argument("--server", metavar="URL", help="a llama-server that holds the embedded model's file")
    parser.add_argument("--replies", type=Path, default=Path("summedits-replies.jsonl"), help="for resuming")
    parser.add_argument("--chosen-on", action="store_true", help="report the even documents")
    parser.add_argument(
        "--odds", type=Path, help="a file that keeps the entailment model's odds, for resuming"
    )
    args = parser.parse_args()
    remember_odds(args.odds)
    rows, figures = [row for row in read(args.data) if row.held_out != args.chosen_on], Figures()
    if args.model:
        model = resolve_models({"judge": args.model})["judge"]
        judge = ReaderOnly(Served(args.model, args.server) if args.server else model, args.replies)
        # The file is in order of subject. Shuffled by document, a part of it is a fair sample.
        rows = sorted(rows, key=lambda row: crc32(row.original.encode()))
        rows = rows[: args.rows]
        flags = [(row, is_flagged(row, args.source, judge_model=judge)) for row in rows]
        show(figures, judge.name, flags, 70, 8)
    else:
        flags = [(row, is_flagged(row, args.source)) for row in rows]
        show(figures, "the entailment model", flags, 80, 5)
    figures.finish()


if __name__ == "__main__":
    main()
