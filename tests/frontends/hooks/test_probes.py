"""The hook asks the agent for a probe, and passes on what it brings."""

import json
import re
from pathlib import Path

import pytest

from redraft.core.review import Change, Review
from tests.support.agents import HOSTS
from tests.support.fees import BUGGY, FEES, PROBE, SOUND
from tests.support.loopback import Loopback
from tests.support.projects import git, write
from tests.support.repositories import commit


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
    commit({"fees.py": FEES})
    agent = agent_of(host)
    agent.prompt()
    write({"fees.py": FEES.replace("return cents\n", "return cents + 1\n")})
    assert "input: fee(" in agent.stop()
    write({"fees.py": FEES.replace("return cents\n", "return cent\n")})
    assert "NameError" in agent.stop()
    write({"fees.py": SOUND})
    write({"probe.py": PROBE}, folder_in(agent.stop()))
    # Had the probe cleared nothing, the user would be warned.
    assert (agent.stop(), agent.warning) == ("", "")


def test_a_probe_shows_what_the_search_could_not(agent):
    commit({"fees.py": FEES})
    agent.prompt()
    write({"fees.py": BUGGY})
    folder = folder_in(agent.stop())
    write({"probe.py": "print('fine')"}, folder)
    assert agent.stop() == "" and "still untested" in agent.warning
    write({"probe.py": PROBE}, folder)
    assert "'hello'" in agent.stop()


def test_with_a_model_the_prompt_excuses_only_what_it_is_quoted_for(agent, monkeypatch):
    code = "def tax(cents: int) -> int:\n    return cents // {}\n"
    commit({"rates.py": code.format(5)})
    reply = {"probes": [], "differences": [{"number": 1, "quotation": "to a quarter"}]}
    with Loopback(handler=lambda request: json.dumps(reply)) as server:
        monkeypatch.setenv("REDRAFT_REVIEW_MODEL", "openai:any")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        agent.prompt("Raise tax to a quarter.")
        write({"rates.py": code.format(4)})
        assert (agent.stop(), agent.warning) == ("", "")
        agent.prompt("Document tax.")
        write({"rates.py": code.format(3)})
        assert "nothing asks for it" in agent.stop()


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
