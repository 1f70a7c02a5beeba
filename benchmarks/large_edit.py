"""What a two-line fix in a large module costs: python -m benchmarks.large_edit MODEL

The module is this Python's own optparse, with two wrong numbers planted in one function.
"""

import json
import optparse
import subprocess
import sys
import tempfile
from pathlib import Path

from redraft.core import window

TESTS = """from options import _parse_int


def test_prefixes():
    assert [_parse_int("0x10"), _parse_int("0b11")] == [16, 3]
"""


def main(model: str) -> None:
    right = Path(optparse.__file__).read_text(encoding="utf-8")
    wrong = right.replace("radix = 16\n", "radix = 10\n").replace("radix = 2\n", "radix = 10\n")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "options.py")
        file.write_text(wrong, encoding="utf-8")
        Path(folder, "test_options.py").write_text(TESTS)
        command = [
            sys.executable,
            "-m",
            "redraft",
            "code",
            "Hexadecimal and binary numbers are misread. Fix it.",
        ]
        command += ["--draft", file.name, "--tests", "test_options.py", "--model", model, "--seed", "1"]
        command += ["--in-place", "--stop-on-pass", "--rounds", "2", "--json", "--no-save"]
        run = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
        rewritten = file.read_text(encoding="utf-8") != wrong
    print(f"{wrong.count(chr(10)):,} lines, about {window.tokens(wrong):,} tokens to write out")
    for call in run["calls"]:
        print(f"{call['step']}: read {call['usage']['input_tokens']}, wrote {call['usage']['output_tokens']}")
    print(f"{run['verdict']}, passed: {run['passed']}, written in place: {rewritten}")


if __name__ == "__main__":
    main(*sys.argv[1:])
