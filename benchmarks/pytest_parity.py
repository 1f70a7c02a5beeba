"""Do the tests that pass under plain pytest pass under `check`?

python -m benchmarks.pytest_parity [MODULE.py TESTS.py]...

With no files, it takes the small projects of tests/support/styles.py.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import redraft
from benchmarks.report import Figures
from tests.support.styles import STYLES
from tests.support.user_tests import write


def by_pytest(tests: Path) -> int:
    command = [sys.executable, "-m", "pytest", "-q", "--no-summary", "-p", "xdist", tests.name]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    said = subprocess.run(command, cwd=tests.parent, env=environment, capture_output=True, text=True).stdout
    return sum(map(int, re.findall(r"(\d+) passed", said)))


def differs(figures: Figures, name: str, module: Path, tests: Path) -> bool:
    expected = by_pytest(tests)
    try:
        found = [f for f in redraft.check(module, tests=[tests]).findings if f.check.startswith("test: ")]
    except Exception as error:
        figures.note(name, f"pytest passes {expected}; {error!r}")
        return True
    failing = [f for f in found if f.status != "pass"]
    figures.note(name, f"pytest passes {expected}; redraft {len(found) - len(failing)} of {len(found)}")
    for finding in failing[:5]:
        figures.note(f"  {finding.check}", finding.detail)
    return bool(failing) or len(found) != expected


def main() -> None:
    figures, files = Figures(), [Path(name).absolute() for name in sys.argv[1:]]
    pairs = [(tests.name, module, tests) for module, tests in zip(files[::2], files[1::2], strict=True)]
    with tempfile.TemporaryDirectory() as scratch:
        for name, project in () if files else STYLES.items():
            folder = Path(tempfile.mkdtemp(dir=scratch))
            write(folder, project)
            pairs.append((name, folder / "lib.py", folder / "test_lib.py"))
        different = sum(differs(figures, *pair) for pair in pairs)
    figures.at_most(f"files of {len(pairs)} with another result", different, 0)
    figures.finish()


if __name__ == "__main__":
    main()
