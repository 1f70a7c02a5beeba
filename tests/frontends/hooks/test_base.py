"""Which edits count as the agent's. The examination is replaced by a record of what it was given."""

import time
from pathlib import Path

import pytest

from redraft.core.review import Review
from tests.support.projects import git, write
from tests.support.repositories import WHO, commit


def module(first=0, middle=0, last=0):
    return f"first = {first}\n\n\nmiddle = {middle}\n\n\nlast = {last}\n"


@pytest.fixture
def seen(monkeypatch):
    """Holds each reviewed file's text in the base and now."""
    sides = {}

    async def weigh(diff):
        sides.clear()
        sides.update({path: (diff.old.text(path), diff.new.text(path)) for path in diff.paths})
        return Review(verdict="same", reason="", base=diff.old.label, head=diff.new.label)

    monkeypatch.setattr("redraft.frontends.hooks.findings.weigh", weigh)
    return sides


@pytest.fixture
def teammate(tmp_path):
    """Commits to the remote, under the same name and with the same message as everyone else."""
    remote, clone = tmp_path / "remote", tmp_path / "clone"
    commit({"a.py": module()})
    git("clone", "--bare", ".", str(remote))
    git("remote", "add", "origin", str(remote))
    git("fetch", "origin")
    git("branch", "--set-upstream-to=origin/main")
    git("clone", str(remote), str(clone))

    def push(files):
        git("pull", cwd=clone)
        commit(files, clone)
        git("push", cwd=clone)

    return push


def test_the_users_uncommitted_work_is_the_base(agent, seen):
    commit({"a.py": module(), "gone.py": "x = 1\n"})
    write({"a.py": module(first=1), "new.py": module()})
    Path("gone.py").unlink()
    agent.prompt()
    write({"notes.md": "Only words."})
    assert (agent.stop(), agent.warning, seen) == ("", "", {})
    write({"a.py": module(first=1, last=2)})
    Path("new.py").unlink()
    Path("notes.md").unlink()
    agent.stop()
    assert seen == {"a.py": (module(first=1), module(first=1, last=2)), "new.py": (module(), None)}


def test_what_the_user_edits_between_turns_is_not_reviewed(agent, seen):
    commit({"a.py": module()})
    agent.prompt()
    agent.stop()
    commit({"a.py": module(first=1)})
    write({"b.py": module()})
    agent.prompt()
    commit()
    agent.stop()
    assert seen == {}


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_its_own_commits_count_even_once_pushed_and_fetched_ones_do_not(agent, seen, teammate, pull):
    write({"users.py": module()})
    git("add", "users.py")
    git(*WHO, "commit", "-m", "The user's")
    agent.prompt()
    commit({"a.py": module(last=2)})
    teammate({"a.py": module(first=1), "b.py": module()})
    git(*WHO, "pull", pull, "--no-edit")
    git("push")
    teammate({"c.py": module()})
    git("pull", "--ff-only")
    agent.stop()
    assert seen == {"a.py": (module(first=1), module(first=1, last=2))}


def test_a_pull_beneath_the_users_edits_is_no_change(agent, seen, teammate):
    write({"a.py": module(middle=3)})
    agent.prompt()
    teammate({"a.py": module(first=1)})
    git(*WHO, "pull", "--rebase", "--autostash")
    assert (agent.stop(), agent.warning, seen) == ("", "", {})
    write({"a.py": module(1, 3, 2)})
    agent.stop()
    assert seen == {"a.py": (module(1, 3), module(1, 3, 2))}


def test_a_merge_that_is_not_yet_committed_is_no_change(agent, seen, teammate):
    commit({"users.py": module()})
    agent.prompt()
    teammate({"a.py": module(first=1), "b.py": module()})
    git(*WHO, "pull", "--no-rebase", "--no-commit")
    write({"a.py": module(first=1, last=2)})
    agent.stop()
    assert seen == {"a.py": (module(first=1), module(first=1, last=2))}


def test_switching_to_another_branch_is_no_change(agent, seen):
    commit({"a.py": module()})
    git("switch", "-c", "other")
    commit({"a.py": module(first=1)})
    git("switch", "main")
    commit({"b.py": module()})
    agent.prompt()
    git("switch", "other")
    assert (agent.stop(), agent.warning, seen) == ("", "", {})


def test_amending_the_users_commit_does_not_make_it_the_agents(agent, seen):
    commit({"a.py": module()})
    commit({"a.py": module(first=1), "b.py": module()})
    agent.prompt()
    write({"a.py": module(first=1, last=2)})
    git(*WHO, "commit", "--all", "--amend", "--no-edit")
    agent.stop()
    assert seen == {"a.py": (module(first=1), module(first=1, last=2))}


def test_a_branch_of_its_own_that_it_merged_counts(agent, seen):
    commit({"a.py": module()})
    agent.prompt()
    git("switch", "-c", "work")
    commit({"a.py": module(last=2)})
    git("switch", "main")
    git(*WHO, "merge", "--no-ff", "--no-edit", "work")
    git("branch", "-d", "work")
    agent.stop()
    assert seen == {"a.py": (module(), module(last=2))}


def test_a_repository_with_no_commit_is_reviewed(agent, seen):
    git("init")
    write({"a.py": module()})
    agent.prompt()
    write({"a.py": module(last=2)})
    agent.stop()
    assert seen == {"a.py": (module(), module(last=2))}


def test_a_worktree_that_it_enters_during_the_turn_is_reviewed(agent, seen, tmp_path):
    commit({"a.py": module()})
    git("worktree", "add", str(tmp_path / "linked"))
    write({"users.py": module()}, tmp_path / "linked")
    time.sleep(1)  # With no note to go by, git's clock of whole seconds decides.
    agent.prompt()
    agent.folder = tmp_path / "linked"
    write({"a.py": module(last=2)}, agent.folder)
    git(*WHO, "commit", "--all", "-m", "Work", cwd=agent.folder)
    agent.stop()
    assert seen == {"a.py": (module(), module(last=2))}


def test_a_folder_that_it_has_left_is_reviewed(agent, seen, tmp_path):
    commit({"a.py": module()})
    agent.prompt()
    write({"a.py": module(last=2)})
    agent.folder = tmp_path
    assert (agent.stop(), agent.warning, list(seen)) == ("", "", ["a.py"])


def test_without_the_prompts_event_a_branch_means_the_fork_point(agent_of, seen):
    commit({"a.py": module()})
    git("branch", "work")
    commit({"teammates.py": module()})
    git("switch", "work")
    commit({"a.py": module(first=1)})
    write({"a.py": module(first=1, last=2)})
    agent_of("claude", "main").stop()
    assert seen == {"a.py": (module(), module(first=1, last=2))}


@pytest.mark.parametrize("host", ["codex", "cursor"])
def test_a_prompt_that_steers_a_turn_keeps_its_start(agent_of, seen, host):
    commit({"a.py": module()})
    agent = agent_of(host)
    agent.prompt()
    write({"a.py": module(last=2)})
    if host == "cursor":
        assert (agent.stop("aborted"), seen) == ("", {})
    agent.prompt("No, keep it short.", same_turn=True)
    agent.stop()
    assert seen == {"a.py": (module(), module(last=2))}


def test_no_secret_is_copied_and_an_earlier_turns_files_are_cleared(agent, monkeypatch, tmp_path):
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path))
    commit({".gitignore": "local_settings.py\n"})
    write(dict.fromkeys([".env", "api_key.txt", "local_settings.py"], "KEY = 'hunter2hunter2'\n"))
    for text in ("x = 'earlier words'\n", "x = 'later words'\n"):
        write({"a.py": text})
        agent.prompt()
    (folder,) = (tmp_path / "hooks").iterdir()
    kept = "".join(file.read_text() for file in folder.iterdir())
    assert "later words" in kept and "earlier words" not in kept and "hunter2" not in kept
    assert folder.stat().st_mode & 0o077 == 0
