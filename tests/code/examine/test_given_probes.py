"""Probes that a user brings to `review` and `compare`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client

import redraft
from redraft.frontends.cli import status_of
from redraft.frontends.mcp.server import ToolServer
from redraft.testing import ScriptedModel
from tests.support.fees import BUGGY, FEES, PROBE, SOUND
from tests.support.projects import write
from tests.support.repositories import changed

CONFTEST = "import pytest\n\n\n@pytest.fixture\ndef code():\n    return 'hello'\n"
TEST = "from fees import fee\n\n\ndef test_plain():\n    assert fee('a', 4) == 4\n"
PROJECT = {"fees.py": FEES, "tests/conftest.py": CONFTEST, "tests/test_fees.py": TEST}


def passes(test):
    write({"tests/test_pasted.py": test})
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/test_pasted.py"]
    return subprocess.run(command, capture_output=True).returncode == 0


def test_a_probe_in_the_working_tree_clears_a_change_and_is_no_part_of_it(capfd):
    changed({"fees.py": FEES}, {"fees.py": SOUND})
    assert redraft.review().cause == "untested"
    write({"try_it.py": PROBE})
    assert status_of(["review", "--probe", "try_it.py", "--json"]) == 0
    found = json.loads(capfd.readouterr().out)
    assert (found["verdict"], found["files"]) == ("same", 1)
    assert found["probes"][0]["reached"] == ["fee"] and "99 49" in found["probes"][0]["after"]


def test_a_probe_with_fixtures_shows_a_bug_and_comes_back_as_a_test():
    changed(PROJECT, {"fees.py": BUGGY})
    found = redraft.review(
        probes="from fees import fee\n\n\ndef test_odd(code):\n    print('odd', fee(code, 7))\n"
    )
    (probed,) = found.probes
    assert (found.cause, probed.outcome, probed.before, probed.after) == (
        "changed",
        "differs",
        "odd 3",
        "odd 4",
    )
    assert "def test_odd(code):\n    assert fee(code, 7) == 3" in probed.test
    assert not passes(probed.test)


def test_a_script_becomes_a_test_in_the_style_of_the_project():
    case = "import unittest, fees\nclass T(unittest.TestCase):\n def test_a(self):\n  fees.fee('a', 1)\n"
    changed({"fees.py": FEES, "tests/test_fees.py": case}, {"fees.py": BUGGY})
    test = redraft.review(probes=PROBE).probes[0].test
    assert "(TestCase):" in test and "self.assertEqual(" in test and "'99 49'" in test
    write({"fees.py": FEES})
    assert passes(test)


def test_a_new_crash_is_worse():
    changed({"fees.py": FEES}, {"fees.py": FEES.replace("cents // 2", "cents * cents // (2 * cents)")})
    found = redraft.review(probes=PROBE)
    assert (found.verdict, found.probes[0].outcome) == ("worse", "crashes")


def test_a_bad_probe_passes_no_change_and_harms_nothing():
    changed({"fees.py": FEES}, {"fees.py": BUGGY})
    even = "from fees import fee\nfee('hello', 2)\n"
    bad = {
        "it runs none of the changed lines": "print('all is well')",
        "runs none of the changed lines": "print(open('fees.py').read())",
        "printed more than": f"{even}while True:\n    print('x' * 99)",
        "may not edit fees.py": f"import pathlib\npathlib.Path('fees.py').write_text({FEES!r})\n{PROBE}",
        "KeyError": f"{even}{{}}[1]",
        "varies": f"import time\n{even}print(time.time_ns())",
        "not valid Python": "print(",
        "does not finish": f"{even}while True:\n    pass",
    }
    found = redraft.review(probes=list(bad.values()), test_timeout=3)
    assert (found.verdict, found.cause, found.unfinished) == ("unproven", "untested", ())
    for why, probed in zip(bad, found.probes, strict=True):
        assert probed.outcome == "nothing" and why in probed.detail
    assert Path("fees.py").read_text() == BUGGY


def test_a_private_helper_answers_only_to_its_callers():
    old = "def _half(n):\n    return n // 2\n\n\ndef half(n: int) -> int:\n    return _half(n)\n"
    new = old.replace("return n // 2", "return divmod(n, 2)").replace("return _half(n)", "return _half(n)[0]")
    changed({"a.py": old}, {"a.py": new})
    found = redraft.review(probes="import a\nprint(a._half(5), a.half(5))")
    assert found.verdict == "same" and "private" in found.probes[0].detail


def test_compare_takes_a_probe_by_either_name(capfd):
    write({"old.py": FEES, "sound.py": SOUND, "p.py": PROBE.replace("fees", "sound")})
    assert status_of(["compare", "old.py", "sound.py", "--probe", "p.py"]) == 0
    assert "p.py" in capfd.readouterr().out
    found = redraft.compare(FEES, BUGGY, recipe="code", probes=PROBE.replace("fees", "solution"))
    assert found.cause == "changed" and "'99 49'" in found.after.contrast.probes[0].test


async def test_an_mcp_client_brings_one_as_text_but_no_command_to_compare():
    changed({"fees.py": FEES}, {"fees.py": BUGGY})
    async with Client(ToolServer({"model": ScriptedModel()}, save=False)) as client:
        found = (await client.call_tool("review", {"probes": PROBE})).structured_content
        refused = await client.call_tool(
            "compare", {"before": FEES, "after": SOUND, "probes": "# run: sh\nls"}
        )
    assert found["cause"] == "changed" and "99 50" in found["probes"][0]["after"]
    assert refused.is_error and "not Python" in refused.content[0].text


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_in_another_language_a_difference_counts_and_agreement_clears_nothing():
    changed(
        {"src/half.mjs": "export const half = (n) => n >> 1;\n"},
        {"src/half.mjs": "export const half = (n) => n / 2;\n"},
    )
    probe = "// file: src/p.mjs\nimport {{ half }} from './half.mjs';\nconsole.log(half({}));\n"
    assert redraft.review(probes=probe.format(4)).cause == "untested"
    found = redraft.review(probes=probe.format(5))
    assert (found.cause, found.probes[0].before, found.probes[0].after) == ("changed", "2", "2.5")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Path("nowhere.py"), "nowhere.py"),
        ("probe.py", "holds no code"),
        ("// file: ../p.js\n1", "outside the project"),
        ("// file: p.zig\n1", "run: COMMAND"),
        (3, "must be text"),
    ],
)
def test_what_is_no_probe_is_refused(given, message):
    changed({"fees.py": FEES}, {"fees.py": SOUND})
    with pytest.raises(redraft.UsageError, match=message):
        redraft.review(probes=given)
