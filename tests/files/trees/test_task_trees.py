from pathlib import Path

import pytest

from redraft.files.trees.task_trees import TaskTrees
from redraft.runs.tasks import task_from
from tests.support.projects import write
from tests.support.repositories import commit

ADD = "def add(a, b):\n    return a + b\n"


def trees_for(**options):
    return TaskTrees(task_from("Write add", {"recipe": "code", **options}), words=["add"])


@pytest.mark.parametrize("kind", ["loose", "project", "repository"])
@pytest.mark.parametrize(
    ("files", "draft", "statement", "module"),
    [
        ({}, "calc.py", "from calc import add", "calc"),
        ({"solution.py": ADD}, "calc.py", "from solution import add", "calc"),
        ({}, "my-calc v2.py", "from calc import add", "solution"),
        ({}, "operator.py", "from operator import add", "solution"),
        ({"calc.py": ADD}, "old.py", "from calc import add", "calc"),
        ({"calc.py": ADD}, "calc.py.orig", "from calc import add", "calc"),
        ({"calc.py": ADD}, None, "from calc import add", "calc"),
        ({"pkg/__init__.py": ""}, None, "from pkg.calc import add", "pkg.calc"),
        ({}, "pkg/calc.py", "from pkg.calc import add", "pkg.calc"),
        ({}, "src/calc.py", "from calc import add", "calc"),
        ({}, "pkg/__init__.py", "from pkg import add", "pkg"),
        ({"pkg/__init__.py": "from .calc import *"}, "pkg/calc.py", "from pkg import add", "pkg.calc"),
    ],
)
def test_a_version_stands_where_the_tests_look_for_it(kind, files, draft, statement, module):
    write({**files, "test_calc.py": statement, **({draft: ADD} if draft else {})})
    if kind == "project":
        write({"pyproject.toml": ""})
    if kind == "repository":
        commit()
    trees = trees_for(draft=draft and Path(draft), tests=Path("test_calc.py"))
    assert (trees.module, trees.of("new").get(trees.file)) == (module, b"new")
    assert list(trees.tests) == ["test_calc.py"]
    assert "test_calc.py" not in trees.files(ADD)


def test_text_alone_is_a_tree_of_one():
    trees = trees_for(draft=ADD)
    assert (list(trees.of(ADD).files), trees.of(ADD).root, trees.roots) == (["solution.py"], None, ("",))


def test_an_old_copy_from_elsewhere_stands_for_its_module(tmp_path):
    files = {"pyproject.toml": "", "src/calc.py": ADD, "tests/test_calc.py": "import calc"}
    write(files, tmp_path / "project")
    write({"elsewhere/old.py": ADD, "between.txt": ""}, tmp_path)
    trees = trees_for(draft=tmp_path / "elsewhere/old.py", tests=tmp_path / "project/tests/test_calc.py")
    assert (trees.file, trees.module, trees.reached) == ("project/src/calc.py", "calc", True)
    assert trees.folder == "project" and "between.txt" not in trees.of(ADD)


def test_several_drafts_come_with_their_callers_and_without_private_files():
    commit({".gitignore": "local.py", "app/a.py": ADD, "app/b.py": "", "cli.py": "from app.a import add"})
    write({"app/local.py": "", "app/secrets.py": "KEY = 1"})
    trees = trees_for(draft=Path("app"))
    assert (list(trees.places), trees.modules) == (["app/a.py", "app/b.py"], ["app.a", "app.b", "cli"])


@pytest.mark.parametrize("kind", ["another user's", "a download", "a download with no manifest"])
def test_what_is_ignored_stays_private_without_a_repository_to_ask(monkeypatch, kind):
    write({".gitignore": "prod.py", "app/a.py": ADD, "app/b.py": "", "app/prod.py": "HOST = 'inside'"})
    if kind == "another user's":
        commit()
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if kind == "a download":
        write({"pyproject.toml": ""})
    assert list(trees_for(draft=Path("app")).places) == ["app/a.py", "app/b.py"]
