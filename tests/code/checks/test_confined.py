"""`--test-command`, and `--check-command` beside it, as a user meets them."""

import shutil
import sys
from pathlib import Path

import pytest

import redraft
from redraft import UsageError
from redraft.testing import ScriptedModel
from tests.support.projects import NODE, PAGE, git, write
from tests.support.script import CLEAN

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
FIXED = PAGE.replace("floor", "ceil")
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
CALC = {
    "calc.py": "def add(a: int, b: int) -> int:\n    return a + b\n",
    "broken.py": "def add(a: int, b: int) -> int:\n    return a - b\n",
    "test_calc.py": "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n",
}


def command_of(version):
    return next(finding for finding in version.findings if finding.kind == "command")


@needs_node
def test_a_fix_in_javascript_is_better_and_gets_no_prose_checks():
    write({**NODE, "fixed.js": FIXED})
    result = redraft.compare(Path("src/page.js"), Path("fixed.js"), test_command="node --test")
    assert (result.verdict, result.language) == ("better", "javascript")
    assert [finding.check for finding in result.after.findings] == ["tests: node --test"]
    failed = command_of(result.before)
    assert "last partial page" in failed.detail.splitlines()[0] and "redraft-command" not in failed.detail
    assert "paginate([1,2,3,4,5], 3, 2)" in failed.test_source
    assert Path("src/page.js").read_text() == PAGE


@needs_node
def test_the_reviser_is_shown_the_failing_test():
    write(NODE)
    model = ScriptedModel(critique=CLEAN, revise=f"```js\n{FIXED}```")
    run = redraft.run("Fix it.", draft=Path("src/page.js"), test_command="node --test", model=model)
    assert (run.verdict, run.text) == ("better", FIXED)
    assert "paginate([1,2,3,4,5], 3, 2)" in model.prompts[1]


@pytest.mark.skipif(not (shutil.which("cc") and shutil.which("make")), reason="needs a C compiler")
def test_compiled_code_is_built_again_though_an_old_build_is_there():
    write(
        {
            "twice.c": "int twice(int n) { return 2 * n; }\n",
            "new.c": "int twice(int n) { return n; }\n",
            "test.c": "int twice(int); int main(void) { return twice(2) != 4; }\n",
            "Makefile": "test: built\n\t./built\nbuilt: twice.c test.c\n\tcc -o built twice.c test.c\n",
            "built": "#!/bin/sh\n",
        }
    )
    Path("built").chmod(0o755)
    result = redraft.compare(Path("twice.c"), Path("new.c"), test_command="make test")
    assert (result.verdict, command_of(result.before).status) == ("worse", "pass")


def test_pytest_sees_the_candidate_under_a_test_command():
    write(CALC)
    result = redraft.compare(Path("calc.py"), Path("broken.py"), test_command=PYTEST)
    assert result.verdict == "worse"
    assert [command_of(version).status for version in (result.before, result.after)] == ["pass", "fail"]
    assert "assert -1 == 3" in command_of(result.after).detail


@pytest.mark.parametrize("old", ["old.c", "../elsewhere/old.c", "lib.c.orig"])
def test_the_old_version_may_be_the_one_that_is_out_of_place(old):
    write({old: "int right;\n", "lib.c": "int wrong;\n"})
    result = redraft.compare(Path(old), Path("lib.c"), test_command="grep right lib.c")
    assert (result.verdict, result.language) == ("worse", "c")


@pytest.mark.parametrize(
    ("options", "verdict", "warned"),
    [
        ({}, "unproven", False),
        ({"test_command": "grep int a.c"}, "same", False),
        ({"test_command": "false"}, "unproven", False),
        ({"check_command": "grep int {file}"}, "same", False),
        ({"check_command": "grep int"}, "same", False),
        ({"check_command": "grep int a.c"}, "unproven", True),
        ({"checks": lambda text: "int" in text}, "same", False),
    ],
)
def test_other_code_is_examined_only_by_a_passing_check_that_saw_it(options, verdict, warned):
    write({"a.c": "int a = 1;\n", "b.c": "int a = 2;\n"})
    result = redraft.compare(Path("a.c"), Path("b.c"), **options)
    assert (result.verdict, result.cause) == (verdict, None if verdict == "same" else "untested")
    assert any("cannot see the version" in remark for remark in result.remarks) == warned


def test_a_language_that_is_not_known_is_neither_prose_nor_python():
    write({"a.nim": "proc one(): int = 0\n", "b.nim": "proc one(): int = 1\n"})
    result = redraft.compare(Path("a.nim"), Path("b.nim"), test_command="grep 1 a.nim")
    assert (result.verdict, result.language, len(result.after.findings)) == ("better", "nim", 1)


@pytest.mark.parametrize("folder", [".", "scratch"])
def test_a_draft_in_a_folder_that_git_ignores_still_has_its_neighbours(folder, monkeypatch):
    git("init", cwd=write({".gitignore": "scratch\n", "scratch/a.c": "int a;\n", "scratch/tests/b": ""}))
    draft = Path("scratch/a.c").absolute()
    monkeypatch.chdir(folder)
    assert redraft.check(draft, test_command="test -f tests/b -o -f scratch/tests/b").passed


def test_a_lost_licence_is_put_back():
    header = "/* Copyright 2020 The Authors.\n * MIT License */\n"
    write({"a.c": f"{header}int a = 1;\n"})
    model = ScriptedModel(critique=CLEAN, revise="```c\nint a = 2;\n```")
    run = redraft.run("Make it 2.", draft=Path("a.c"), test_command="grep 'a = 2' a.c", model=model)
    assert (run.verdict, run.text) == ("better", f"{header}int a = 2;\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_command": "no-such-runner"}, "could not be run.*no-such-runner"),
        ({"test_command": " "}, "not empty"),
        ({"test_command": "true", "test_timeout": 0}, "seconds above 0"),
        ({"test_command": "true", "draft": "int a;"}, "Name that file with --draft"),
        ({"test_command": "true", "draft": None}, "Name that file with --draft"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(options, message):
    write({"a.c": "int a;\n"})
    model = ScriptedModel()
    with pytest.raises(UsageError, match=message):
        redraft.run("Fix.", **{"draft": Path("a.c"), **options}, model=model)
    assert model.prompts == []


def test_a_slow_command_is_stopped_and_says_how_to_allow_more():
    write({"a.c": "int a;\n"})
    finding = command_of(redraft.check(Path("a.c"), test_command="sleep 600", test_timeout=0.2))
    assert (finding.status, finding.failure) == ("fail", "timeout") and "--test-timeout" in finding.detail


def test_the_version_is_saved_as_its_file_was():
    write({"a.c": "\ufeffint a;\r\n", "b.c": "int b;\n", "expected": "\ufeffint b;\r\n"})
    assert redraft.compare(Path("a.c"), Path("b.c"), test_command="cmp a.c expected").verdict == "better"
