"""`--diff`, and `--in-place` for several files."""

import json
import os
from pathlib import Path

import pytest

from redraft.frontends.cli import status_of
from tests.support.loopback import Loopback
from tests.support.projects import git, write
from tests.support.script import CLEAN

FILES = {"src/a.c": b"/* caf\xe9 */\r\nint a = 1;\r\n", "src/b b.c": b"int b = 1;\n", "src/c.c": b"int c;\n"}
EDITED = {name: data.replace(b"1", b"2") for name, data in FILES.items()}


def block(name):
    return f"src/{name}.c\n<<<<<<< SEARCH\nint {name[0]} = 1;\n=======\nint {name[0]} = 2;\n>>>>>>> REPLACE\n"


def on_disk():
    return {file.as_posix(): file.read_bytes() for file in Path("src").iterdir()}


@pytest.fixture
def cli(capsysbinary):
    def run(*arguments, draft="src", edits=""):
        write(FILES)
        with Loopback(json.dumps(CLEAN), edits or block("a") + block("b b")) as server:
            options = ["--model", "any", "--base-url", server.url, "--no-judge", "--rounds", "1"]
            status = status_of(
                ["code", "Make them 2.", "--draft", draft, "--encoding", "cp1252", *options, *arguments]
            )
        out, err = capsysbinary.readouterr()
        return status, out, err.decode()

    return run


def test_the_result_of_several_drafts_is_a_patch_and_the_receipts_name_each_file(cli):
    status, out, err = cli("--html", "r.html", "--markdown", "r.md", "--verbose")
    git("apply", input=out)
    assert (status, on_disk()) == (0, EDITED)
    for receipt in (err, Path("r.html").read_text(), Path("r.md").read_text()):
        assert "src/a.c" in receipt and "src/b b.c" in receipt


def test_one_draft_gives_a_patch_when_asked(cli):
    cli("--diff", "-o", "change.diff", draft="src/a.c", edits=block("a"))
    git("apply", "change.diff")
    assert on_disk() == FILES | {"src/a.c": EDITED["src/a.c"]}


def test_in_place_writes_what_changed_and_keeps_each_original(cli):
    assert cli("--in-place")[0] == 0
    assert on_disk() == EDITED | {f"{name}.orig": FILES[name] for name in ("src/a.c", "src/b b.c")}


def test_if_one_file_cannot_be_written_none_is(cli, monkeypatch):
    def replace(source, target, real=os.replace):
        if str(target).endswith("b b.c"):
            raise OSError(28, "No space left on device")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    status, out, err = cli("--in-place")
    assert (status, on_disk()) == (2, FILES) and "No file was written" in err and b"+int a = 2;" in out


def test_some_changes_can_be_chosen_afterwards(cli, capsysbinary):
    run = json.loads(cli("--json")[1])
    assert status_of(["runs", "choose", run["id"], "--take", "2", "--in-place"]) == 0
    assert on_disk() == FILES | {"src/b b.c": EDITED["src/b b.c"], "src/b b.c.orig": FILES["src/b b.c"]}


@pytest.mark.parametrize(
    ("arguments", "message"), [(["-o", "src/c.c"], "would overwrite"), (["-o", "x.docx"], "is a patch")]
)
def test_a_bad_destination_is_refused(cli, arguments, message):
    status, _, err = cli(*arguments)
    assert (status, on_disk()) == (2, FILES) and message in err


def test_a_reply_that_breaks_a_files_syntax_is_rejected_and_not_written(cli):
    _, out, err = cli("--in-place", "--json", edits=block("a") + block("b b").replace("2;", "(2;"))
    assert on_disk() == FILES and "left as they are" in err
    assert "src/b b.c no longer parses" in json.loads(out)["versions"][1]["decision"]["reason"]


def test_resuming_a_result_that_is_in_place_is_no_error(cli, capsysbinary):
    run = json.loads(cli("--json", "--in-place")[1])
    written = on_disk()
    assert (status_of(["runs", "resume", run["id"], "--in-place"]), on_disk()) == (0, written)
    assert b"already in place" in capsysbinary.readouterr().err
