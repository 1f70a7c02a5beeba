"""A project's layout, settings and Python, as a review meets them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from redraft import UsageError
from redraft.api.reviewing import Diff
from tests.support.projects import git, write
from tests.support.repositories import BUGGY, CART, TIDIED, changed, commit

MODERN = f"""type Cents = int


def first[T](items: list[T]) -> T:
    return items[0]


def label(names: list[str]) -> str:
    return f"{{"\\n".join(names)}}!"


{CART.replace("cents: int", "cents: Cents")}"""


@pytest.fixture(scope="module")
def newer():
    """Gives a Python that knows MODERN. pyenv's are not on the PATH, and its shims may lead nowhere."""
    folders = [*os.get_exec_path(), *Path.home().glob(".pyenv/versions/*/bin")]
    found = (shutil.which(f"python3.{minor}", path=each) for minor in (13, 14, 12) for each in folders)
    python = next((each for each in found if each and "shims" not in each), None)
    return python or pytest.skip("needs Python 3.12 or later")


def test_a_file_that_is_saved_during_a_review_changes_nothing():
    changed({"limit.txt": "5", "check.sh": "grep -q 5 limit.txt"}, {"limit.txt": "6"})
    saves = f'echo false > "$(echo {str(Path.cwd()).replace("/", "/./")})/check.sh"'
    found = redraft.review(test_command=f"{saves}; sh check.sh", unconfined=True)
    assert Path("check.sh").read_text() == "false\n"
    assert found.verdict == "worse"


@pytest.mark.parametrize("revision", ["HEAD^..HEAD", "HEAD^"])
def test_a_newly_imported_module_that_git_ignores_is_named_and_not_passed(revision):
    commit({"shop/__init__.py": "", "shop/cart.py": CART, ".gitignore": "rates.py"})
    commit(
        {
            "shop/rates.py": "FEE = 499",
            "shop/cart.py": f"from .rates import FEE\n{CART.replace('499', 'FEE')}",
        }
    )
    found = redraft.review(revision)
    assert found.fails() and "shop/rates.py" in found.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from . import _version", "from . import _version as version"),
        ("", "try:\n    from . import _version\nexcept ImportError:\n    pass"),
    ],
)
def test_a_generated_or_optional_module_may_be_ignored(before, after):
    commit({"shop/__init__.py": before, "shop/_version.py": "", ".gitignore": "_version.py"})
    commit({"shop/__init__.py": after})
    assert Diff("HEAD^..HEAD", {}).uncommitted == []


def test_a_module_that_the_change_takes_out_of_git_is_named():
    commit({"app.py": "import rates", "rates.py": ""})
    git("rm", "--cached", "rates.py")
    commit({".gitignore": "rates.py"})
    assert [each.path for each in Diff("HEAD^..HEAD", {}).uncommitted] == ["rates.py"]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        (">= 5000", "> 5000", "changed"),
        ("items[0]", "items[1]", "worse"),
        ("    return 499", "    return 499 +", "worse"),
        (">= 5000", "> 4999", "same"),
    ],
)
def test_a_project_on_a_newer_python_is_reviewed(newer, monkeypatch, old, new, outcome):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    subprocess.run([newer, "-m", "venv", "--without-pip", ".venv"], check=True)
    changed({"cart.py": MODERN, ".gitignore": ".venv"}, {"cart.py": MODERN.replace(old, new)})
    found = redraft.review()
    assert (found.cause or found.verdict) == outcome


def test_compare_reads_the_syntax_of_the_python_that_it_is_given(newer):
    assert redraft.check(MODERN, recipe="code").passed == (sys.version_info >= (3, 12))
    assert redraft.check(MODERN, recipe="code", python=newer).passed
    assert redraft.compare(MODERN, MODERN.replace(">=", ">"), recipe="code", python=newer).cause == "changed"


def monorepo(root=""):
    table = '[tool.redraft]\ntest-command = "grep -q 5 limit.txt"\nexclude = ["made/*"]\nfail-on = "worse"'
    commit({"api/pyproject.toml": table, "api/limit.txt": "5", "web/limit.txt": "5", "pyproject.toml": root})


@pytest.mark.parametrize("here", ["api", "."])
def test_a_subfolders_own_settings_are_used(monkeypatch, here):
    monorepo()
    write({"api/limit.txt": "6", "api/made/a.py": "1 +"})
    monkeypatch.chdir(here)
    found = redraft.review()
    assert (found.verdict, found.files, len(found.commands)) == ("worse", 1, 1)


def test_a_change_cannot_loosen_its_review_with_a_table_of_its_own():
    monorepo('[tool.redraft]\nfail-on = "changed"')
    write({"web/pyproject.toml": '[tool.redraft]\nexclude = ["*"]\nfail-on = "worse"', "web/cart.py": BUGGY})
    diff = Diff(None, {})
    assert ("web/cart.py" in diff.paths, diff.fail_on) == (True, "changed")


def test_a_test_command_runs_where_the_user_stands(monkeypatch):
    monorepo()
    write({"web/limit.txt": "6"})
    monkeypatch.chdir("web")
    assert redraft.review(test_command="grep -q 5 limit.txt").verdict == "worse"


def test_env_gives_the_tests_literal_values_and_none_of_the_callers(monkeypatch):
    monkeypatch.setenv("MINE", "the caller's")
    script = """test "$MODE $PORT $COPY $MINE" = 'test 80 $MINE '"""
    table = '[tool.redraft.env]\nMODE = "test"\nPORT = 80\nCOPY = "$MINE"'
    changed({"pyproject.toml": table, "check.sh": script, "cart.py": CART}, {"cart.py": TIDIED})
    assert [each.status for each in redraft.review(test_command="sh check.sh").commands] == ["pass"]
    assert redraft.check(Path("cart.py"), test_command="sh check.sh").passed


@pytest.mark.parametrize(
    "value", ['["TZ"]', "{DEBUG = true}", '{"A=B" = "c"}', '{HOME = "/"}', '{A = "\\u0000"}']
)
def test_a_bad_env_is_refused(value):
    changed({"pyproject.toml": f"[tool.redraft]\nenv = {value}"}, {"a.txt": ""})
    with pytest.raises(UsageError, match=r"\[tool.redraft\] env"):
        redraft.review()


def test_a_repository_of_another_user_gets_gits_own_reason(monkeypatch):
    commit({"a.txt": ""})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(UsageError, match=r"dubious ownership.* git config --global --add safe.directory /"):
        redraft.review()
