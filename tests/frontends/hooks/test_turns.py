"""Whole turns of a scripted agent, with the real examination."""

import io
import json
import subprocess
import sys
from functools import partialmethod

import pytest

from redraft.core.review import Change, Review
from redraft.frontends.cli import status_of
from redraft.sandbox import Sandbox
from tests.support.agents import HOSTS
from tests.support.projects import write
from tests.support.repositories import BUGGY, CART, TIDIED, changed, commit

CRASHING = CART.replace("    if cents", "    if cents == 5000:\n        return free\n    if cents")


@pytest.fixture
def all_differ(monkeypatch):
    """Stands in for the examination: every changed file differs."""

    async def weigh(diff):
        found = {"name": "f", "line": 1, "status": "edited", "outcome": "differs", "detail": "long " * 500}
        changes = tuple(Change(path=path, **found) for path in diff.paths)
        return Review(verdict="unproven", cause="changed", reason="", base="a", head="b", changes=changes)

    monkeypatch.setattr("redraft.frontends.hooks.findings.weigh", weigh)


@pytest.mark.parametrize("host", HOSTS)
def test_an_agent_is_blocked_repairs_badly_is_blocked_again_and_is_let_go(agent_of, host):
    commit({"cart.py": CART})
    agent = agent_of(host)
    agent.prompt("Add a comment to shipping.")
    commit({"cart.py": BUGGY})
    told = agent.stop()
    assert "input: shipping(5000)" in told and "Add a comment to shipping." in told
    # Cursor and Codex call the hook's message a prompt. It must not make the bug part of the base.
    agent.prompt(told, same_turn=True)
    write({"cart.py": CRASHING})
    told = agent.stop()
    assert "shipping(5000)" in told and "NameError" in told
    write({"cart.py": TIDIED})
    assert (agent.stop(), agent.warning) == ("", "")


def test_without_the_prompts_event_each_finding_is_told_once(agent):
    changed({"a.py": CART, "b.py": CART}, {"a.py": BUGGY})
    assert "a.py" in agent.stop()
    assert agent.stop() == ""
    agent.new_turn()
    write({"a.py": f"# Free above 5000.\n{BUGGY}", "b.py": BUGGY})
    told = agent.stop()
    assert "b.py" in told and "a.py" not in told


@pytest.mark.parametrize("prompted", [True, False])
@pytest.mark.parametrize("host", HOSTS)
def test_it_blocks_three_times_a_turn_and_then_tells_the_user(agent_of, all_differ, host, prompted):
    commit()
    agent = agent_of(host)
    for turn in "ab":
        agent.prompt() if prompted else agent.new_turn()
        blocked = []
        for number in range(4):
            write({f"{turn}{number}.py": "x = 1\n"})
            blocked.append(bool(agent.stop()))
        assert blocked == [True, True, True, False]
        assert f"{turn}3.py" in agent.warning


def test_a_message_fits_in_what_a_host_passes_on(agent, all_differ):
    commit()
    agent.prompt("word " * 10_000)
    write({f"{'deep/' * 30}{number}.py": "x = 1\n" for number in range(50)})
    assert len(agent.stop()) < 10_000


def no_landlock(patch):
    patch.setattr(Sandbox, "__init__", partialmethod(Sandbox.__init__, landlock=0))


def no_time(patch):
    patch.setattr("redraft.api.reviewing.Diff.seconds_left", 0)


@pytest.mark.parametrize(
    ("host", "fault", "cause"), [("claude", no_landlock, "Landlock"), ("cursor", no_time, "ran out")]
)
def test_when_it_cannot_check_it_says_so_and_tries_again(agent_of, host, fault, cause):
    changed({"cart.py": CART}, {"cart.py": BUGGY})
    agent = agent_of(host)
    with pytest.MonkeyPatch.context() as patch:
        fault(patch)
        told = agent.stop()
        assert "could not check" in agent.warning and cause in agent.warning
        # Cursor shows the user no warning, so the agent is asked, once, to pass it on.
        assert (cause in told) == (host == "cursor")
        assert agent.stop() == ""
    assert "shipping(5000)" in agent.stop()


def test_when_no_file_can_be_written_it_says_so():
    changed({"cart.py": CART}, {"cart.py": BUGGY})
    command = ["sh", "-c", 'ulimit -f 0; exec "$0" -m redraft hook codex', sys.executable]
    ended = subprocess.run(command, input=b"{}", capture_output=True)
    answer = json.loads(ended.stdout)
    assert (ended.returncode, list(answer)) == (0, ["systemMessage"])
    assert "could not check" in answer["systemMessage"]


def test_with_no_memory_it_blocks_once(agent, all_differ, monkeypatch, tmp_path):
    changed({"a.py": CART}, {"a.py": BUGGY})
    (tmp_path / "file").touch()
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path / "file"))
    agent.prompt()
    assert "could not note" in agent.warning
    assert agent.stop()
    assert agent.stop() == "" and "cannot write" in agent.warning


def test_a_review_that_the_host_ended_is_named_at_the_next_prompt(agent, monkeypatch):
    def ended(_):
        raise KeyboardInterrupt

    changed({"a.py": CART}, {"a.py": BUGGY})
    monkeypatch.setattr("redraft.frontends.hooks.findings.weigh", ended)
    agent.stop()
    agent.prompt()
    assert "timeout" in agent.warning
    agent.prompt()
    assert agent.warning == ""


@pytest.mark.parametrize("host", HOSTS)
def test_no_fault_of_ours_blocks_or_passes_in_silence(agent_of, host, monkeypatch, capfd):
    agent = agent_of(host)
    agent.prompt()
    assert agent.stop() == "" and "no git repository" in agent.warning
    assert (agent.stop(), agent.warning) == ("", "")
    misspelt = agent_of(host, "--no-such-flag")
    assert misspelt.stop() == "" and "--no-such-flag" in misspelt.warning
    for arguments, sent in (((), b"{}"), (("vim",), b"{}"), ((host,), b"[1"), ((host,), b"")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        status, (out, said) = status_of(["hook", *arguments]), capfd.readouterr()
        assert (status, out) == (0, "{}\n") and said


def test_a_turn_that_changes_no_code_loads_nothing_heavy():
    changed({"a.py": CART}, {"a.py": BUGGY})
    for name in ("UserPromptSubmit", "Stop"):
        ended = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "redraft", "hook", "claude"],
            input=json.dumps({"hook_event_name": name, "session_id": "1"}),
            capture_output=True,
            text=True,
        )
        loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
        assert ended.stdout == "{}\n" and "redraft.frontends.hooks" in loaded
        assert not loaded & {"pydantic", "asyncio", "redraft.api.reviewing"}
        write({"notes.md": "Only words."})
