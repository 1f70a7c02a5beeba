import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.reflection import blind, constraints
from benchmarks.reflection.results import Outcome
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
        options = ["--set", "briefs", "--model", "m", "--base-url", server.url, "--results", tmp_path]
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
    outcome = json.loads((tmp_path / "m-briefs.jsonl").read_text())
    assert (outcome["id"], outcome["corrected"]) == ("2", True)
    assert [arm for arm, passed in outcome["results"].items() if passed] == ["gated"]


def test_the_reader_of_cuts_sees_no_arm_and_a_harmed_cut_fails(tmp_path):
    cuts = {"gated": "Bees fly.", "classic": "Bees swim.", "best-of": "Bees fly."}
    task = {"draft": {"text": "Bees fly far and wide."}}
    sheet = blind.sheet([{"id": "1", "arm": arm, "text": text, "task": task} for arm, text in cuts.items()])
    assert sheet.count("## Cut") == 2 and not any(arm in sheet for arm in cuts)
    labels = tmp_path / "labels.jsonl"
    harms = {"gated": "none", "classic": "distorted"}
    labels.write_text("".join(json.dumps({"id": "1", "arm": a, "harm": h}) + "\n" for a, h in harms.items()))
    fits = {"gated": True, "classic": True, "single": False}
    outcome = Outcome(id="1", drafts={}, results=fits, tokens={}, corrected=False)
    assert blind.unharmed([outcome], labels)[0].results == {"gated": True, "classic": False, "single": False}
