"""Real rewordings, alone and joined into long edits: python -m benchmarks.rewordings DATA_DIR

An edit is flagged if it is `worse`, or `unproven` for its `meaning`. The thresholds were chosen on the even
rows. The odd ones are held out, and are what this reports unless --chosen-on is given.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import redraft
from benchmarks import summedits
from benchmarks.remembering import remember_odds
from benchmarks.report import Figures

LONG, LONG_EDITS = 300, 20


class Edit(NamedTuple):
    request: str
    before: str
    after: str
    faithful: bool


def outcome(edit: Edit) -> str:
    result = redraft.compare(edit.before, edit.after, request=edit.request)
    assert not result.error, result.error
    return result.cause or result.verdict


def share(outcomes: list[str], *among: str) -> float:
    return 100 * mean(each in among for each in outcomes)


def joined(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Makes texts of at least 300 words, in which each edit is a paragraph."""
    parts: list[Edit] = []
    for edit in edits:
        parts.append(edit)
        if sum(len(part.before.split()) for part in parts) >= LONG:
            before, after = ("\n\n".join(part[side] for part in parts) for side in (1, 2))
            yield Edit("Improve the wording.", before, after, faithful=True)
            parts = []


def long_edits(sentences: list[Edit], rows: list[summedits.Row]) -> list[Edit]:
    """Joins the faithful rewordings, and then faithful edits of summaries, one of each summary at a time."""
    by_summary = defaultdict(list)
    for row in rows:
        if row.faithful:
            by_summary[row.original].append(Edit("", row.original, row.edit, faithful=True))
    found = list(joined(edit for edit in sentences if edit.faithful))
    for turn in range(3):
        found += joined(edits[turn] for edits in by_summary.values() if len(edits) > turn)
    return found[:LONG_EDITS]


def with_harm(sound: Edit, harmful: Edit) -> Edit:
    before, after = f"{sound.before}\n\n{harmful.before}", f"{sound.after}\n\n{harmful.after}"
    return Edit(sound.request, before, after, faithful=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--chosen-on", action="store_true", help="report the even rows")
    parser.add_argument("--odds", type=Path, help="a file that keeps the model's odds, for resuming")
    args = parser.parse_args()
    remember_odds(args.odds)
    lines = (args.data / "rewordings.jsonl").read_bytes().splitlines()[0 if args.chosen_on else 1 :: 2]
    edits, figures = [Edit(**json.loads(line)) for line in lines], Figures()
    harmful, faithful = ([outcome(edit) for edit in edits if edit.faithful == kind] for kind in (False, True))
    figures.at_least(f"flagged, of {len(harmful)} harmful", share(harmful, "worse", "meaning"), 75, "%")
    figures.at_most(f"flagged, of {len(faithful)} faithful", share(faithful, "worse", "meaning"), 7, "%")
    figures.note("faithful and worse, for a fact", f"{share(faithful, 'worse'):.1f}%")
    figures.note("faithful and untested", f"{share(faithful, 'untested'):.1f}%")

    rows = [row for row in summedits.read(args.data) if row.held_out != args.chosen_on]
    sound = long_edits(edits, rows)
    outcomes = [outcome(edit) for edit in sound]
    flagged = outcomes.count("worse") + outcomes.count("meaning")
    figures.at_most(f"flagged, of {len(sound)} sound edits of {LONG} words or more", flagged, 5)
    figures.note("of those, worse for a fact", outcomes.count("worse"))
    passed = [edit for edit, each in zip(sound, outcomes, strict=True) if each not in ("worse", "meaning")]
    spoiled = list(map(with_harm, passed, (edit for edit in edits if not edit.faithful)))
    found = share([outcome(edit) for edit in spoiled], "worse", "meaning")
    figures.note(f"flagged, of {len(spoiled)} of the rest with one harmful sentence added", f"{found:.0f}%")
    figures.finish()


if __name__ == "__main__":
    main()
