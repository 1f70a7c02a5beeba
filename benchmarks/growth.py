"""Is growth classed correctly, and does noise never decide, with another core kept busy?

python -m benchmarks.growth [TRIES]
"""

import re
import statistics
import subprocess
import sys
import time

import redraft
from benchmarks.report import Figures
from tests.support.growth import KNOWN


def classed(code: str) -> str:
    findings = redraft.check(code, recipe="code").findings
    return next(finding.detail for finding in findings if finding.check == "speed")


def twin(code: str) -> str:
    """The same code with an idle statement. With only a docstring, it would be the same without being run."""
    return re.sub(r"(?m)^def .*:$", r"\g<0>\n    _ = None", code)


def main() -> None:
    tries = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    figures, correct, same, times = Figures(), 0, 0, []
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            for known, code in KNOWN:
                detail = classed(code)
                correct += detail.startswith(f"{known}:")
                figures.note(known, detail)
            for turn in range(tries):
                # The comment keeps one try from reusing what an earlier one measured.
                code = f"# Try {turn}\n{KNOWN[turn % len(KNOWN)][1]}"
                started = time.perf_counter()
                result = redraft.compare(code, twin(code), recipe="code", request="Make it faster.")
                times.append(time.perf_counter() - started)
                raced = any(f.check == "speed" and f.value for f in result.after.contrast.after)
                same += result.verdict == "same" and raced
                if result.verdict != "same" or not raced:
                    figures.note("not the same" if raced else "not timed", f"{result.reason} {code[:30]!r}")
        finally:
            busy.kill()
    figures.at_least("classed correctly", correct, len(KNOWN) - 1)
    figures.at_least("same as itself", same, tries)
    figures.at_most("median time to compare two functions", statistics.median(times), 2, " s")
    figures.note("longest", f"{max(times):.2f} s")
    figures.finish()


if __name__ == "__main__":
    main()
