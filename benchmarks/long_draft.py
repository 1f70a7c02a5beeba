"""CPU and journal space of "Fix the grammar." on long drafts: python -m benchmarks.long_draft"""

import os
import re
import tempfile
import time
from pathlib import Path

import redraft
from benchmarks.long_source import prose
from benchmarks.report import Figures
from redraft.testing import ScriptedModel

CRITIQUE = {"summary": "Slips.", "problems": [{"issue": "A verb is wrong.", "severity": "major"}]}


def corrected(prompt: str) -> str:
    return re.split(r"<passage>\n|\n</passage>", prompt)[1].replace(" were told ", " was told ")


def cost(words: int) -> tuple[float, int]:
    """Seconds of CPU, and bytes of journal. Every paragraph has a slip."""
    right = "\n\n".join(f"## Part {n}\n\n{prose(1_000, seed=words + n)}" for n in range(words // 1_000))
    with tempfile.TemporaryDirectory() as home:
        os.environ["REDRAFT_HOME"] = home
        model, start = ScriptedModel(critique=CRITIQUE, revise=corrected), time.process_time()
        run = redraft.run(
            "Fix the grammar.", draft=right.replace(" was told ", " were told "), model=model, save=True
        )
        seconds = time.process_time() - start
        if run.text != right:
            raise SystemExit(
                f"The draft was not corrected, so the timing means nothing. {run.error or run.reason}"
            )
        return seconds, sum(file.stat().st_size for file in Path(home).glob("journal*"))


def main() -> None:
    cost(4_000)  # late imports
    (short, small), (long, large) = cost(10_000), cost(100_000)
    figures = Figures()
    figures.note("10,000 words", f"{short:.1f} s, {small / 1e6:.1f} MB")
    figures.at_most("CPU for ten times the words", long / short, 15, "x")
    figures.at_most("journal for ten times the words", large / small, 12, "x")
    figures.finish()


if __name__ == "__main__":
    main()
