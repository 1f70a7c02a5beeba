"""The Claude Code plugin and the GitHub action, run as their hosts document that they run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.manual import ROOT, blocks, page
from tests.support.projects import git, write
from tests.support.repositories import BUGGY, CART, WHO, commit

REDRAFT = Path(sys.executable).with_name("redraft")
MANIFEST = json.loads(page(".claude-plugin/plugin.json"))
HOOKS = json.loads(page(MANIFEST["hooks"]))["hooks"]
ACTION = yaml.safe_load(page("action.yml"))
# This stands in for scripts/setup, which would download redraft's dependencies.
SETUP = f"""#!/bin/sh
echo "$1" >> "$2.log"
mkdir -p "$2/bin" && ln -sf "{REDRAFT}" "$2/bin/redraft"
cp "$(dirname "$0")/../pyproject.toml" "$2/.installed-$1"
"""


def plugin_in(folder, setup=SETUP):
    shutil.copytree(ROOT / "plugin", folder / "plugin")
    write({"pyproject.toml": page("pyproject.toml"), "scripts/setup": setup}, folder)
    (folder / "scripts/setup").chmod(0o755)
    return {
        **os.environ,
        "CLAUDE_PLUGIN_ROOT": str(folder),
        "CLAUDE_PLUGIN_DATA": str(folder.parent / "data"),
    }


def fire(name, env):
    ((hook,),) = (group["hooks"] for group in HOOKS[name])
    event = json.dumps({"hook_event_name": name, "session_id": "1", "cwd": os.getcwd(), "prompt": "Tidy."})
    return subprocess.run(hook["command"], shell=True, env=env, input=event, capture_output=True, text=True)


def test_the_plugin_installs_once_for_each_version_and_blocks(tmp_path):
    (entry,) = json.loads(page(".claude-plugin/marketplace.json"))["plugins"]
    assert (entry["name"], entry["source"]) == (MANIFEST["name"], "./")
    env = plugin_in(tmp_path / "version 1")
    commit({"cart.py": CART})
    assert fire("UserPromptSubmit", env).stdout == "{}\n"
    commit({"cart.py": BUGGY})
    assert "shipping(5000)" in json.loads(fire("Stop", env).stdout)["reason"]
    assert (tmp_path / "data/venv.log").read_text() == "mcp\n"
    env = plugin_in(tmp_path / "version 2")
    server = MANIFEST["mcpServers"]["redraft"]
    command = server["command"].replace("${CLAUDE_PLUGIN_ROOT}", env["CLAUDE_PLUGIN_ROOT"])
    assert b"MCP tools" in subprocess.check_output([command, *server["args"], "--help"], env=env)
    assert (tmp_path / "data/venv.log").read_text() == "mcp\nmcp\n"


def test_a_failed_install_does_not_erase_the_prompt(tmp_path):
    ended = fire("UserPromptSubmit", plugin_in(tmp_path / "plugin", setup="#!/bin/sh\nexit 2\n"))
    assert (ended.returncode, ended.stdout) == (1, "") and "could not be installed" in ended.stderr


def test_every_stop_hook_outlasts_the_budget_that_the_docs_show():
    (budget,) = re.findall(r"^budget-seconds = (\d+)", page("docs/review.md"), re.MULTILINE)
    claude, cursor = (json.loads(text)["hooks"] for _, text in blocks("docs/agents.md", "json"))
    stops = [HOOKS["Stop"][0]["hooks"][0], claude["Stop"][0]["hooks"][0], cursor["stop"][0]]
    assert all(stop["timeout"] >= int(budget) + 60 for stop in stops)


def test_the_docs_say_that_codex_must_trust_the_hooks_and_use_no_action_on_node_20():
    text = page("docs/agents.md")
    assert "`/hooks`" in text.partition("## Codex")[2].partition("## Cursor")[0]
    first_on_node_24 = {"checkout": 5, "setup-python": 6}
    used = re.findall(r"uses: actions/([\w-]+)@v(\d+)", text + page("action.yml"))
    assert used and all(int(version) >= first_on_node_24[name] for name, version in used)


@pytest.mark.parametrize("checkout", ["the merge, at depth 1", "the branch"])
def test_the_action_reviews_all_of_a_pull_request_and_nothing_else(tmp_path, checkout):
    commit({"cart.py": CART, "other.py": CART})
    git("switch", "-c", "pull")
    commit({"cart.py": CART.replace("499", "fee")})
    commit({"notes.md": "Fees."})
    git("switch", "main")
    commit({"other.py": BUGGY})
    base, head = git("rev-parse", "main", "pull").decode().split()
    git("switch", "-c", "merge")
    git(*WHO, "merge", "--no-edit", "pull")
    flags = ["--branch=pull"] if checkout == "the branch" else ["--depth=1"]
    git("clone", *flags, Path.cwd().as_uri(), str(tmp_path / "checkout"))
    (tmp_path / "redraft").symlink_to(REDRAFT.parent.parent)
    step = ACTION["runs"]["steps"][-1]
    given = {f"inputs.{name}": about["default"] for name, about in ACTION["inputs"].items()}
    given |= {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": head}
    env = {name: given[expression.strip("${ }")] for name, expression in step["env"].items()}
    env |= {
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_TEMP": str(tmp_path),
        "PATH": f"{REDRAFT.parent}{os.pathsep}{os.environ['PATH']}",
    }
    ended = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=tmp_path / "checkout",
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1, ended.stderr
    assert "\n::error file=cart.py" in ended.stdout and "other.py" not in ended.stdout
    assert "NameError" in (tmp_path / "summary").read_text()
