"""The hook asks the agent for a probe, and passes on what it brings."""

import re
from pathlib import Path

import pytest

from redraft.core.review import Change, Review
from tests.support.agents import HOSTS
from tests.support.projects import git, write
from tests.support.repositories import commit

CODE = """import hashlib


def fee(code: str, cents: int) -> int:
    if hashlib.sha256(code.encode()).hexdigest().startswith("2cf24dba"):
        return cents // 2
    return {}
"""
PROBE = "from fees import fee\n\nfor cents in (0, 1, 99, 100):\n    print(fee('hello', cents))\n"


def folder_in(message):
    return Path(re.search(r"a \.py file in (.*), which git ignores", message)[1])


@pytest.fixture
def passed(monkeypatch):
    """Stands in for the examination, which reaches nothing, and holds the probes of each review."""
    each = []

    async def weigh(diff):
        each.append([Path(path).name for path in diff.options.get("probes", ())])
        found = {"name": "f", "line": 1, "outcome": "untested", "detail": "line 2 never ran"}
        changes = tuple(
            Change(path=path, status="edited" if path in diff.old else "added", **found)
            for path in diff.paths
        )
        return Review(verdict="unproven", cause="untested", reason="", base="a", head="b", changes=changes)

    monkeypatch.setattr("redraft.frontends.hooks.findings.weigh", weigh)
    return each


@pytest.mark.parametrize("host", HOSTS)
def test_an_agent_is_blocked_repairs_badly_is_blocked_again_brings_a_probe_and_is_let_go(agent_of, host):
    commit({"fees.py": CODE.format("cents")})
    agent = agent_of(host)
    agent.prompt()
    shifted = CODE.replace("// 2", ">> 1")
    write({"fees.py": CODE.format("cents + 1")})
    assert "input: fee(" in agent.stop()
    write({"fees.py": CODE.format("cent")})
    assert "NameError" in agent.stop()
    write({"fees.py": shifted.format("cents")})
    write({"probe.py": PROBE}, folder_in(agent.stop()))
    assert (agent.stop(), agent.warning) == ("", "")


def test_a_probe_shows_what_the_search_could_not(agent):
    commit({"fees.py": CODE.format("cents")})
    agent.prompt()
    write({"fees.py": CODE.replace("cents // 2", "(cents + 1) // 2").format("cents")})
    write({"probe.py": PROBE}, folder_in(agent.stop()))
    assert "'hello'" in agent.stop()


def test_a_probe_is_asked_for_once_a_turn_hidden_from_git_and_cleared(agent, passed):
    commit({"a.py": "x = 1\n"})
    for number in (2, 3):
        agent.prompt()
        write({"a.py": f"x = {number}\n"})
        folder = folder_in(agent.stop())
        write({"probe.py": PROBE}, folder)
        assert git("status", "--porcelain") == b" M a.py\n"
        assert agent.stop() == agent.stop() == ""
    assert passed == [[], ["probe.py"], [], ["probe.py"]]


def test_an_agent_that_brings_no_probe_is_not_asked_again(agent, passed):
    commit({"a.py": "x = 1\n"})
    asked = []
    for number in (2, 3):
        agent.prompt()
        write({"a.py": f"x = {number}\n"})
        asked += [bool(agent.stop()), bool(agent.stop())]
    assert asked == [True, False, False, False]


def test_none_is_asked_for_where_it_could_clear_nothing(agent, passed):
    commit({"a.js": "1;\n"})
    agent.prompt()
    write({"a.js": "2;\n", "new.py": "x = 1\n"})
    assert agent.stop() == "" and not Path(".redraft").exists()


def test_nothing_is_written_through_a_link(agent, passed, tmp_path):
    Path(".redraft").symlink_to(tmp_path)
    commit({"a.py": "x = 1\n"})
    agent.prompt()
    write({"a.py": "x = 2\n"})
    assert agent.stop() == "" and not list(tmp_path.iterdir())
