import os
import tracemalloc
from pathlib import Path

import pytest

from redraft import UsageError
from redraft.files.git import Git
from redraft.files.trees import untracked
from redraft.files.trees.projects import tree_around, tree_of
from redraft.files.trees.repository import Repository
from redraft.files.trees.tree import Tree
from tests.support.projects import write
from tests.support.repositories import changed, commit


def sides(revision=None):
    return Repository(Git(Path())).sides(revision, staged=False)


def laid_out(tree, folder, **options):
    tree.lay_out(folder, **options)
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def sparse(path, megabytes):
    Path(path).parent.mkdir(exist_ok=True)
    with open(path, "wb") as file:
        file.truncate(megabytes * 10**6)


def test_what_is_saved_after_the_snapshot_is_in_neither_tree(tmp_path):
    changed({"kept.py": "1", "edited.py": "1", ".gitignore": "local.py"}, {"edited.py": "2", "new.py": "2"})
    write({"local.py": "1"})
    old, new = sides()
    write(dict.fromkeys(["kept.py", "edited.py", "local.py", "later.py"], "3"))
    Path("new.py").unlink()
    both = {"kept.py": "1", "local.py": "1", ".gitignore": "local.py"}
    assert laid_out(old, tmp_path / "old") == {**both, "edited.py": "1"}
    assert laid_out(new, tmp_path / "new") == {**both, "edited.py": "2", "new.py": "2"}
    assert (new.get("kept.py"), old.differing(new)) == (b"1", ["edited.py", "new.py"])


def test_the_digest_follows_what_the_code_can_see():
    commit({"a.py": "1", ".gitignore": "local.py\n.env"})
    old, new = sides()
    assert old.digest == new.digest == new.with_changes({"a.py": "1"}).digest
    assert new.with_changes({"a.py": "2"}).digest != new.digest
    write({".env": "A=1"})
    assert sides()[0].digest == old.digest
    write({"local.py": ""})
    assert sides()[0].digest != old.digest


def test_ignored_files_are_lent_and_credentials_and_builds_are_left_out(tmp_path):
    commit({".gitignore": "made.py\ninstance/\ndist/\n.env", "secrets.json": "{}"})
    write(dict.fromkeys(["made.py", "instance/config.py", "dist/a.js", ".env", "target/CACHEDIR.TAG"], ""))
    write({".venv/pyvenv.cfg": "", "api_key.txt": "", "passwords.py": "def check(): ..."})
    old, new = sides()
    assert old.differing(new) == ["passwords.py"]
    assert old.lay_out(tmp_path / "copy") == [Path.cwd() / ".venv"]
    assert sorted(os.listdir(tmp_path / "copy")) == [
        ".gitignore",
        ".venv",
        "api_key.txt",
        "instance",
        "made.py",
    ]
    assert new.read([".env", "secrets.json"]) == {}
    assert new.with_changes({".env": "named"}).get(".env") == b"named"


def test_a_commit_keeps_its_programs_and_links(tmp_path):
    write({"run": "#!/bin/sh"}).joinpath("run").chmod(0o755)
    Path("link").symlink_to("run")
    commit()
    Path("run").unlink()
    sides()[0].lay_out(tmp_path / "copy")
    assert os.access(tmp_path / "copy/link", os.X_OK) and os.readlink(tmp_path / "copy/link") == "run"


@pytest.mark.parametrize(
    "names", [["dump.bin"], [f"data/{n}.csv" for n in range(110)], list(map(str, range(110)))]
)
def test_a_gigabyte_of_untracked_data_is_neither_read_nor_copied(tmp_path, names):
    commit({"a.py": ""})
    for name in names:
        sparse(name, 1100 // len(names))
    tracemalloc.start()
    old, new = sides()
    old.lay_out(tmp_path / "copy", confined=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7 and old.differing(new) == []
    assert sum(file.lstat().st_size for file in (tmp_path / "copy").iterdir()) < 10**8
    assert all((tmp_path / "copy" / name).stat().st_size >= 10**7 for name in names)


def test_unconfined_code_gets_no_link_to_the_users_data(tmp_path):
    commit({"a.py": ""})
    sparse("data.db", 21)
    assert sides()[1].lay_out(tmp_path / "copy") == []
    assert not (tmp_path / "copy/data.db").is_symlink()


def test_a_folder_of_data_that_holds_credentials_is_not_linked_whole(tmp_path):
    commit({".gitignore": ".env"})
    sparse("data/dump.bin", 60)
    write({"data/.env": "A=1"})
    assert sides()[1].lay_out(tmp_path / "copy", confined=True) == [Path.cwd() / "data/dump.bin"]


def test_a_monorepos_project_is_the_nearest_one_above_the_file():
    tree = Tree.of_files({"pyproject.toml": "", "api/pyproject.toml": "", "web/package.json": ""})
    assert [tree.project_of(path) for path in ("api/src/a.py", "web/a.js", "tools/a.py")] == [
        "api",
        "web",
        "",
    ]


def test_a_lone_file_comes_with_only_what_it_imports_or_names(tmp_path):
    files = {
        "a.py": "import b",
        "b.py": "from pkg import c\nopen('rates.csv')",
        "pkg/c.py": "",
        "rates.csv": "",
    }
    write({**files, "diary.txt": "", "other.py": "", "photos/x.jpg": ""}, tmp_path)
    assert set(tree_around([tmp_path / "a.py"]).files) == set(files)
    assert set(tree_around([tmp_path / "other.py"]).files) == {"other.py"}


def test_a_named_file_in_an_ignored_folder_has_its_neighbours():
    commit({".gitignore": "build/", "a.py": ""})
    write({"build/x.py": "import y", "build/y.py": ""})
    assert {"a.py", "build/y.py"} <= set(tree_around([Path("build/x.py")]).files)


def test_a_folder_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(untracked, "MOST_FILES", 2)
    with pytest.raises(UsageError, match="smaller part"):
        tree_of(write(dict.fromkeys("abc", ""), tmp_path))


@pytest.mark.parametrize("path", ["../a.py", "/a.py", "out/a.py", "node_modules/a/index.js"])
def test_no_change_lands_outside_the_project(tmp_path, path):
    root = write({"node_modules/a/index.js": ""}, tmp_path / "project")
    (root / "out").symlink_to(tmp_path)
    with pytest.raises(UsageError, match="outside the project"):
        tree_of(root).with_changes({path: ""})
