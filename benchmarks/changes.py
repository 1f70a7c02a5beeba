"""Does `review` give the right outcome on each invented change? The tests run only a part of them.

python -m benchmarks.changes [WORD ...]
"""

import contextlib
import os
import sys
import tempfile

from benchmarks.report import Figures
from tests.support.changes import CHANGES, outcome, reviewed

PASSING = {"same", "better", "unproven"}


def main() -> None:
    names = [name for name in CHANGES if any(word in name for word in sys.argv[1:] or [""])]
    wrong = {}
    for name in names:
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
            os.environ["REDRAFT_HOME"] = home
            with contextlib.chdir(folder):
                found = outcome(reviewed(name))
        if found not in CHANGES[name]["right"]:
            wrong[name] = found
    figures = Figures()
    figures.note(f"wrong, of {len(names)}", wrong)
    figures.at_most("wrong", len(wrong), 2)
    figures.at_most("falsely passed", sum(found in PASSING for found in wrong.values()), 0)
    figures.finish()


if __name__ == "__main__":
    main()
