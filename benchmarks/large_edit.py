"""What a two-line fix in a large module costs: python -m benchmarks.large_edit MODEL indent|radix

The module is this Python's own optparse, with two wrong lines planted in one function.
"""

import json
import optparse
import subprocess
import sys
import tempfile
from pathlib import Path

from redraft.core import window

# Each is the request, the test, and what is replaced by what.
BUGS = {
    "indent": (
        "Indenting goes the wrong way. Fix it.",
        "f = options.IndentedHelpFormatter()\n    f.indent()\n"
        "    assert (f.current_indent, f.level) == (2, 1)",
        {"current_indent += ": "current_indent -= ", "level += 1": "level -= 1"},
    ),
    "radix": (
        "Hexadecimal and binary numbers are misread. Fix it.",
        'assert [options._parse_int("0x10"), options._parse_int("0b11")] == [16, 3]',
        {"radix = 16\n": "radix = 10\n", "radix = 2\n": "radix = 10\n"},
    ),
}


def main(model: str, bug: str) -> None:
    request, test, planted = BUGS[bug]
    wrong = right = Path(optparse.__file__).read_text(encoding="utf-8")
    for old, new in planted.items():
        wrong = wrong.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "options.py")
        file.write_text(wrong, encoding="utf-8")
        Path(folder, "test_options.py").write_text(f"import options\n\n\ndef test_it():\n    {test}\n")
        command = [sys.executable, "-m", "redraft", "code", request, "--model", model, "--seed", "1"]
        command += ["--draft", file.name, "--tests", "test_options.py", "--in-place", "--stop-on-pass"]
        command += ["--rounds", "2", "--json"]
        run = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
        now = file.read_text(encoding="utf-8")
    print(f"{len(wrong.splitlines()):,} lines, about {window.tokens(wrong):,} tokens to write out")
    for call in run["calls"]:
        print(f"{call['step']}: read {call['usage']['input_tokens']}, wrote {call['usage']['output_tokens']}")
    print(f"{run['verdict']}; passed: {run['passed']}; written: {now != wrong}; as it was: {now == right}")


if __name__ == "__main__":
    main(*sys.argv[1:])
