import io
import json
import os
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

import pytest

from redraft.frontends.cli import status_of
from redraft.sandbox import Sandbox
from tests.support.projects import git, write
from tests.support.repositories import BUGGY, CART, SHOP, TIDIED, WHO, changed, commit

ROOT = Path(__file__).parents[3]


@pytest.fixture
def cli(capfd, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return status_of(arguments), *capfd.readouterr()

    return run


def test_statuses_and_how_little_a_sound_change_prints(cli):
    assert cli("review")[0] == 2
    commit(SHOP)
    assert cli("review")[:2] == (0, "= Same: the working tree does not differ from HEAD\n")
    assert cli("review", "--fail-on", "wrose")[0] == cli("review", "--path", "nope")[0] == 2
    write({"src/shop/cart.py": TIDIED})
    status, out, _ = cli("review")
    assert status == 0 and len(out.splitlines()) <= 6 and "the same on" in out
    write({"src/shop/cart.py": BUGGY})
    status, out, _ = cli("review")
    assert status == 1 and "\n    assert shipping(5000) == 0\n" in out
    status, out, _ = cli("review", "--json", "--fail-on", "worse")
    assert (status, json.loads(out)["cause"], len(json.loads(out)["changes"])) == (0, "changed", 1)


def test_names_and_values_stay_text(cli, tmp_path, monkeypatch):
    value = "<b>@all [x](y)</b> 100% ##[error]\n::error::\x1b[2J```"
    code = "def label():\n    return {!r}\n"
    changed({"a,b:c.py": code.format("a")}, {"a,b:c.py": code.format(value), "x\n::error::y.json": "1"})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    _, out, _ = cli(
        "review", "--github", "--html", str(tmp_path / "a.html"), "--markdown", str(tmp_path / "a.md")
    )
    token = out.partition("\n")[0].removeprefix("::stop-commands::")
    (annotation,) = out.partition(f"\n::{token}::\n")[2].splitlines()
    assert annotation.startswith("::warning file=a%2Cb%3Ac.py,line=1,title=redraft%3A label::")
    assert "100%25" in annotation and "##[" not in annotation and "\x1b" not in out
    markdown = (tmp_path / "a.md").read_text()
    assert markdown == (tmp_path / "summary").read_text() and "&lt;b&gt;@<!-- -->all \\[x\\]" in markdown
    assert "&lt;b&gt;@all" in (tmp_path / "a.html").read_text()


def test_pre_commit_refuses_only_what_is_worse(tmp_path):
    # The hook as it is published, but for the environment that pre-commit would download for it.
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text().replace("language: python", "language: system")
    commit({".pre-commit-hooks.yaml": hooks}, tmp_path)
    revision = git("rev-parse", "HEAD", cwd=tmp_path).decode().strip()
    config = {"repos": [{"repo": str(tmp_path), "rev": revision, "hooks": [{"id": "redraft-review"}]}]}
    commit({**SHOP, ".pre-commit-config.yaml": json.dumps(config)})
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": path}
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, env=env, capture_output=True)
    for code, status in ((CART.replace("499", "fee"), 1), (BUGGY, 0)):
        write({"src/shop/cart.py": code})
        ended = subprocess.run(
            ["git", *WHO, "commit", "-am", "Fees"], env=env, capture_output=True, text=True
        )
        assert (ended.returncode, "NameError" in ended.stderr) == (status, bool(status))
    git("rm", "src/shop/cart.py")
    ended = subprocess.run(["git", *WHO, "commit", "-m", "Less"], env=env, capture_output=True, text=True)
    assert ended.returncode == 1 and "Worse" in ended.stderr


def test_a_review_that_was_cut_short_does_not_pass(cli, monkeypatch):
    changed(SHOP, {"src/shop/cart.py": CART.replace("499", "fee")})
    monkeypatch.setattr("redraft.api.reviewing.Diff.seconds_left", 0)
    status, _, said = cli("review", "--fail-on", "worse")
    assert status == 2 and "--budget-seconds" in said


def test_with_no_sandbox_a_review_exits_2_and_names_the_remedy(cli, monkeypatch):
    changed(SHOP, {"src/shop/cart.py": BUGGY})
    monkeypatch.setattr(Sandbox, "__init__", partialmethod(Sandbox.__init__, landlock=0))
    status, _, said = cli("review", "--fail-on", "worse")
    assert status == 2 and "--unconfined" in said
