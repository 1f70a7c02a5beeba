import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.reflection import constraints
from tests.support.loopback import Loopback, answer

ROOT = Path(__file__).parents[2]
SHOUT = {"kind": "change_case:english_capital", "args": {}, "followed": False}


@pytest.mark.parametrize(
    ("kind", "args", "follows", "breaks"),
    [
        ("length_constraints:number_words", {"relation": "less than", "num_words": 3}, "a b", "a b c"),
        ("length_constraints:number_paragraphs", {"num_paragraphs": 2}, "a\n***\nb", "a\n\nb"),
        ("detectable_format:number_bullet_lists", {"num_bullets": 1}, "**a**\n* b", "* a\n- b"),
        ("keywords:forbidden_words", {"forbidden_words": ["no"]}, "Not now.", "No."),
    ],
)
def test_the_scorer_keeps_the_data_sets_conventions(kind, args, follows, breaks):
    constraint = {"kind": kind, "args": args}
    assert constraints.follows(follows, constraint) and not constraints.follows(breaks, constraint)


def test_one_command_measures_a_hosted_model_and_does_nothing_twice(tmp_path):
    request = "Say why bees matter, in all capital letters."
    rows = [{"key": key, "request": request, "response": "a", "constraints": [SHOUT]} for key in (1, 2)]
    (tmp_path / "ifeval.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    asked = []

    def reply(received):
        asked.append(received)
        return answer(received) if received.schema else "Bees matter because they carry pollen."

    with Loopback(handler=reply) as server:
        options = ["--set", "prose", "--model", "m", "--base-url", server.url, "--results", tmp_path]
        command = [
            sys.executable,
            "-m",
            "benchmarks.reflection",
            tmp_path,
            *options,
            "--work",
            tmp_path / "w",
        ]
        first = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        count = len(asked)
        again = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "| `gated` | 1 (100%)" in first.stdout, first.stderr
    assert (again.stdout, len(asked)) == (first.stdout, count)
    outcome = json.loads((tmp_path / "m-prose.jsonl").read_text())
    assert (outcome["id"], outcome["corrected"]) == ("2", True)
    assert [arm for arm, passed in outcome["results"].items() if passed] == ["gated", "gated stop-on-pass"]
