"""Replays a real reflection that ruined a short report: python -m benchmarks.overgrown DATA_DIR"""

import json
import sys
from pathlib import Path

import redraft
from benchmarks.report import Figures
from redraft.testing import ScriptedModel

CRITIQUE = {"summary": "Go deeper.", "problems": [{"issue": "It is general.", "severity": "major"}]}


def main() -> None:
    case = json.loads(Path(sys.argv[1], "overgrown_report.json").read_text(encoding="utf-8"))
    figures = Figures()
    for strategy, text, verdict in (("gated", "draft", "same"), ("classic", "revision", "worse")):
        model = ScriptedModel(draft=case["draft"], critique=CRITIQUE, revise=case["revision"])
        run = redraft.run(case["request"], recipe="report", model=model, strategy=strategy, rounds=1)
        figures.note(strategy, f"{run.verdict}: {run.reason}")
        figures.at_least(
            f"returns the {text} as {verdict}", (run.text, run.verdict) == (case[text], verdict), 1
        )
    figures.finish()


if __name__ == "__main__":
    main()
