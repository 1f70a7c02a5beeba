import os
import random
from pathlib import Path

import pytest

from redraft import UsageError
from redraft.files.git import Git
from redraft.files.trees.repository import Repository
from tests.support.projects import git, write
from tests.support.repositories import WHO, changed, commit

ODD = ["a b.py", "é/ü.py", "new\nline.py", "-dash.py", 'quo"te.py', "tab\t.py", os.fsdecode(b"\xff.py")]


def sides(revision=None, staged=False, root="."):
    return Repository(Git(Path(root))).sides(revision, staged=staged)


def differing(*arguments, **options):
    old, new = sides(*arguments, **options)
    return old.differing(new)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_git_finds(seed):
    rng = random.Random(seed)
    names = [name for name in ODD if name.isprintable() or os.uname().sysname == "Linux"] + ["x/y/z.py", "b"]
    commit(dict.fromkeys(rng.sample(names, 5), "1") | {".gitignore": "*.log"})
    for turn in range(12):
        name = rng.choice(names)
        write({name: rng.choice("123"), "debug.log": str(turn)})
        if rng.random() < 0.3:
            Path(name).unlink()
        if rng.random() < 0.3:
            git("add", "--all")
    staged, working = differing(staged=True), differing()

    def by_git():
        return sorted(
            os.fsdecode(git("diff", "--cached", "--no-renames", "--name-only", "-z")).split("\0")[:-1]
        )

    assert staged == by_git()
    git("add", "--all")
    assert working == by_git()


def test_ranges_are_read_as_git_diff_reads_them():
    commit({"a": "1"})
    git("branch", "old")
    commit({"a": "2"})
    git("checkout", "old")
    commit({"b": "1"})
    write({"c": "1"})
    assert differing("main..old") == differing("main..") == ["a", "b"]
    assert differing("main...old") == ["b"]
    assert differing("main") == ["a", "b", "c"]
    assert [side.get("a") for side in sides("main..old")] == [b"2", b"1"]


def test_nothing_of_the_repositorys_is_run_or_written(tmp_path):
    commit({"a.py": "1", ".gitattributes": "* filter=own diff=own"})
    ran = tmp_path / "ran"
    program = write({"run": f"#!/bin/sh\ntouch {ran}\ncat\n"}, tmp_path) / "run"
    program.chmod(0o755)
    write({"a.py": "3"})
    git(*WHO, "stash")
    Path(".git/hooks").mkdir(exist_ok=True)
    Path(".git/hooks/post-index-change").symlink_to(program)
    for key in (
        "filter.own.clean",
        "filter.own.smudge",
        "diff.own.textconv",
        "diff.external",
        "core.fsmonitor",
    ):
        git("config", key, str(program))
    write({"a.py": "2"})

    def state():
        return {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in Path().rglob("*") if file.is_file()
        }

    before = state()
    assert [side.get("a.py") for side in sides()] == [b"1", b"2"]
    assert differing(staged=True) == []
    assert not ran.exists() and state() == before
    git("status")
    assert ran.exists()


def test_a_link_is_followed_only_within_the_tree(tmp_path):
    outside = write({"a.py": "private"}, tmp_path)
    commit({"real.py": "1", "pkg/a.py": "1"})
    Path("inner.py").symlink_to("real.py")
    Path("outer.py").symlink_to(outside / "a.py")
    Path("pkg/a.py").unlink()
    Path("pkg").rmdir()
    Path("pkg").symlink_to(outside)
    assert sides()[1].read(["inner.py", "outer.py", "pkg/a.py"]) == {"inner.py": b"1"}


def test_other_line_ends_a_sparse_checkout_and_an_environment_are_no_change():
    changed({"a.py": "1\n", "b.py": "1"}, {"a.py": "1\r\n", "venv/pyvenv.cfg": "", "venv/lib/x.py": ""})
    git("update-index", "--skip-worktree", "b.py")
    Path("b.py").unlink()
    assert differing() == []


def test_what_cannot_be_reviewed_is_said(tmp_path):
    with pytest.raises(UsageError, match="no git repository"):
        sides()
    git("init", "--initial-branch=main")
    with pytest.raises(UsageError, match="no commit yet"):
        sides()
    write({"a": "1"})
    git("add", "a")
    assert differing(staged=True) == ["a"]
    commit()
    for revision in ("nope", "--output=x", "HEAD..nope", "HEAD:a"):
        with pytest.raises(UsageError, match="There is no commit"):
            sides(revision)
    git("branch", "other")
    commit({"a": "2"})
    git("clone", "--depth=1", Path.cwd().as_uri(), tmp_path / "shallow")
    with pytest.raises(UsageError, match="shallow"):
        sides("HEAD~1..HEAD", root=tmp_path / "shallow")
    git("checkout", "other")
    commit({"a": "3"})
    with pytest.raises(Exception, match="exit status 1"):
        git(*WHO, "merge", "main")
    with pytest.raises(UsageError, match="a has a merge conflict"):
        sides()
